'use strict';

// One watcher: its counters and the calls to its callbacks.

const { NONE } = require('../../context/context');
const { callUnder } = require('../../context/current');
const { warnOnce, warnOfThrow } = require('../../support/warn');
const { Queue } = require('./queue');

/** @typedef {import('./watcher-options').WatcherOptions} WatcherOptions */
/** @typedef {import('../../types/app-event').AppEventInfo} AppEventInfo */
/** @typedef {import('../../context/context').Context} Context */
/** @typedef {import('./queue').Queued} Queued */

const MAX_REPLAYED = 100;
const TICK_MS = 30_000;

/**
 * @param {string} line
 * @returns {AppEventInfo}
 */
function infoOf(line) {
  const stored = JSON.parse(line);
  // Only the fixed members end in an underscore.
  const params = Object.fromEntries(Object.entries(stored).filter(([key]) => !key.endsWith('_')));
  const info = { domain: stored.domain_, name: stored.name_, eventType: stored.type_, params };
  return stored.traceid_ === undefined ? info : { ...info, traceId: stored.traceid_ };
}

class Watcher {
  queue = new Queue();
  /** Grows when the queue is cleared, which also cancels the calls that are due. */
  #generation = 0;
  #counts = { row: 0, size: 0, timeOut: 0 };
  /** @type {NodeJS.Timeout | undefined} */
  #timer;

  /**
   * @param {WatcherOptions} options
   * @param {import('../../types/app-event').AppEventPackageHolder} holder
   * @param {number} since The sequence number of the last event that came too early.
   */
  constructor(options, holder, since) {
    this.options = options;
    this.holder = holder;
    this.since = since;
    this.configure(options, holder);
  }

  /**
   * @param {WatcherOptions} options
   * @param {import('../../types/app-event').AppEventPackageHolder} holder
   */
  configure(options, holder) {
    this.options = options;
    this.holder = holder;
    this.#resetCounts();
    clearInterval(this.#timer);
    if (options.condition.timeOut > 0 && options.onReceive === undefined) {
      this.#timer = callUnder(NONE, () => setInterval(() => this.#tick(), TICK_MS).unref());
    }
    for (const event of this.queue.peek(MAX_REPLAYED)) {
      if (options.onReceive === undefined) this.#count(event);
      else this.#receive(this.queue.take());
    }
  }

  /** @type {(stored: { domain_: string, name_: string, type_: number }) => boolean} */
  wants(stored) {
    const { filters } = this.options;
    /** @type {<T>(list: T[], item: T) => boolean} */
    const allows = (list, item) => list.length === 0 || list.includes(item);
    return (
      filters.length === 0 ||
      filters.some(
        ({ domain, eventTypes, names }) =>
          domain === stored.domain_ &&
          allows(eventTypes, stored.type_) &&
          allows(names, stored.name_),
      )
    );
  }

  /** @param {Queued} event */
  accept(event) {
    if (this.options.onReceive !== undefined) return this.#receive(event);
    this.#enqueue(event);
    this.#count(event);
  }

  clear() {
    this.queue = new Queue();
    this.#generation++;
    this.#resetCounts();
  }

  stop() {
    this.clear();
    clearInterval(this.#timer);
  }

  #resetCounts() {
    this.#counts = { row: 0, size: 0, timeOut: 0 };
  }

  /** @param {Queued} event */
  #enqueue(event) {
    if (this.queue.add(event)) return;
    const message = `${this.#title} is losing its oldest events, since its queue holds 16 MiB`;
    warnOnce(message, message);
  }

  /** @param {Queued} event */
  #receive(event) {
    const { onReceive } = this.options;
    const info = infoOf(event.line);
    this.#callSoon(
      event.context,
      () => onReceive?.(info.domain, [{ name: info.name, appEventInfos: [info] }]),
      () => this.#enqueue(event),
    );
  }

  /** @param {Queued} event */
  #count(event) {
    this.#counts.row++;
    this.#counts.size += event.size;
    if (this.#hasReached('row') || this.#hasReached('size')) this.#trigger(event.context);
  }

  #tick() {
    this.#counts.timeOut++;
    if (this.#counts.row > 0 && this.#hasReached('timeOut')) this.#trigger(NONE);
  }

  /** @param {'row' | 'size' | 'timeOut'} key */
  #hasReached(key) {
    const limit = this.options.condition[key];
    return limit > 0 && this.#counts[key] >= limit;
  }

  /** @param {Context} context */
  #trigger(context) {
    const { onTrigger } = this.options;
    const { row, size } = this.#counts;
    this.#resetCounts();
    this.#callSoon(context, () => onTrigger?.(row, size, this.holder));
  }

  /**
   * @param {Context} context
   * @param {() => unknown} callback
   * @param {() => void} [onThrow]
   */
  #callSoon(context, callback, onThrow) {
    const generation = this.#generation;
    Promise.resolve().then(async () => {
      if (generation !== this.#generation) return;
      try {
        await callUnder(context, callback);
      } catch (error) {
        warnOfThrow(this.#title, error);
        if (generation === this.#generation) onThrow?.();
      }
    });
  }

  get #title() {
    return `hiAppEvent: the watcher "${this.options.name}"`;
  }
}

module.exports = { Watcher, infoOf };
