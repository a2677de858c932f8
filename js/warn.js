'use strict';

const { perThread } = require('./per-thread');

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
  return value === null || typeof value === 'number' ? String(value) : typeof value;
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

module.exports = { describe, warnOnce, warnOfArgument };
