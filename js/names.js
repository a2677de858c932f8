'use strict';

// Numbers the names that markers use, so that a marker passes no string.

const { addon } = require('./binding');
const { perThread } = require('./per-thread');

/** HITRACE__MAX_NAMES in native/core/names.h. */
const MAX_NAMES = 2048;
const MAX_NAME_LENGTH = 256;
/** A full table starts afresh after this many misses, in case other names are hot now. */
const MISSES_BEFORE_RESET = 64 * MAX_NAMES;

const table = perThread('names', () => ({
  /** @type {Map<string, number>} */
  numbers: new Map(),
  misses: 0,
}));
const { numbers } = table;

/** @param {string} name */
function addName(name) {
  if (numbers.size === MAX_NAMES) {
    if (++table.misses < MISSES_BEFORE_RESET) return 0;
    table.misses = 0;
    numbers.clear();
  }
  const number = numbers.size + 1;
  if (name.length > MAX_NAME_LENGTH || !addon.defineName(number, name)) return 0;
  // A property key is a flat copy, where `name` may be a slice that pins a huge string.
  numbers.set(Object.keys({ [name]: true })[0], number);
  return number;
}

/**
 * @param {string} name
 * @returns {number} 0 if the name has to be passed as text.
 */
function numberOfName(name) {
  return numbers.get(name) ?? addName(name);
}

module.exports = { numberOfName };
