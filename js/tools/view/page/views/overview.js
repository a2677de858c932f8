'use strict';

// The answer first: what died, what was left open, what held the event loop, and then the routes.

const { link } = require('../base/address');
const { button, element, having, section, table } = require('../base/dom');
const { counted, formatDuration, grouped, printable, printableLines } = require('../base/wording');
const { keep } = require('../data/columns');
const { Type } = require('../data/rows');
const { withStack } = require('../parts/causes');
const { badgesOf, chainLink } = require('../parts/chain-list');
const { placeOf, stackOf, whyNoEnd } = require('../parts/details');
const { SmallPlots } = require('../parts/small-plots');
const { routeName, routePlace } = require('./route');

/**
 * @typedef {import('../app').App} App
 * @typedef {import('../data/recording').Recording} Recording
 * @typedef {import('../data/summary').Route} Route
 */

/** How many rows each part starts with, and how many more a click shows. */
const SHOWN = { deaths: 3, open: 4, stalls: 4, routes: 50, more: 100 };

/** @type {[heading: string, measure: (route: Route) => number][]} */
const SORTS = [
  ['Count', (route) => route.count],
  ['Failed', (route) => route.failed],
  ['Median', (route) => route.p50Ns],
  ['p99', (route) => route.p99Ns],
  ['Slowest', (route) => route.maxNs],
];

/**
 * @template T
 * @param {App} app
 * @param {keyof SHOWN} key
 * @param {T[]} items
 * @returns The first few, and a button for more.
 */
function firstOf({ address }, key, items) {
  const count = address.number(key, SHOWN[key]);
  const rest = items.length - count;
  const showMore = () => address.change({ [key]: count + SHOWN.more });
  return {
    some: items.slice(0, count),
    more: rest > 0 && button('.more', showMore, `${grouped(rest)} more`),
  };
}

/**
 * @param {Recording} recording
 * @param {import('../data/summary').Death} death
 */
function describeDeath(recording, death) {
  const { words, error, chain, slice, runningNs, stalledNs, waiting } = death;
  const { label, pid } = recording.processes[death.process];
  const { clock, zone } = recording.clockAt(death.time);
  const stalled = `while its event loop had been stalled for at least ${formatDuration(stalledNs)}`;
  const others = counted(waiting, chain ? 'other request' : 'request');
  const count = `${others} ${waiting === 1 ? 'was' : 'were'} ${chain ? 'waiting' : 'open'}`;
  const running = runningNs ? `, running for ${formatDuration(runningNs)}` : '';
  return element(
    'article.death',
    element(
      'div',
      element('h2', printable(`${label} (pid ${pid}) ${words} ${clock} ${zone}`)),
      error && element('pre.error', printableLines(error)),
      stalledNs > 0 && element('p', stalled),
      chain && element('p', 'in ', chainLink(recording.chains, chain), running),
      slice && element('p', `in ${printable(slice)}`),
      waiting > 0 && element('p', link('', { view: 'requests', show: 'unfinished' }, count)),
    ),
    stackOf(recording, death.stack),
  );
}

/** @param {App} app */
function deaths(app) {
  const { some, more } = firstOf(app, 'deaths', app.recording.summary.deaths);
  const items = some.map((death) => describeDeath(app.recording, death));
  return some.length > 0 && element('section#deaths', ...items, more);
}

/** @param {App} app */
function stalls(app) {
  const { recording } = app;
  const { some, more } = firstOf(app, 'stalls', recording.summary.stalls);
  const rows = some.map((stall) => [
    withStack(
      recording,
      stall.stack,
      element('span.name', printable(stall.words)),
      stall.isOngoing && element('span.badge.failed', 'never returned'),
    ),
    grouped(stall.count),
    formatDuration(stall.totalNs),
    element('b', stall.isOngoing && '≥ ', formatDuration(stall.longestNs)),
    stall.delayed > 0
      ? `${counted(stall.delayed, 'request')}, ${formatDuration(stall.delayedNs)}`
      : '–',
    stall.chain && chainLink(recording.chains, stall.chain),
  ]);
  const headings = ['Function', 'Times', 'Total', 'Longest', 'Delayed', 'The longest was in'];
  const note = 'code that held the event loop';
  return rows.length > 0 && section('#stalls', 'Stalls', note, table('', headings, rows), more);
}

/** @param {App} app What a thread was inside comes before what only waited. */
function leftOpen(app) {
  const { recording } = app;
  const { rows, chains } = recording;
  const open = keep(
    recording.allRows,
    (row) => rows.isUnfinished(row) && rows.type[row] !== Type.STALL,
  );
  const innermost = new Map([...open].map((row) => [rows.chain[row], row]));
  const loose = [...open].filter((row) => rows.chain[row] < 0).reverse();
  const { some, more } = firstOf(app, 'open', [
    ...loose.filter((row) => rows.type[row] === Type.SYNC),
    ...[...chains.worstFirst].flatMap((chain) => innermost.get(chain) ?? []),
    ...loose.filter((row) => rows.type[row] !== Type.SYNC),
  ]);
  const cells = some.map((latest) => {
    const chain = rows.chain[latest];
    const row = chain < 0 ? latest : (recording.leftOpenIn(chain) ?? latest);
    return [
      link('.name', placeOf(recording, row), rows.nameOf(row)),
      rows.measureOf(row),
      chain >= 0 &&
        element('span', chainLink(chains, chains.idOf(chain)), ...badgesOf(chains, chain)),
      recording.threadOf(row).process.title,
      element('span.muted', whyNoEnd(recording, row)),
    ];
  });
  const headings = ['Slice', 'Open for', 'Request', 'Process', ''];
  return some.length > 0 && section('#open', 'Unfinished', '', table('', headings, cells), more);
}

/** @param {App} app */
function routes(app) {
  const { address, recording } = app;
  const { chains, summary } = recording;
  if (summary.routes.length === 0) return false;
  const measure = SORTS.find(([heading]) => heading === address.place.sort)?.[1];
  const sorted = measure
    ? summary.routes.toSorted((a, b) => measure(b) - measure(a))
    : summary.routes;
  const { some, more } = firstOf(app, 'routes', sorted);
  const plots = new SmallPlots(recording);
  const rows = some.map((route) => [
    link('.name', routePlace(route), routeName(route)),
    grouped(route.count),
    route.failed > 0
      ? link('.failed', { ...routePlace(route), show: 'failed' }, grouped(route.failed))
      : element('span.muted', '0'),
    having(chainLink(chains, route.typicalChain, formatDuration(route.p50Ns)), {
      title: 'Open a typical request',
    }),
    formatDuration(route.p99Ns),
    having(chainLink(chains, route.slowestChain, formatDuration(route.maxNs)), {
      title: 'Open the slowest request',
    }),
    ...plots.of(route),
  ]);
  const headings = ['Route or job', ...SORTS.map(([heading]) => heading)];
  const made = table('', [...headings, ...plots.headings()], rows);
  SORTS.forEach(([sort, own], i) => {
    const heading = made.querySelectorAll('th')[i + 1];
    heading.replaceChildren(
      button('', () => address.change({ sort: own === measure ? '' : sort }), sort),
    );
    if (own === measure) heading.ariaSort = 'descending';
  });
  const note = `${measure ? '' : 'most total time first. '}A median opens a typical request`;
  return section('#routes', 'Routes', note, made, more);
}

/** @param {Recording} recording */
function whyNoRoutes({ summary, rows }) {
  const { filter } = summary;
  const empty = filter
    ? `No events are in the part that was chosen: ${filter}`
    : 'It has no events.';
  if (rows.count === 0) return element('p.empty', printable(empty));
  const none = filter
    ? `No requests are in the part that was chosen: ${printable(filter)}. See its `
    : 'No chains here. hitrace record starts one for each request, as does run(). See the ';
  return element('p.empty', none, link('', { view: 'timeline' }, 'timeline'), '.');
}

/** @type {import('../app').View} */
function showOverview(app, main) {
  const parts = [
    deaths(app),
    stalls(app),
    leftOpen(app),
    routes(app) || whyNoRoutes(app.recording),
  ];
  const page = having(element('div.scrolls.first-stop', ...parts), { tabindex: -1 });
  main.append(page);
  app.address.keepScroll(page, 'top');
  return 'Overview';
}

module.exports = { showOverview };
