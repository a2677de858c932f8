'use strict';

// A pool posts a queued task when another task ends, and so under that other task's chain.
// Nothing in the message tells whose it is, so a pool's messages carry no chain. We know them by
// their shape, which bundling keeps. Piscina's are followed where its queue can be seen.

const { dataAt } = require('../patch');

/** The keys that mark a message to one of a pool's workers. */
const SHAPES = [
  ['taskId', 'task', 'filename'], // tinypool, piscina
  ['port', 'sharedBuffer', 'filename'], // their first message
  ['__tinypool_worker_message__'], // tinypool, to a process
  ['taskId', 'timestamp', 'name'], // poolifier
  ['workerId', 'ready'], // its first message
  ['uid', 'type', 'args'], // threads
  ['owner', 'idx', 'child'], // worker-farm
  ['owner', 'module'], // its first message
];

/** @param {object} message JSON-RPC has the same keys, and says its version. */
const isOfWorkerpool = (message) =>
  typeof dataAt(message, 'id') === 'number' &&
  typeof dataAt(message, 'method') === 'string' &&
  Object.hasOwn(message, 'params') &&
  Object.keys(message).length === 3;

/** @param {unknown[]} message Its type, whether a worker has taken it, and a file or a method. */
const isOfJestWorker = (message) =>
  (dataAt(message, '0') === 0 || dataAt(message, '0') === 1) &&
  typeof dataAt(message, '1') === 'boolean' &&
  typeof dataAt(message, '2') === 'string' &&
  Array.isArray(dataAt(message, '3'));

/** @param {any} message */
function isFromPool(message) {
  if (Object(message) !== message || require('node:util').types.isProxy(message)) return false;
  if (Array.isArray(message)) return isOfJestWorker(message);
  return (
    SHAPES.some((keys) => keys.every((key) => Object.hasOwn(message, key))) ||
    isOfWorkerpool(message)
  );
}

module.exports = { isFromPool };
