'use strict';

const { perThread } = require('./per-thread');

const MAX_SHOWN_LENGTH = 64;

/** @type {Set<string>} */
const warned = perThread('warned', () => new Set());

/**
 * Writes one line to stderr, the first time for each `kind`. It bypasses
 * process.emitWarning, whose listeners are the app's.
 *
 * @param {string} kind
 * @param {string} message
 */
function warnOnce(kind, message) {
  if (warned.has(kind)) return;
  warned.add(kind);
  try {
    require('node:fs').writeSync(2, `hitrace: ${message.replace(/\p{Cc}/gu, '?')}\n`);
  } catch {
    // There is nowhere else to say it.
  }
}

/**
 * Describes a value without running any of its code.
 *
 * @param {unknown} value
 */
function describe(value) {
  if (value === null || typeof value === 'number') return String(value);
  const isArray = !require('node:util').types.isProxy(value) && Array.isArray(value);
  return isArray ? 'array' : typeof value;
}

/**
 * As describe, for a set-up call, whose error may show a string.
 *
 * @param {unknown} value
 */
function show(value) {
  if (typeof value !== 'string') return describe(value);
  const isLong = value.length > MAX_SHOWN_LENGTH;
  return JSON.stringify(isLong ? `${value.slice(0, MAX_SHOWN_LENGTH)}…` : value);
}

/**
 * @param {string} call
 * @param {string} argument
 * @param {string} expected
 * @param {unknown} value
 * @returns {false} So that a check can end with it.
 */
function warnOfArgument(call, argument, expected, value) {
  const kind = `${call} ${argument}`;
  if (!warned.has(kind)) {
    warnOnce(kind, `${call}: "${argument}" must be ${expected}, got ${describe(value)}`);
  }
  return false;
}

/**
 * For a callback that tracing calls, whose failure must not end the program.
 *
 * @param {string} who
 * @param {unknown} error
 */
function warnOfThrow(who, error) {
  let text = describe(error);
  try {
    [text] = require('node:util').inspect(error).split('\n', 1);
  } catch {
    // Its own way of being inspected threw.
  }
  warnOnce(`${who} threw`, `${who} threw: ${text}`);
}

module.exports = { show, warnOnce, warnOfArgument, warnOfThrow };
