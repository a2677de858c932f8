'use strict';

// Arranges the whole recording, or one chain, as bands from top to bottom.

const { counted, printable } = require('../base/wording');
const { groupBy, keep } = require('../data/columns');
const { Flag, Type } = require('../data/rows');
const { Lane, packLanes } = require('./lanes');
const { assignHues } = require('./paint-lane');

/**
 * @typedef {import('../data/recording').Recording} Recording
 * @typedef {import('../data/recording').Thread} Thread
 * @typedef {import('../data/rows').Rows} Rows
 * @typedef {{ isChain: boolean, openLanes: number }} Style
 * @typedef {{ key: string, startsOpen: boolean, open?: boolean }} Fold The address has its key.
 *
 * @typedef {object} Band
 * @property {'process' | 'slices' | 'crowd' | 'messages' | 'counter' | 'rule' | 'gap'} kind
 * @property {number} height
 * @property {number} top
 * @property {Lane} [lane]
 * @property {() => Lane[]} [alerts] Rows that must show however far out the zoom is, worst last.
 * @property {string} [label]
 * @property {string} [note]
 * @property {Thread} [thread]
 * @property {Fold} [fold] A click on the label opens or closes it.
 * @property {Band[]} [inside] Shown after it while its fold is open.
 * @property {import('./paint-counter').Plot} [plot] Made when it is first drawn.
 */

const HEIGHTS = { process: 26, slices: 20, crowd: 20, messages: 16, counter: 40, rule: 7, gap: 4 };
/** Lanes that start unfolded: in a chain, shared out among processes, and for any thread. */
const OPEN_LANES = { chain: 40, shared: 16, least: 3 };
/** A thread's rows are drawn in these parts. */
const Part = Object.freeze({ SLICES: 0, STACK: 1, STALLS: 2, MESSAGES: 3, OTHERS: 4 });
const PARTS = Object.keys(Part).length;
const PART_OF_TYPE = Object.values(Type).map((type) => {
  if (type <= Type.STALL) return [Part.STACK, Part.SLICES, Part.STALLS][type];
  return type <= Type.SLICE_EVENT ? Part.MESSAGES : Part.OTHERS;
});

/**
 * @param {Band['kind']} kind
 * @param {Partial<Band>} [rest]
 * @returns {Band}
 */
const band = (kind, rest) => ({ kind, height: HEIGHTS[kind], top: 0, ...rest });

/**
 * @param {Band['kind']} kind
 * @param {Rows} rows
 * @param {Int32Array} list
 * @returns {Band} Its alerts are found when it is first drawn.
 */
function laneBand(kind, rows, list) {
  const tones = kind === 'messages' ? ['event', 'warning', 'failed'] : ['warning', 'failed'];
  /** @type {Lane[] | undefined} */
  let alerts;
  const findAlerts = () => {
    const marked = keep(list, (row) => rows.toneOf(row) !== 'muted');
    return tones.map(
      (tone) =>
        new Lane(
          rows,
          keep(marked, (row) => rows.toneOf(row) === tone),
        ),
    );
  };
  return band(kind, { lane: new Lane(rows, list), alerts: () => (alerts ??= findAlerts()) });
}

/**
 * Lanes past the first few share one band until it is opened.
 *
 * @param {Rows} rows
 * @param {Int32Array} slices
 * @param {Style} style
 */
function sliceBands(rows, slices, { isChain, openLanes: most }) {
  const laneOf = packLanes(rows, slices, isChain);
  const bands = groupBy(slices, laneOf).map((list) => laneBand('slices', rows, list));
  if (bands.length <= most + 2) return bands;
  const crowd = laneBand(
    'crowd',
    rows,
    keep(slices, (_, i) => laneOf[i] >= most),
  );
  crowd.inside = bands.splice(most);
  crowd.label = counted(crowd.inside.length, 'more lane');
  crowd.fold = { key: `lanes${slices[0]}`, startsOpen: false };
  return [...bands, crowd];
}

/**
 * @param {Rows} rows
 * @param {Thread} thread
 * @param {Int32Array[]} parts Its rows, by their Part.
 * @param {Style} style
 */
function threadBands(rows, thread, parts, style) {
  const [slices, stacked, stalls, messages, handOvers] = Object.values(Part).map(
    (part) => parts[part] ?? new Int32Array(),
  );
  const stack = sliceBands(rows, stacked, { ...style, openLanes: OPEN_LANES.chain });
  if (stack.length > 0) stack[0].note = 'sync slices';
  const bands = [...sliceBands(rows, slices, style), ...stack];
  if (stalls.length > 0) bands.push({ ...laneBand('slices', rows, stalls), note: 'stalls' });
  // A thread that only took over some work still needs a place for the arrow to end.
  const needsPlace = style.isChain && handOvers.length > 0 && bands.length === 0;
  if (messages.length > 0 || needsPlace)
    bands.push({ ...laneBand('messages', rows, messages), note: 'logs and events' });
  if (bands.length === 0) return [];
  Object.assign(bands[0], { label: thread.title, note: String(thread.tid), thread });
  return [...bands, band('rule')];
}

/**
 * @param {Rows} rows
 * @param {Int32Array} samples One process's, in time order.
 */
function counterBands(rows, samples) {
  /** @type {Map<number, number>} */
  const numbers = new Map();
  const numberOf = samples.map((row) => {
    if (!numbers.has(rows.name[row])) numbers.set(rows.name[row], numbers.size);
    return numbers.get(rows.name[row]) ?? 0;
  });
  return groupBy(samples, numberOf).map((list) =>
    band('counter', { label: rows.nameOf(list[0]), lane: new Lane(rows, list) }),
  );
}

/** The bands of the whole recording, and of any one chain. */
class Tracks {
  /** @param {Recording} recording */
  constructor(recording) {
    const { rows, allRows } = recording;
    this.recording = recording;
    this.hueOf = assignHues(rows);
    const { flags, type } = rows;
    this.failedRows = keep(allRows, (row) => (flags[row] & Flag.FAILED) !== 0);
    const samples = keep(allRows, (row) => type[row] === Type.COUNTER);
    const owners = samples.map((row) => recording.summary.threads[rows.thread[row]].process);
    /** By process. */
    this.counters = groupBy(samples, owners).map((list) => counterBands(rows, list));
    this.whole = this.arrange(allRows, false);
  }

  /**
   * @param {Int32Array} list In time order.
   * @param {boolean} isChain
   * @returns {Band[]} One for each process, in the order of their first rows, with the rest inside.
   */
  arrange(list, isChain) {
    const { rows, threads, processes } = this.recording;
    const keys = new Int32Array(list.length);
    for (let i = 0; i < list.length; i++) {
      const part = PART_OF_TYPE[rows.type[list[i]]];
      // A chain reads best as one waterfall. Otherwise the thread's own stack is kept apart.
      keys[i] =
        rows.thread[list[i]] * PARTS + (isChain && part === Part.STACK ? Part.SLICES : part);
    }
    const groups = groupBy(list, keys);
    const present = threads
      .map((thread, index) => ({ thread, parts: groups.slice(index * PARTS, (index + 1) * PARTS) }))
      .map((own) => ({ ...own, first: Math.min(...own.parts.map((rows) => rows[0] ?? Infinity)) }))
      .filter(({ first }) => first < Infinity)
      .sort((a, b) => a.first - b.first);
    const order = [...new Set(present.map(({ thread }) => thread.process))];
    const hosts = new Set(Object.values(processes).map(({ host }) => host));
    const share = Math.max(OPEN_LANES.least, Math.floor(OPEN_LANES.shared / order.length));
    const style = { isChain, openLanes: isChain ? OPEN_LANES.chain : share };
    return order.map((process) => {
      const { title, label, pid, host } = process;
      const inside = present
        .filter(({ thread }) => thread.process === process)
        .sort((a, b) => Number(b.thread.tid === pid) - Number(a.thread.tid === pid))
        .flatMap(({ thread, parts }) => threadBands(rows, thread, parts, style));
      const notes = [!title.startsWith(label) && label, `pid ${pid}`, hosts.size > 1 && host];
      const index = processes.indexOf(process);
      return band('process', {
        label: title,
        note: printable(notes.filter(Boolean).join(' · ')),
        fold: { key: `process${index}`, startsOpen: true },
        inside: [band('gap'), ...inside, ...(this.counters[index] ?? [])],
      });
    });
  }
}

/**
 * @param {Band[]} tree
 * @param {Set<string>} toggled The keys of the folds that are not as they start.
 * @returns {Band[]} Those that no fold hides, each with its `top` set.
 */
function unfold(tree, toggled) {
  /** @type {Band[]} */
  const shown = [];
  let top = 0;
  /** @param {Band} next */
  const add = (next) => {
    next.top = top;
    top += next.height;
    shown.push(next);
    if (next.fold) next.fold.open = next.fold.startsOpen !== toggled.has(next.fold.key);
    if (next.fold?.open) next.inside?.forEach(add);
  };
  tree.forEach(add);
  return shown;
}

module.exports = { Tracks, unfold };
