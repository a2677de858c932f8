'use strict';

// Async slices with a span and a task id of their own: the stuff of `run`, `trace`
// and the integrations. Opening one does not change the current context.

const { addon } = require('../core/binding');
const { NONE, readContext } = require('./context');
const { capture } = require('./current');
const { Action, requestNamed, requestWithFields } = require('../core/requests');
const { words, number, gate, OPERAND } = require('../core/shared');

/** @typedef {import('./context').Context} Context */
/** @typedef {import('../core/requests').Fields} Fields */
/** @typedef {{ name: string, context: Context, taskId: number }} Slice */

const SliceKind = Object.freeze({ INTERNAL: 0, SERVER: 1, CLIENT: 2, PRODUCER: 3, CONSUMER: 4 });

/**
 * @param {number} code
 * @param {string} name
 * @param {Fields} [fields]
 */
function send(code, name, fields) {
  if (fields === undefined || gate[0] === 0) requestNamed(code, name);
  else requestWithFields(code, name, fields);
}

/**
 * @param {number} code
 * @param {Context} relative
 * @param {string} name
 * @param {Fields} [fields]
 * @returns {Slice}
 */
function open(code, relative, name, fields) {
  send(code, name, fields);
  const context = readContext(words, OPERAND, relative);
  const slice = { name, context, taskId: number[0] };
  if (context !== NONE) context.slice = slice;
  return slice;
}

/**
 * Opens a slice in a child of the current span. Outside a chain its context is NONE.
 *
 * @param {string} name
 * @param {number} kind
 * @param {Fields} [fields]
 */
function openChild(name, kind, fields) {
  return open(Action.OPEN_CHILD | (kind << 16), capture(), name, fields);
}

/**
 * As openChild, but outside a chain it starts one with `flags`.
 *
 * @param {string} name
 * @param {number} flags
 */
function openRun(name, flags) {
  return open(Action.OPEN_RUN | (flags << 8), capture(), name);
}

/**
 * Opens the slice of a span from joinTraceparent, or of a new chain if that is NONE.
 *
 * @param {Context} span
 * @param {string} name
 * @param {number} kind
 * @param {Fields} [fields]
 */
function openIn(span, name, kind, fields) {
  span.store(OPERAND);
  return open(Action.OPEN_IN | (kind << 16), span, name, fields);
}

/**
 * @param {Slice} slice
 * @param {boolean} hasFailed
 * @param {Fields} [fields]
 */
function close(slice, hasFailed, fields) {
  if (gate[0] === 0) return;
  slice.context.store(OPERAND);
  number[0] = slice.taskId;
  send(hasFailed ? Action.CLOSE | (1 << 8) : Action.CLOSE, slice.name, fields);
}

/**
 * @param {Slice} slice
 * @returns {string | undefined} The W3C value that makes a receiver this slice's child.
 */
function traceparentOf(slice) {
  if (slice.context === NONE) return undefined;
  slice.context.store(OPERAND);
  number[0] = slice.taskId;
  return addon.writeTraceparent();
}

/**
 * @param {string} traceparent
 * @param {string} [tracestate] Already checked.
 * @returns {Context} A new child span of the sender's, or NONE if the value is malformed.
 */
function joinTraceparent(traceparent, tracestate) {
  addon.joinTraceparent(traceparent);
  return readContext(words, OPERAND, undefined, tracestate);
}

module.exports = { SliceKind, openChild, openRun, openIn, close, traceparentOf, joinTraceparent };
