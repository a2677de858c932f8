'use strict';

// Piscina posts a queued task when some other task ends, and its workers poll for tasks.
// We learn of a pool from the script that its workers run, so no loader hook is needed.

const path = require('node:path');
const { callUnder, capture } = require('../../context/current');
const { callInSlice, closeWithOutcome } = require('../../context/outcome');
const { gate } = require('../../core/shared');
const { SliceKind, openChild } = require('../../context/slices');
const { isSwitchedOn } = require('../../support/settings');
const { openReceive } = require('../messages/note');
const { replace } = require('../patch');
const { ends } = require('./ends');

/** @typedef {import('../../context/slices').Slice} Slice */

const tracedPrototypes = new WeakSet();
let isPosting = false;

/** Whether the message that is being posted is a task, under its own chain. */
const isPostingTask = () => isPosting;

/** @param {string} script */
const isPoolWorker = (script) => /\/piscina\/dist\/(src\/)?worker\.js$/.test(script);

/** @param {(...args: any[]) => unknown} run */
function wrapRun(run) {
  /** @type {(this: unknown, ...args: unknown[]) => unknown} */
  return function (...args) {
    const call = () => Reflect.apply(run, this, args);
    if (gate[0] === 0 || !capture().includesAsync) return call();
    const slice = openChild('piscina.run', SliceKind.CLIENT);
    return callInSlice(slice, callUnder, call, closeWithOutcome);
  };
}

/** @param {(...args: any[]) => unknown} postTask */
function wrapPostTask(postTask) {
  /** @type {(this: unknown, task: import('node:async_hooks').AsyncResource) => unknown} */
  return function (task) {
    isPosting = true;
    try {
      return task.runInAsyncScope(postTask, this, task);
    } finally {
      isPosting = false;
    }
  };
}

/**
 * @param {string} script What the pool's workers run.
 * @returns {boolean} Whether the pool posts each task under that task's chain.
 */
function tracePool(script) {
  if (!isSwitchedOn('HITRACE_PISCINA')) return false;
  /** @param {string} file */
  const loaded = (file) => require.cache[path.join(script, '..', file)]?.exports;
  const worker = loaded('worker_pool/index.js')?.WorkerInfo?.prototype;
  const pool = loaded('index.js')?.default?.prototype;
  if (typeof worker?.postTask !== 'function' || typeof pool?.run !== 'function') return false;
  if (!tracedPrototypes.has(pool)) {
    tracedPrototypes.add(pool);
    replace(worker, 'postTask', wrapPostTask);
    replace(pool, 'run', wrapRun);
  }
  return true;
}

/** In a pool's worker: a slice for each task, from its message to its reply. */
class Tasks {
  /** @type {Map<unknown, Slice>} */
  #running = new Map();

  /**
   * @param {any} message
   * @param {import('../messages/note').Note | undefined} note
   */
  start(message, note) {
    // The first message brings the port for tasks, and belongs to none of them.
    const end = ends.get(message?.port);
    if (end !== undefined) end.tasks = new Tasks();
    if (typeof message?.taskId !== 'number') return {};

    const file = path.basename(String(message.filename));
    const name = message.name === 'default' ? file : `${file} ${message.name}`;
    const slice = openReceive(note, `task ${name}`);
    if (slice !== undefined) this.#running.set(message.taskId, slice);
    return { slice, isTask: true };
  }

  /**
   * @param {any} message
   * @returns {boolean} Whether it is the reply to a task in a chain. It needs no note, since
   *   piscina settles each task under the chain that ran it.
   */
  finish(message) {
    const slice = this.#running.size > 0 ? this.#running.get(message?.taskId) : undefined;
    if (slice === undefined) return false;
    this.#running.delete(message.taskId);
    closeWithOutcome(slice, message.error !== null, message.error);
    return true;
  }
}

module.exports = { Tasks, isPoolWorker, isPostingTask, tracePool };
