'use strict';

// The events that wait for one watcher's holder, oldest first.

/** @typedef {import('../../context/context').Context} Context */
/** @typedef {{ line: string, size: number, context: Context }} Queued */
/** @typedef {{ event: Queued, next?: Link }} Link */

const MAX_SIZE = 16 * 1024 * 1024;

class Queue {
  /** @type {Link | undefined} */
  #first;
  /** @type {Link | undefined} */
  #last;
  #size = 0;

  get oldest() {
    return this.#first?.event;
  }

  /**
   * @param {Queued} event
   * @returns {boolean} False if older events were dropped to make room.
   */
  add(event) {
    const link = { event };
    if (this.#last === undefined) this.#first = link;
    else this.#last.next = link;
    this.#last = link;
    this.#size += event.size;
    const fits = this.#size <= MAX_SIZE;
    while (this.#size > MAX_SIZE) this.take();
    return fits;
  }

  /** The queue must not be empty. */
  take() {
    const { event, next } = /** @type {Link} */ (this.#first);
    this.#first = next;
    if (next === undefined) this.#last = undefined;
    this.#size -= event.size;
    return event;
  }

  /** @param {number} count The most to give, oldest first. They stay queued. */
  peek(count) {
    const events = [];
    for (let link = this.#first; link !== undefined && events.length < count; link = link.next) {
      events.push(link.event);
    }
    return events;
  }
}

module.exports = { Queue };
