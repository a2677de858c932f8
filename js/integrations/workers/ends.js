'use strict';

// A channel keeps its messages in order. So if both of its ends count them, the note of
// the nth message can wait in the addon under that number. A port has an End only while
// every message through it has been counted: one that passes through a thread without
// hitrace never gets it back, and carries no chain from then on.

const { isProxy } = require('node:util').types;
const { MessagePort } = require('node:worker_threads');
const { addon } = require('../../core/binding');
const { dataAt } = require('../patch');

/**
 * @typedef {object} End
 * @property {number} id The other end's is the negative of this.
 * @property {number} sent
 * @property {number} received
 * @property {object} [twin] The other port, if this thread made both.
 * @property {boolean} [isPosting]
 * @property {import('./piscina').Tasks} [tasks]
 */

/**
 * An End on its way to another thread, with how to find its port there.
 *
 * @typedef {{ end: End, index: number, path?: string[] }} Moved
 */

/** How much of a message is searched for the ports that it transfers. */
const MAX_VALUES = 1024;

/** @type {WeakMap<object, End>} */
const ends = new WeakMap();

/** @returns {[End, End]} */
function newEnds() {
  const id = addon.newChannelNumber();
  return [
    { id, sent: 0, received: 0 },
    { id: -id, sent: 0, received: 0 },
  ];
}

/** @param {import('node:worker_threads').MessageChannel} channel */
function addChannel({ port1, port2 }) {
  const [first, second] = newEnds();
  ends.set(port1, { ...first, twin: port2 }).set(port2, { ...second, twin: port1 });
}

/** @param {object} port Gone to where nobody counts, so notes for it would never be taken. */
function abandon(port) {
  ends.delete(ends.get(port)?.twin ?? port);
  ends.delete(port);
}

/**
 * @param {unknown} message
 * @param {number} count Of the ports to find.
 * @returns {Map<unknown, string[]>} The keys that lead to each, nearest first.
 */
function pathsToPorts(message, count) {
  const paths = new Map();
  /** @type {[any, string[]][]} */
  const queue = [[message, []]];
  for (const [value, path] of queue) {
    if (Object(value) !== value || isProxy(value) || ArrayBuffer.isView(value)) continue;
    if (ends.has(value)) {
      if (paths.set(value, path).size === count) break;
    } else if (!Array.isArray(value) || value.length <= MAX_VALUES) {
      for (const key of Object.keys(value).slice(0, MAX_VALUES - queue.length)) {
        queue.push([dataAt(value, key), [...path, key]]);
      }
    }
  }
  return paths;
}

/**
 * @param {unknown} transfer The second argument of postMessage.
 * @returns {object[]} Its ports. Other iterables than arrays can be read only once.
 */
function portsIn(transfer) {
  const list = Array.isArray(transfer) ? transfer : dataAt(transfer, 'transfer');
  if (!Array.isArray(list)) return [];
  return list.filter((item) => item instanceof MessagePort);
}

/**
 * @param {unknown} message
 * @param {object[]} ports
 * @returns {Moved[] | undefined}
 */
function describeMoves(message, ports) {
  const count = ports.filter((port) => ends.has(port)).length;
  if (count === 0) return undefined;
  const paths = pathsToPorts(message, count);
  return ports.flatMap((port, index) => {
    const end = ends.get(port);
    if (end === undefined) return [];
    const { id, sent, received } = end;
    return { end: { id, sent, received }, index, path: paths.get(port) };
  });
}

/**
 * @param {Moved[] | undefined} moves
 * @param {unknown} message
 * @param {object[]} [ports] Those that it transferred. Only an event lists them.
 */
function adoptMoves(moves, message, ports) {
  for (const { end, index, path } of moves ?? []) {
    const port = path?.reduce(dataAt, message) ?? ports?.[index];
    if (port instanceof MessagePort) ends.set(port, end);
  }
}

module.exports = { abandon, addChannel, adoptMoves, describeMoves, ends, newEnds, portsIn };
