'use strict';

// A note takes a chain to another thread or process. It travels beside a
// message, never in it.

const { NONE, readContext } = require('../../context/context');
const { callUnder, capture } = require('../../context/current');
const { words, OPERAND } = require('../../core/shared');
const slices = require('../../context/slices');
const { isFromPool } = require('./pools');

const { SliceKind, close, joinTraceparent, openChild, openIn, traceparentOf } = slices;

/** @typedef {import('../../context/context').Context} Context */
/** @typedef {import('../../context/slices').Slice} Slice */

/**
 * A traceparent has no room for the sender's flags, which are in `spanLow`.
 *
 * @typedef {[traceparent: string, spanLow: number, spanHigh: number, isInherited: boolean,
 *   tracestate?: string | null]} Note
 */

const FLAGS = 0xfff;
const DONOT_CREATE_SPAN = 2;
const INHERITED = 0x10000;
const SPAN_LOW = OPERAND + 2;
const SPAN_HIGH = OPERAND + 3;
const TRACE_BITS = OPERAND + 6;

/**
 * Opens the slice of something sent, if the current chain follows such things.
 *
 * @param {string} name
 */
function openSend(name) {
  return capture().includesAsync ? openChild(name, SliceKind.PRODUCER) : undefined;
}

/** @type {WeakMap<object, Slice>} The slices of children and workers, by what sends to them. */
const lifeSlices = new WeakMap();

/**
 * As openSend, for a message. A pool's worker serves many requests, so at the pool's first message
 * it stops being part of the one that started it.
 *
 * @param {string} name
 * @param {object} sender A port, a child process, or `process`.
 * @param {unknown} message
 */
function openMessage(name, sender, message) {
  if (!isFromPool(message)) return openSend(name);
  const life = lifeSlices.get(sender);
  if (life !== undefined) close(life, false);
  return undefined;
}

/**
 * @param {Slice} slice From openSend.
 * @returns {Note}
 */
function noteOf(slice) {
  const { spanLow, spanHigh, isInherited, tracestate } = slice.context;
  return [/** @type {string} */ (traceparentOf(slice)), spanLow, spanHigh, isInherited, tracestate];
}

/**
 * @param {Note | undefined} note
 * @returns {Context} A child of the sender's span, with the sender's flags.
 */
function join(note) {
  if (note === undefined || joinTraceparent(note[0]) === NONE) return NONE;
  const [, spanLow, spanHigh, isInherited, tracestate] = note;
  if ((spanLow & DONOT_CREATE_SPAN) === 0) {
    words[SPAN_LOW] = (words[SPAN_LOW] & ~FLAGS) | (spanLow & FLAGS);
  } else {
    words[SPAN_LOW] = spanLow;
    words[SPAN_HIGH] = spanHigh;
  }
  if (isInherited) words[TRACE_BITS] |= INHERITED;
  return readContext(words, OPERAND, undefined, tracestate ?? undefined);
}

/**
 * Opens the slice of something received, if it came from a chain.
 *
 * @param {Note | undefined} note
 * @param {string} name
 */
function openReceive(note, name) {
  const span = join(note);
  if (span === NONE) return undefined;
  if ((span.flags & DONOT_CREATE_SPAN) === 0) return openIn(span, name, SliceKind.CONSUMER);
  return callUnder(span, () => openChild(name, SliceKind.CONSUMER));
}

/**
 * Calls a message's listeners in `slice`, or outside any chain.
 *
 * @param {Slice | undefined} slice
 * @param {(...args: any[]) => unknown} dispatch
 * @param {unknown} self
 * @param {unknown[]} args
 * @param {boolean} [staysOpen]
 */
function deliver(slice, dispatch, self, args, staysOpen) {
  let hasFailed = true;
  try {
    const result = callUnder(slice?.context ?? NONE, dispatch, self, args);
    hasFailed = false;
    return result;
  } finally {
    if (slice !== undefined && !staysOpen) close(slice, hasFailed);
  }
}

module.exports = { deliver, join, lifeSlices, noteOf, openMessage, openReceive, openSend };
