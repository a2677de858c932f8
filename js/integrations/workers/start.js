'use strict';

// The start of a worker, on both sides. The Worker constructor posts the script and its
// data to the new thread, and we add to that message's environment data. So the class,
// its options, workerData and process.env all stay as they are.

const { subscribe } = require('node:diagnostics_channel');
const { basename } = require('node:path');
const threads = require('node:worker_threads');
const { setRoot } = require('../../context/current');
const { Field } = require('../../core/requests');
const { close } = require('../../context/slices');
const { join, lifeSlices, noteOf, openSend } = require('../messages/note');
const { dataAt, ownSymbol } = require('../patch');
const { abandon, adoptMoves, describeMoves, ends, newEnds, portsIn } = require('./ends');
const { Tasks, isPoolWorker, tracePool } = require('./piscina');

/** @typedef {import('../../context/slices').Slice} Slice */

/**
 * @typedef {object} Start
 * @property {Int32Array} threadId Whom this is for. A worker without hitrace passes its
 *   environment data on to its own workers.
 * @property {import('./ends').End} end Of `parentPort`.
 * @property {import('../messages/note').Note} [note]
 * @property {import('./ends').Moved[]} [moves] The ports in workerData.
 * @property {boolean} isInPool
 */

const KEY = 'hitrace.start.1';
const MAX_WAIT_MS = 2000;

/** The ports that report a worker's start, errors and output, under the chain that made it. */
const nodesOwnPorts = new WeakSet();

/**
 * The worker whose constructor is about to return.
 *
 * @type {{ start: Start, end: import('./ends').End, slice?: Slice } | undefined}
 */
let starting;

/**
 * @param {unknown} message
 * @param {unknown} transfer
 */
function isStartOfWorker(message, transfer) {
  return (
    Array.isArray(transfer) &&
    dataAt(message, 'type') === 'loadScript' &&
    dataAt(message, 'doEval') !== 'internal' &&
    dataAt(message, 'publicPort') instanceof threads.MessagePort
  );
}

/** @param {any} message */
function nameOf({ doEval, filename }) {
  // Otherwise it is source code.
  return doEval === false ? `worker ${basename(filename)}` : 'worker';
}

/**
 * @param {object} port
 * @param {(...args: any[]) => unknown} post
 * @param {any} message
 * @param {unknown} transfer
 */
function postStart(port, post, message, transfer) {
  nodesOwnPorts.add(port);
  const isInPool = message.doEval === false && isPoolWorker(message.filename);
  const isFollowed = !isInPool || tracePool(message.filename);
  const ports = portsIn(transfer);
  if (!isFollowed) {
    const result = post.call(port, message, transfer);
    ports.forEach(abandon);
    return result;
  }

  const slice = isInPool ? undefined : openSend(nameOf(message));
  const [end, theirEnd] = newEnds();
  /** @type {Start} */
  const start = {
    threadId: new Int32Array(new SharedArrayBuffer(4)),
    end: theirEnd,
    note: slice && noteOf(slice),
    moves: describeMoves(message.workerData, ports),
    isInPool,
  };
  const environmentData = new Map(message.environmentData).set(KEY, start);
  try {
    const result = post.call(port, { ...message, environmentData }, transfer);
    for (const moved of ports) ends.delete(moved);
    starting = { start, end, slice };
    return result;
  } catch (error) {
    if (slice !== undefined) close(slice, true);
    throw error;
  }
}

/**
 * Uses no listener, which the app could see and remove.
 *
 * @param {any} worker
 * @param {Slice} slice
 */
function closeAtExit(worker, slice) {
  const key = ownSymbol(worker, 'kHandle');
  if (key === undefined) return close(slice, false);
  const handle = worker[key];
  const { onexit, stopThread } = handle;
  // `terminate` gives exit status 1, but is an ordinary way to end a worker.
  let wasStopped = false;
  handle.stopThread = () => {
    wasStopped = true;
    return stopThread.call(handle);
  };
  handle.onexit = (/** @type {unknown[]} */ ...args) => {
    const status = /** @type {number} */ (args[0]);
    const cause = status === 0 || wasStopped ? undefined : `exit status ${status}`;
    close(slice, cause !== undefined, [Field.ERROR, cause, 'process.exit.code', status]);
    return Reflect.apply(onexit, handle, args);
  };
}

function traceNewWorkers() {
  subscribe('worker_threads', (/** @type {any} */ { worker }) => {
    if (starting === undefined) return;
    const { start, end, slice } = starting;
    starting = undefined;
    const key = ownSymbol(worker, 'kPublicPort');
    if (key !== undefined) ends.set(worker[key], end);
    if (slice !== undefined) closeAtExit(worker, slice);
    if (slice !== undefined && key !== undefined) lifeSlices.set(worker[key], slice);
    Atomics.store(start.threadId, 0, worker.threadId);
    Atomics.notify(start.threadId, 0);
  });
}

/**
 * Later, the worker's own code can have sent or received messages that we did not count.
 *
 * @param {import('node:worker_threads').MessagePort} parentPort
 */
function isBeforeScript(parentPort) {
  if (parentPort.listenerCount('message') > 0) return false;
  if (Reflect.get(module, 'isPreloading')) return true;
  // Node runs no --import before such a script.
  if (process.argv[1] === '[worker eval]') return false;
  const options = [...process.execArgv, process.env.NODE_OPTIONS].join(' ');
  return require.main === undefined && /(^|\s)"?--import\b/.test(options);
}

function joinParent() {
  const { parentPort } = threads;
  const start = /** @type {Start | undefined} */ (threads.getEnvironmentData(KEY));
  if (parentPort === null || start === undefined) return;
  threads.setEnvironmentData(KEY, /** @type {any} */ (undefined));
  // The parent learns the id only just after the thread has started.
  Atomics.wait(start.threadId, 0, 0, MAX_WAIT_MS);
  if (start.threadId[0] !== threads.threadId || !isBeforeScript(parentPort)) return;

  if (start.isInPool) start.end.tasks = new Tasks();
  ends.set(parentPort, start.end);
  adoptMoves(start.moves, threads.workerData);
  if (start.note === undefined) return;
  setRoot(join(start.note));
  require('../servers').detachConnections();
}

/** @param {object} port */
const isNodesOwnPort = (port) => nodesOwnPorts.has(port);

module.exports = { isNodesOwnPort, isStartOfWorker, joinParent, postStart, traceNewWorkers };
