'use strict';

// Draws one chain.

const { counted, formatDuration, formatTime, printable } = require('../../reader/wording');
const { fit, widthOf, wrap } = require('./columns');
const { formatShare } = require('./terminal');
const { isSlice } = require('./tree');

/**
 * @typedef {import('./tree').Node} Node
 * @typedef {import('./terminal').Terminal} Terminal
 * @typedef {import('./terminal').Style} Style
 * @typedef {{ start: number, duration: number }} Extent
 */

const TIME_WIDTH = 8;
const MAX_PLACE_WIDTH = 26;
const WIDE = 110;
const MAX_CAUSES = 5;

/** @type {Record<string, string>} */
const OUTCOMES = { running: 'still running', unfinished: 'unfinished', lost: 'its end was lost' };

/** @type {Record<string, Style>} */
const LOG_STYLES = { W: 'yellow', E: 'red', F: 'red' };

/**
 * @param {Node[]} nodes
 * @returns {Extent}
 */
function extentOf(nodes) {
  const start = Math.min(...nodes.map((node) => node.start));
  return { start, duration: Math.max(...nodes.map((node) => node.end)) - start };
}

/**
 * Gives each process a letter and each thread but its main one a number, as in B and B1.
 *
 * @param {Node[]} nodes
 */
function placesOf(nodes) {
  /** @type {Map<number, { letter: string, others: number }>} */
  const processes = new Map();
  /** @type {Map<string, Node & { key: string }>} */
  const threads = new Map();
  const idOf = (/** @type {Node} */ node) => `${node.processIndex}/${node.tid}`;
  for (const node of nodes) {
    if (threads.has(idOf(node))) continue;
    const { size } = processes;
    const letter = size < 26 ? String.fromCharCode(65 + size) : `${size + 1}.`;
    const process = processes.get(node.processIndex) ?? { letter, others: 0 };
    processes.set(node.processIndex, process);
    const key = process.letter + (node.tid === node.pid ? '' : ++process.others);
    threads.set(idOf(node), { ...node, key });
  }
  return {
    processCount: processes.size,
    hostCount: new Set(nodes.map(({ host }) => host)).size,
    threads: [...threads.values()].sort((a, b) => a.key.localeCompare(b.key, 'en')),
    keyOf: (/** @type {Node} */ node) => threads.get(idOf(node))?.key ?? '',
  };
}

/**
 * @param {Node[]} nodes
 * @param {number} maxDepth Deeper rows are indented no further.
 * @returns {{ first: string, rest: string }[]} What goes before each row's first and later lines.
 */
function branchesOf(nodes, maxDepth) {
  const stems = [''];
  return nodes.map(({ depth, isLast, children }) => {
    const stem = stems[depth];
    const below = depth === 0 || depth > maxDepth ? stem : stem + (isLast ? '  ' : '│ ');
    stems[depth + 1] = below;
    const fork = depth > maxDepth ? '… ' : isLast ? '└ ' : '├ ';
    return { first: depth === 0 ? '' : stem + fork, rest: below + (children.length ? '│ ' : '  ') };
  });
}

/**
 * @param {Node} node
 * @param {Extent} extent
 * @param {number} width
 * @param {Terminal} terminal
 */
function barOf(node, { start, duration }, width, terminal) {
  const cellOf = (/** @type {number} */ time) => (width * (time - start)) / Math.max(1, duration);
  const first = Math.min(width - 1, Math.round(cellOf(node.start)));
  const cells = Array(Math.max(1, Math.round(cellOf(node.end)) - first)).fill('░');
  for (const [from, to] of node.held) {
    cells.fill('█', Math.round(cellOf(from)) - first, Math.round(cellOf(to)) - first);
  }
  const bar = cells
    .join('')
    .replace(/█+|░+/g, (run) => terminal.paint(run, run[0] === '█' ? 'cyan' : 'dim'));
  return ' '.repeat(first) + bar;
}

/**
 * @param {Node} node
 * @returns {[string, Style][]} The text of a log line or an event, or what goes under a slice.
 */
function remarksOf({ type, name, args }) {
  if (type === 'log') {
    return [[`${args.level} ${args.tag ?? ''}: ${name}`, LOG_STYLES[args.level] ?? 'plain']];
  }
  if (type === 'appEvent') {
    return [[`event ${args.domain ?? ''}/${name} ${args.params ?? ''}`, 'plain']];
  }
  if (args.failed) return [[args.error ? `failed: ${args.error}` : 'failed', 'red']];
  return args.outcome ? [[OUTCOMES[args.outcome], 'yellow']] : [];
}

/**
 * @param {Node[]} nodes
 * @param {ReturnType<typeof placesOf>} places
 * @param {Terminal} terminal
 */
function drawRows(nodes, { keyOf }, terminal) {
  const extent = extentOf(nodes);
  const keyWidth = Math.max(2, ...nodes.map((node) => keyOf(node).length));
  const wheres = nodes.map((node) => {
    const label = terminal.width < WIDE ? '' : ` ${printable(node.process)}`;
    return keyOf(node).padEnd(keyWidth) + label;
  });
  const whereWidth = Math.min(MAX_PLACE_WIDTH, Math.max(...wheres.map(widthOf)));
  const lead = (/** @type {string[]} */ [mark, time, where]) =>
    `${terminal.paint(mark, 'cyan')}${fit(time, TIME_WIDTH + 1, true)}  ` +
    `${terminal.paint(fit(where, whereWidth), 'dim')}  `;
  const room = terminal.width - TIME_WIDTH - whereWidth - 6;

  const maxNameWidth = Math.floor(room * 0.62);
  const branches = branchesOf(nodes, Math.floor(maxNameWidth / 3.5));
  const needs = nodes.map((node, at) =>
    isSlice(node) ? branches[at].first.length + widthOf(printable(node.name)) : 0,
  );
  const nameWidth = Math.min(maxNameWidth, Math.max('SLICE'.length, ...needs));
  const barWidth = room - nameWidth - 2;

  const axis = `0${fit(formatDuration(extent.duration), barWidth - 1, true)}`;
  const titles = `${fit('TIME', TIME_WIDTH + 2, true)}  ${fit('ON', whereWidth)}  `;
  const lines = nodes.flatMap((node, at) => {
    const { first, rest } = branches[at];
    const remarks = remarksOf(node).flatMap(([text, style]) =>
      wrap(printable(text), room - rest.length).map((line) => terminal.paint(line, style)),
    );
    const under = (/** @type {string} */ line) =>
      lead([' ', '', '']) + terminal.paint(rest, 'dim') + line;
    const branch = terminal.paint(first, 'dim');
    if (!isSlice(node)) {
      const time = `@${formatDuration(node.start - extent.start)}`;
      return [lead([' ', time, wheres[at]]) + branch + remarks[0], ...remarks.slice(1).map(under)];
    }
    const name = fit(printable(node.name), nameWidth - first.length);
    const time = node.args.outcome === 'lost' ? '?' : formatDuration(node.end - node.start);
    const style = node.args.failed ? 'red' : node.isCritical ? 'bold' : 'plain';
    return [
      `${lead([node.isCritical ? '*' : ' ', time, wheres[at]])}${branch}` +
        `${terminal.paint(name, style)}  ${barOf(node, extent, barWidth, terminal)}`,
      ...remarks.map(under),
    ];
  });
  return ['', terminal.paint(`${titles}${fit('SLICE', nameWidth)}  ${axis}`, 'dim'), ...lines];
}

/**
 * @param {Node[]} nodes
 * @param {ReturnType<typeof placesOf>} places
 * @param {Terminal} terminal
 */
function drawCauses(nodes, { keyOf }, terminal) {
  /** @type {Map<string, { what: string, where: string, ns: number, count: number }>} */
  const causes = new Map();
  /** @type {(what: string, where: string, ns: number) => void} */
  const add = (what, where, ns) => {
    const cause = causes.get(`${where} ${what}`) ?? { what, where, ns: 0, count: 0 };
    if (ns === 0) return;
    causes.set(`${where} ${what}`, { ...cause, ns: cause.ns + ns, count: cause.count + 1 });
  };
  for (const node of nodes) {
    const heldNs = node.held.reduce((sum, [from, to]) => sum + to - from, 0);
    add(node.name, keyOf(node), heldNs);
    add(`before ${node.name} began`, keyOf(node), node.delay);
  }
  if (causes.size === 0) return [];
  const { duration } = extentOf(nodes);
  const largest = [...causes.values()].sort((a, b) => b.ns - a.ns).slice(0, MAX_CAUSES);
  return [
    ...terminal.heading('Critical path', '* is on it, █ is where it spent its time'),
    ...terminal.table(
      [
        {
          title: 'TIME',
          kind: 'number',
          text: ({ ns }) => formatDuration(ns).padStart(TIME_WIDTH),
        },
        { title: 'SHARE', kind: 'number', text: ({ ns }) => formatShare(ns, duration) },
        { title: 'ON', text: ({ where }) => where },
        {
          title: 'SPENT IN',
          kind: 'prose',
          text: ({ what, count }) => (count > 1 ? `${what} (${counted(count, 'time')})` : what),
        },
      ],
      largest,
    ),
  ];
}

/**
 * @param {Node[]} nodes With their critical path marked.
 * @param {{ startMs: number, omitted: number }} recording
 * @param {Terminal} terminal
 * @returns {string[]}
 */
function drawWaterfall(nodes, { startMs, omitted }, terminal) {
  const { start, duration } = extentOf(nodes);
  const places = placesOf(nodes);
  const slices = nodes.filter(isSlice);
  const traceId = nodes.find(({ args }) => args.traceId)?.args.traceId;
  const size =
    `${counted(slices.length, 'slice')} on ${counted(places.threads.length, 'thread')} of ` +
    `${counted(places.processCount, 'process', 'processes')}`;
  const limit = `${counted(omitted, 'later row')} did not fit; 'hitrace export --chain' has all`;
  const name = nodes.find(({ chainName }) => chainName)?.chainName ?? slices[0]?.name;
  const title = ['Chain', nodes[0].args.chainId, formatDuration(duration), name];
  return [
    terminal.paint(fit(printable(title.join('  ')), terminal.width).trimEnd(), 'bold'),
    ...terminal.paragraph(`${size}, from ${formatTime(startMs + start / 1e6)}`, 'dim'),
    ...(traceId ? terminal.paragraph(`trace id ${traceId}`, 'dim') : []),
    ...drawRows(nodes, places, terminal),
    ...(omitted > 0 ? terminal.paragraph(limit, 'yellow', '  ') : []),
    ...drawCauses(nodes, places, terminal),
    ...terminal.heading('Threads'),
    ...terminal.table(
      [
        { title: 'ON', text: ({ key }) => key },
        { title: 'SERVICE', kind: 'prose', optional: true, text: ({ service }) => service },
        { title: 'HOST', kind: 'prose', text: ({ host }) => (places.hostCount > 1 ? host : '') },
        { title: 'PROCESS', kind: 'prose', text: ({ process }) => process },
        { title: 'PID/TID', text: ({ pid, tid }) => `${pid}/${tid}` },
        { title: 'THREAD', kind: 'prose', optional: true, text: ({ thread }) => thread },
      ],
      places.threads,
    ),
  ];
}

module.exports = { drawWaterfall };
