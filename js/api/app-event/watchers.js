'use strict';

// This thread's watchers, fed with the events that any thread has stored.

const { addon } = require('../../core/binding');
const { NONE, readContext } = require('../../context/context');
const { callUnder } = require('../../context/current');
const { perThread } = require('../../support/per-thread');
const { words, number, OPERAND } = require('../../core/shared');
const { Code, badValue, expectType } = require('./checks');
const { Watcher, infoOf } = require('./watcher');
const { readWatcherName, readWatcherOptions } = require('./watcher-options');

const state = perThread('app event watchers', () => ({
  /** @type {Map<string, Watcher>} */
  watchers: new Map(),
  /** @type {unknown} */
  inbox: undefined,
}));
const { watchers } = state;

/**
 * Adds the values of setEventParam. The event's own win.
 *
 * @param {string} line
 * @param {any} stored
 */
function withCustomParams(line, stored) {
  const custom = JSON.parse(addon.customParams(stored.domain_, stored.name_));
  const members = Object.entries(custom)
    .filter(([key]) => !Object.hasOwn(stored, key))
    .map(([key, value]) => `,"${key}":${JSON.stringify(value)}`);
  return members.length === 0 ? line : `${line.slice(0, -'}\n'.length)}${members.join('')}}\n`;
}

/** @param {string} storedLine Its sequence number and context are in the shared memory. */
function hand(storedLine) {
  const sequence = number[0];
  const context = readContext(words, OPERAND);
  const stored = JSON.parse(storedLine);
  const takers = [...watchers.values()].filter((one) => sequence > one.since && one.wants(stored));
  if (takers.length === 0) return;
  const line = withCustomParams(storedLine, stored);
  const event = { line, size: Buffer.byteLength(line), context };
  for (const watcher of takers) watcher.accept(event);
}

/** Brings the queues up to date. It calls no callback itself. */
function catchUp() {
  if (state.inbox === undefined) return;
  for (let line; (line = addon.takeAppEventNotice(state.inbox)) !== undefined; ) {
    if (line === '') watchers.forEach((watcher) => watcher.clear());
    else if (watchers.size > 0) hand(line);
  }
}

/** @type {(call: string, argument: string, value: unknown, min: number) => number} */
function readHolderLimit(call, argument, value, min) {
  const limit = Math.trunc(expectType(call, argument, 'number', value));
  if (limit >= min) return limit;
  throw badValue(Code.HOLDER_LIMIT, call, argument, `${min} or more`, value);
}

class AppEventPackageHolder {
  #watcherName;
  #packageId = 0;
  /** @type {number | undefined} */
  #maxRows;
  /** @type {number | undefined} */
  #maxSize;

  /** @param {string} watcherName */
  constructor(watcherName) {
    this.#watcherName = expectType('AppEventPackageHolder', 'watcherName', 'string', watcherName);
  }

  /** @param {number} size */
  setRow(size) {
    this.#maxRows = readHolderLimit('AppEventPackageHolder.setRow', 'size', size, 1);
  }

  /** @param {number} size */
  setSize(size) {
    this.#maxSize = readHolderLimit('AppEventPackageHolder.setSize', 'size', size, 0);
  }

  /** @type {(rows: number, size: number) => boolean} */
  #fits(rows, size) {
    if (this.#maxRows !== undefined) return rows <= this.#maxRows;
    // One is always taken, or an event above the size would block the queue.
    return rows === 1 || size <= (this.#maxSize ?? 0);
  }

  takeNext() {
    catchUp();
    const queue = watchers.get(this.#watcherName)?.queue;
    const data = [];
    let size = 0;
    while (queue?.oldest !== undefined) {
      if (!this.#fits(data.length + 1, size + queue.oldest.size)) break;
      size += queue.oldest.size;
      data.push(queue.take().line);
    }
    if (data.length === 0) return null;
    const appEventInfos = data.map(infoOf);
    return { packageId: this.#packageId++, row: data.length, size, data, appEventInfos };
  }
}

/** @param {unknown} given */
function addWatcher(given) {
  const options = readWatcherOptions(given);
  state.inbox ??= callUnder(NONE, () => addon.openAppEventInbox(catchUp));
  catchUp();
  const holder = new AppEventPackageHolder(options.name);
  const known = watchers.get(options.name);
  if (known !== undefined) known.configure(options, holder);
  else watchers.set(options.name, new Watcher(options, holder, addon.lastAppEventSequence()));
  return holder;
}

/** @param {unknown} given */
function removeWatcher(given) {
  const name = readWatcherName('removeWatcher', given);
  watchers.get(name)?.stop();
  watchers.delete(name);
}

module.exports = { AppEventPackageHolder, addWatcher, catchUp, removeWatcher };
