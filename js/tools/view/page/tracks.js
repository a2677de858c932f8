'use strict';

// Arranges the whole recording, or one chain, as bands from top to bottom.

const { counted } = require('../../../reader/wording');
const { Lane, packLanes } = require('./lanes');
const { Type } = require('./rows');

/**
 * @typedef {import('./recording').Recording} Recording
 * @typedef {import('./recording').Process} Process
 * @typedef {import('./recording').Thread} Thread
 * @typedef {import('./recording').Chain} Chain
 *
 * @typedef {{ isChain: boolean, openLanes: number }} Style
 *
 * @typedef {object} Band
 * @property {'process' | 'slices' | 'crowd' | 'messages' | 'counter' | 'rule' | 'gap'} kind
 * @property {number} height
 * @property {number} top
 * @property {Lane} [lane]
 * @property {Lane[]} [alerts] Rows that must show however far out the zoom is, worst last.
 * @property {string} [label]
 * @property {string} [note]
 * @property {Thread} [thread]
 * @property {{ open: boolean }} [fold] A click on the label opens or closes it.
 * @property {Band[]} [inside] Shown after it while its fold is open.
 * @property {import('./paint-counter').Plot} [plot] Made when it is first drawn.
 */

const HEIGHTS = { process: 26, slices: 20, crowd: 20, messages: 16, counter: 40, rule: 7, gap: 4 };
/** Lanes that start unfolded: in a chain, shared out among processes, and for any thread. */
const OPEN_LANES = { chain: 40, shared: 16, least: 3 };

/**
 * @param {Band['kind']} kind
 * @param {Partial<Band>} [rest]
 * @returns {Band}
 */
const band = (kind, rest) => ({ kind, height: HEIGHTS[kind], top: 0, ...rest });

/**
 * @param {Band['kind']} kind
 * @param {import('./rows').Rows} rows
 * @param {number[]} list
 */
function laneBand(kind, rows, list) {
  const alerts =
    kind === 'messages'
      ? ['event', 'warning', 'failed'].map((tone) =>
          list.filter((row) => rows.toneOf(row) === tone),
        )
      : [list.filter((row) => rows.lacksEnd(row)), list.filter((row) => rows.isFailed(row))];
  return band(kind, {
    lane: new Lane(rows, list),
    alerts: alerts.filter((some) => some.length > 0).map((some) => new Lane(rows, some)),
  });
}

/**
 * Lanes past the first few share one band until it is opened.
 *
 * @param {import('./rows').Rows} rows
 * @param {number[]} slices
 * @param {Style} style
 */
function sliceBands(rows, slices, { isChain, openLanes: most }) {
  const lanes = packLanes(rows, slices, isChain);
  const bands = lanes.map((list) => laneBand('slices', rows, list));
  if (lanes.length <= most + 2) return bands;
  const crowd = laneBand('crowd', rows, rows.sortByTime(lanes.slice(most).flat()));
  crowd.inside = bands.splice(most);
  crowd.label = counted(crowd.inside.length, 'more lane');
  crowd.fold = { open: false };
  return [...bands, crowd];
}

/**
 * @param {import('./rows').Rows} rows
 * @param {Thread} thread
 * @param {number[]} list
 * @param {Style} style
 */
function threadBands(rows, thread, list, style) {
  const messages = list.filter((row) => rows.isMessage(row));
  // A chain reads best as one waterfall. Otherwise the thread's own stack is kept apart.
  const isStacked = (/** @type {number} */ row) => !style.isChain && rows.type[row] === Type.SYNC;
  const slices = list.filter((row) => rows.isSlice(row) && !isStacked(row));
  const stack = sliceBands(rows, list.filter(isStacked), { ...style, openLanes: OPEN_LANES.chain });
  if (stack.length > 0) stack[0].note = 'sync slices';
  const bands = [...sliceBands(rows, slices, style), ...stack];
  // A thread that only took over some work still needs a place for the arrow to end.
  if (messages.length > 0 || bands.length === 0) bands.push(laneBand('messages', rows, messages));
  Object.assign(bands[0], { label: thread.name, note: thread.tid, thread });
  return [...bands, band('rule')];
}

/**
 * @param {Recording} recording
 * @param {number[]} list In time order.
 * @param {boolean} isChain
 * @returns {Map<Process, Map<Thread, number[]>>} Each in the order of its first row.
 */
function groupRows(recording, list, isChain) {
  const { type } = recording.rows;
  const processes = new Map();
  for (const row of list) {
    const thread = recording.threadOf(row);
    let threads = processes.get(thread.process);
    if (threads === undefined) processes.set(thread.process, (threads = new Map()));
    const isHandOver = type[row] === Type.SUBMIT || type[row] === Type.RUN;
    if (type[row] > Type.APP_EVENT && !(isChain && isHandOver)) continue;
    if (threads.get(thread)?.push(row) === undefined) threads.set(thread, [row]);
  }
  return processes;
}

/**
 * @param {Recording} recording
 * @param {number[]} list In time order.
 * @param {boolean} isChain
 * @returns {Band[]} One for each process, with the rest inside.
 */
function arrange(recording, list, isChain) {
  const { rows } = recording;
  const hosts = new Set([...recording.processes.values()].map(({ host }) => host));
  const groups = groupRows(recording, list, isChain);
  const share = Math.max(OPEN_LANES.least, Math.floor(OPEN_LANES.shared / groups.size));
  const style = { isChain, openLanes: isChain ? OPEN_LANES.chain : share };
  return [...groups].map(([process, threads]) => {
    const inside = [...threads]
      .sort(([a], [b]) => Number(b.tid === process.pid) - Number(a.tid === process.pid))
      .flatMap(([thread, own]) => threadBands(rows, thread, own, style));
    for (const samples of process.counters.values()) {
      inside.push(
        band('counter', { label: rows.nameOf(samples[0]), lane: new Lane(rows, samples) }),
      );
    }
    const notes = [
      process.name !== process.label && process.label,
      `pid ${process.pid}`,
      hosts.size > 1 && process.host,
    ];
    return band('process', {
      label: process.name,
      note: notes.filter(Boolean).join(' · '),
      fold: { open: true },
      inside: [band('gap'), ...inside],
    });
  });
}

/**
 * @param {Band[]} tree
 * @returns {Band[]} Those that no fold hides, each with its `top` set.
 */
function unfold(tree) {
  /** @type {Band[]} */
  const shown = [];
  let top = 0;
  /** @param {Band} next */
  const add = (next) => {
    next.top = top;
    top += next.height;
    shown.push(next);
    if (next.fold?.open) next.inside?.forEach(add);
  };
  tree.forEach(add);
  return shown;
}

/**
 * @param {Band[]} bands
 * @param {number} y
 * @returns {number} The index of the first that ends below `y`.
 */
function bandIndexAt(bands, y) {
  let [low, high] = [0, bands.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (bands[middle].top + bands[middle].height > y) high = middle;
    else low = middle + 1;
  }
  return low;
}

module.exports = { arrange, bandIndexAt, unfold };
