'use strict';

// What a thrown value says about itself. Any of its properties can be a getter that throws.

const { withoutLiterals } = require('./concealed');

const MAX_CAUSES = 16;
/** Those of Node, axios and undici. */
const ABORT_CODES = new Set(['ABORT_ERR', 'ERR_CANCELED', 'UND_ERR_ABORTED']);

/** @typedef {{ type?: string, text?: string, stack?: string }} Failure */

/**
 * @param {any} value
 * @param {string} key
 */
function read(value, key) {
  try {
    return value?.[key];
  } catch {
    return undefined;
  }
}

/**
 * @param {unknown} value
 * @param {string} key
 */
function readText(value, key) {
  const text = read(value, key);
  return typeof text === 'string' ? text : undefined;
}

/** @param {unknown} error */
function lineOf(error) {
  if (Object(error) !== error) return String(error);
  const name = readText(error, 'name');
  const message = readText(error, 'message');
  return name === undefined || message === undefined ? message : `${name}: ${message}`;
}

/** @param {unknown} error Followed by its causes, each once. */
function stackOf(error) {
  const seen = new Set([error]);
  const parts = [readText(error, 'stack')];
  let cause = read(error, 'cause');
  while (cause !== undefined && cause !== null && !seen.has(cause) && seen.size <= MAX_CAUSES) {
    seen.add(cause);
    const text = readText(cause, 'stack') ?? lineOf(cause);
    if (text !== undefined) parts.push(`Caused by: ${text}`);
    cause = read(cause, 'cause');
  }
  return parts.filter((part) => part !== undefined).join('\n');
}

/**
 * @param {unknown} error
 * @returns {Failure} Such as "TypeError", "TypeError: boom", and the stack with its causes.
 */
function describeFailure(error) {
  const text = lineOf(error);
  return {
    type: readText(error, 'name'),
    text: text && withoutLiterals(text),
    stack: withoutLiterals(stackOf(error)) || undefined,
  };
}

/**
 * Whether the program gave the work up. An abort that a timeout caused is a failure.
 *
 * @param {unknown} error
 */
function isCancellation(error) {
  const isAbort = read(error, 'name') === 'AbortError' || ABORT_CODES.has(read(error, 'code'));
  if (!isAbort || read(error, 'name') === 'TimeoutError') return false;
  // axios keeps the signal in place of a cause.
  const reason = read(error, 'cause') ?? read(read(read(error, 'config'), 'signal'), 'reason');
  return read(reason, 'name') !== 'TimeoutError';
}

module.exports = { describeFailure, isCancellation };
