'use strict';

// Where a chain's time went, and how a route's slow chains differ from its typical ones.

const { bar, element, section, table } = require('../base/dom');
const { counted, formatDuration, grouped, printable, share } = require('../base/wording');
const { chainLink } = require('./chain-list');
const { stackOf } = require('./details');

/** @typedef {import('../data/recording').Recording} Recording */

/**
 * Words that open to show their stack, if they have one.
 *
 * @param {Recording} recording
 * @param {number} stack
 * @param {...import('../base/dom').Child} words
 */
function withStack(recording, stack, ...words) {
  const frames = stackOf(recording, stack);
  return frames ? element('details', element('summary', ...words), frames) : element('p', ...words);
}

/**
 * @param {Recording} recording
 * @param {number} chain
 */
function chainCauses(recording, chain) {
  const { chains } = recording;
  const whole = chains.ns[chain];
  const rows = chains
    .causesOf(chain)
    .map(({ kind, words, ns, count, by, stack }) => [
      element('b', formatDuration(ns)),
      share(ns, whole),
      element(`span.meter.${kind}`, bar('i', 0, ns / whole)),
      element(`span.kind.${kind}`, kind),
      withStack(
        recording,
        stack,
        element('span.name', printable(words)),
        count > 1 && element('span.muted', `, ${counted(count, 'time')}`),
        by && element('span', ', in ', chainLink(chains, by)),
      ),
    ]);
  const headings = ['Time', 'Share', '', 'Kind', 'Cause'];
  return (
    rows.length > 0 && section('#causes', 'Where the time went', '', table('', headings, rows))
  );
}

/**
 * @param {Recording} recording
 * @param {import('../data/summary').Route} route
 */
function slowAgainstTypical(recording, route) {
  const { causes } = route;
  const most = Math.max(1, ...causes.flatMap(({ typicalNs, slowNs }) => [typicalNs, slowNs]));
  /** @param {number} ns */
  const time = (ns) => (ns > 0 ? formatDuration(ns) : '–');
  /** @param {{ typicalNs: number, slowNs: number }} means */
  const change = ({ typicalNs, slowNs }) =>
    element(
      'b',
      `${slowNs < typicalNs ? '−' : '+'}${formatDuration(Math.abs(slowNs - typicalNs))}`,
    );
  const rows = causes.map(({ kind, words, stack, typicalNs, slowNs }) => [
    time(typicalNs),
    time(slowNs),
    change({ typicalNs, slowNs }),
    element(`span.meter.pair.${kind}`, bar('i', 0, typicalNs / most), bar('i', 0, slowNs / most)),
    withStack(recording, stack, element('span.name', printable(words))),
  ]);
  const [slowest, middle] = [route.slowCount, route.typicalCount].map(grouped);
  const note = `means of the slowest ${slowest} and the middle ${middle}`;
  if (rows.length > 0) {
    rows.push([
      time(route.typicalNs),
      time(route.slowNs),
      change(route),
      '',
      element('span.muted', 'in all'),
    ]);
  }
  const headings = ['Typical', 'Slow', 'Change', '', 'Cause'];
  const body =
    rows.length > 0 ? table('', headings, rows) : element('p.empty', 'Too few to compare.');
  return section('#comparison', 'Why the slow ones are slow', rows.length > 0 && note, body);
}

module.exports = { chainCauses, slowAgainstTypical, withStack };
