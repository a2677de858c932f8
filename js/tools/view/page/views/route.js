'use strict';

// One route: its durations, what its slow requests have in common, and its requests.

const { link } = require('../base/address');
const { button, element, section } = require('../base/dom');
const { formatDuration, grouped, printable } = require('../base/wording');
const { keep } = require('../data/columns');
const { slowAgainstTypical } = require('../parts/causes');
const { chainLink, chainList } = require('../parts/chain-list');
const { Latency } = require('../parts/latency');
const { latencyPlot } = require('../parts/latency-plot');

/**
 * @typedef {import('../data/summary').Route} Route
 * @typedef {import('../parts/latency').Box} Box
 */

/** @param {Route} route */
const keyOf = ({ name, isOther }) => (isOther ? '(other names)' : name || '(no name)');
/** @param {Route} route */
const routeName = (route) => printable(keyOf(route));
/** @param {Route} route */
const routePlace = (route) => ({ route: keyOf(route) });

/** @param {import('../app').App} app */
const addressedRoute = ({ address, recording }) =>
  recording.summary.routes.find((route) => keyOf(route) === address.place.route);

/**
 * @param {string} label
 * @param {string} value
 */
const figure = (label, value) => element('span.figure', `${label} `, element('b', value));

/**
 * @param {import('../data/recording').Recording} recording With no samples, there is no link.
 * @param {import('../base/address').Place} scope
 */
const flameLink = ({ samples }, scope) =>
  samples.count.length > 0 && link('', { view: 'flame', ...scope }, 'Flame graph');

/** @type {import('../app').View} */
function showRoute(app, main) {
  const { address, recording } = app;
  const { chains } = recording;
  const route = addressedRoute(app);
  if (route === undefined) {
    const message = `No route here is called "${printable(address.place.route ?? '')}". See `;
    main.append(element('p.empty', message, link('', {}, 'all routes'), '.'));
    return 'No such route';
  }

  const latency = new Latency(recording, route);
  const corners = address.place.box?.split('_').map(Number);
  const isBox = corners?.length === 4 && corners.every((corner) => Math.abs(corner) < 1000);
  const box = isBox ? /** @type {Box} */ (corners) : undefined;
  /** @param {Box} [chosen] */
  const choose = (chosen) =>
    address.change({ box: chosen?.join('_'), 'chains-top': '', 'chains-at': '' });
  const own = keep(chains.slowestFirst, (chain) => chains.route[chain] === route.number);
  const listed = box ? keep(own, latency.isInside(box, chains)) : own;

  const { list, pane } = chainList(
    app,
    listed,
    box ? 'None in that box.' : 'None is on this page.',
  );
  list.classList.add('first-stop');
  if (box) {
    const clear = button('#clear', () => choose(), `Only those that ${latency.describe(box)} ✕`);
    pane.firstElementChild?.append(clear);
  }
  const plot = latencyPlot(latency, box, choose);
  main.append(
    element(
      'div.toolbar',
      element('h2.cut', routeName(route)),
      figure('count', grouped(route.count)),
      figure('failed', grouped(route.failed)),
      figure('median', formatDuration(route.p50Ns)),
      figure('p99', formatDuration(route.p99Ns)),
      figure('slowest', formatDuration(route.maxNs)),
      element(
        'span.actions',
        chainLink(chains, route.typicalChain, 'Typical request'),
        chainLink(chains, route.slowestChain, 'Slowest request'),
        flameLink(recording, routePlace(route)),
      ),
    ),
    element(
      'div.halves',
      section('', 'Duration over time', 'drag a box to list its requests. Red ones failed', plot),
      slowAgainstTypical(recording, route),
    ),
    pane,
  );
  return routeName(route);
}

module.exports = { addressedRoute, flameLink, routeName, routePlace, showRoute };
