'use strict';

// Matches the notes that arrive on an IPC channel with the messages that follow them.

const { checkTracestate } = require('../../context/carrier');
const { getRoot } = require('../../context/current');

/** @typedef {import('../messages/note').Note} Note */

/** The `cmd` of a note. */
const NOTE = 'NODE_HITRACE';

/**
 * @param {any} note From another process, which can have another version of hitrace.
 * @returns {Note | undefined}
 */
function checkNote(note) {
  if (!Array.isArray(note) || typeof note[0] !== 'string') return undefined;
  const [traceparent, spanLow, spanHigh, isInherited, tracestate] = note;
  if (!Number.isInteger(spanLow) || !Number.isInteger(spanHigh)) return undefined;
  // What the sender inherited is an ordinary chain here, unless we inherited it too.
  const traceId = traceparent.slice(3, 35);
  const isOurs = isInherited && getRoot().isInherited && process.env.TRACEPARENT?.includes(traceId);
  return [traceparent, spanLow, spanHigh, Boolean(isOurs), checkTracestate(tracestate)];
}

/** A fourth argument that we add to those of a 'message' event that Node has put off. */
class Parked {
  /** @param {Note | undefined} note */
  constructor(note) {
    this.note = note;
  }
}

class Inbox {
  /** @type {Note | undefined} */
  #next;
  /**
   * A message with a handle is emitted once its socket or server is ready.
   *
   * @type {{ message: unknown, note: Note }[]}
   */
  #withHandles = [];
  #getParked;

  /** @param {() => unknown[][]} getParked The events that wait for a first listener. */
  constructor(getParked) {
    this.#getParked = getParked;
  }

  /**
   * @param {unknown} message
   * @param {unknown} handle
   */
  take(message, handle) {
    if (handle !== undefined) {
      const index = this.#withHandles.findIndex((entry) => Object.is(entry.message, message));
      return index < 0 ? undefined : this.#withHandles.splice(index, 1)[0].note;
    }
    const note = this.#next;
    this.#next = undefined;
    return note;
  }

  markParked() {
    const parked = this.#getParked();
    const marked = parked.findLastIndex((event) => event.length > 3);
    for (const event of parked.slice(marked + 1)) {
      event.push(new Parked(this.take(event[1], event[2])));
    }
  }

  /**
   * @param {any} message
   * @param {unknown} handle
   * @returns {boolean} Whether it was ours.
   */
  readInternal(message, handle) {
    this.markParked();
    if (message?.cmd === NOTE) {
      this.#next = checkNote(message.note);
      return true;
    }
    // A note is for the very next message, whatever that turns out to be.
    const note = this.take(undefined, undefined);
    if (note !== undefined && message?.cmd === 'NODE_HANDLE' && handle) {
      this.#withHandles.push({ message: message.msg, note });
    }
    return false;
  }
}

module.exports = { Inbox, NOTE, Parked };
