'use strict';

// One chain's slices and messages, each under its parent, with the critical path on their bars.

const { choices } = require('../base/controls');
const { bar, element } = require('../base/dom');
const { List } = require('../base/list');
const { findTicks } = require('../base/ticks');
const { formatDuration } = require('../base/wording');
const { Type } = require('../data/rows');
const { rowBadges } = require('./details');

const ROW_PX = 24;
const INDENT_PX = 12;
const MAX_INDENTS = 12;
const TICKS = 7;
/** More would share pixels. */
const MAX_MARKS = 500;
/** Of the chain. A stretch of the critical path this long has room for its kind and time. */
const LEAST_NAMED_SHARE = 0.24;

/**
 * @param {import('../data/recording').Recording} recording
 * @param {number} chain
 * @param {{ node: number, row: number, depth: number }} item
 * @param {number[]} events The rows of the chain's slice events.
 */
function renderItem(recording, chain, { node, row, depth }, events) {
  const { rows, chains } = recording;
  /**
   * @param {string} selector
   * @param {number} from
   * @param {number} ns
   */
  const place = (selector, from, ns) =>
    bar(
      selector,
      (from - chains.start[chain]) / (chains.ns[chain] || 1),
      ns / chains.ns[chain] || 0,
    );
  const [start, tone] = [rows.start[row], rows.toneOf(row)];
  const steps = chains.stepsOf(node);
  const longest = steps.sort((a, b) => b.ns - a.ns).slice(0, MAX_MARKS);
  /** @param {(typeof steps)[number]} step */
  const placeStep = ({ kind, from, ns }) => {
    const made = place(`i.step.${kind}`, start + from, ns);
    const isNamed = kind !== 'slice' && ns >= LEAST_NAMED_SHARE * chains.ns[chain];
    if (isNamed) made.append(`${kind} ${formatDuration(ns)}`);
    return made;
  };
  const marks = rows.isSlice(row)
    ? [
        place(`i.slice-bar.${tone}`, start, rows.amount[row]),
        ...longest.map(placeStep),
        ...events
          .filter((event) => rows.parentOf(event) === row)
          .map((event) => place('i.dot.event', rows.start[event], 0)),
      ]
    : [place(`i.dot.${tone}`, start, 0)];

  const { process, title } = recording.threadOf(row);
  const parent = rows.parentOf(row);
  const above = parent >= 0 ? recording.threadOf(parent) : undefined;
  const where = above?.process !== process ? process.title : above.title !== title && title;
  const label = element(
    'span.cut',
    element(rows.isSlice(row) ? 'span.name' : `span.name.${tone}`, rows.nameOf(row)),
    ...rowBadges(rows, row),
    rows.isSlice(row) && where && element('span.where', where),
  );
  label.style.paddingLeft = `${Math.min(depth, MAX_INDENTS) * INDENT_PX}px`;
  return element(
    steps.length > 0 ? 'p.fall.critical' : 'p.fall',
    label,
    element(`span.cut.${rows.isSlice(row) ? 'length' : tone}`, rows.measureOf(row)),
    element('span.track', ...marks),
  );
}

/**
 * @param {import('../app').App} app
 * @param {number} chain
 * @param {number} chosen A row, or -1 for the first.
 * @param {(row: number, node?: number) => void} onChoose Also called for `chosen`.
 */
function waterfall({ address, recording }, chain, chosen, onChoose) {
  const { rows, chains } = recording;
  const tree = chains.treeOf(chain);
  const events = [...recording.rowsOf(chain)].filter((row) => rows.type[row] === Type.SLICE_EVENT);
  const critical = tree.filter(({ node }) => chains.stepsOf(node).length > 0);
  const logs = tree.filter(({ row }) => rows.isMessage(row));
  const { only } = address.place;
  const shown = only === 'critical' ? critical : only === 'logs' ? logs : tree;
  const wanted = rows.type[chosen] === Type.SLICE_EVENT ? rows.parentOf(chosen) : chosen;
  const current = chosen < 0 ? 0 : shown.findIndex(({ row }) => row === wanted);
  const list = new List(address, {
    id: 'waterfall',
    label: 'Waterfall',
    count: shown.length,
    rowPx: ROW_PX,
    current,
    empty: 'None in this request.',
    render: (index) => renderItem(recording, chain, shown[index], events),
    onChoose(index) {
      address.note({ row: shown[index].row });
      onChoose(shown[index].row, shown[index].node);
    },
  });
  list.element.classList.add('first-stop');
  onChoose(shown[current]?.row ?? chosen, shown[current]?.node);

  const whole = chains.ns[chain] || 1;
  const ticks = findTicks(0, whole, TICKS)
    .filter(({ time }) => time < 0.92 * whole)
    .map(({ time, label }) => Object.assign(bar('i', time / whole, 0), { textContent: label }));
  const narrow = choices(
    address,
    'only',
    [
      ['all', 'Everything', tree.length],
      ['critical', 'Critical path', critical.length],
      ['logs', 'Logs', logs.length],
    ],
    'waterfall',
  );
  narrow.append(element('span.muted.hint', 'Solid colour is the critical path, by kind of cause'));
  const head = [element('span', 'Slice or log line'), element('span', 'Duration')];
  const ruler = element('p.fall.head', ...head, element('span.track', ...ticks));
  return element('section.pane', narrow, ruler, list.element);
}

module.exports = { waterfall };
