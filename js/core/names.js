'use strict';

// Numbers the names that markers use, so that a marker passes no string.

const { addon } = require('./binding');
const { perThread } = require('../support/per-thread');
const { words, NAME } = require('./shared');

/** HITRACE__MAX_NAMES in native/core/record/names.h: for the latest name that found no room. */
const SPARE_NUMBER = 2048;
const MAX_NAME_LENGTH = 256;
/** A full table starts afresh after this many misses, in case other names are hot now. */
const MISSES_BEFORE_RESET = 128 * 1024;
/** After this many misses in a row, a full table is asked for only one name in as many. */
const MISSES_BEFORE_SKIPPING = 32;

const table = perThread('names', () => ({
  /** @type {Map<string, number>} */
  numbers: new Map(),
  misses: 0,
  missesInARow: 0,
  // A finish often follows its start.
  latestName: '',
  latestNumber: 0,
}));
const { numbers } = table;
const { defineName } = addon;

/**
 * A property key is a flat copy, where `name` may be a slice that pins a huge string.
 *
 * @param {string} name
 */
function flatCopy(name) {
  const holder = Object.create(null);
  holder[name] = true;
  return Object.keys(holder)[0];
}

/** @param {string} name */
function addName(name) {
  if (name.length > MAX_NAME_LENGTH) return 0;
  if (numbers.size + 1 === SPARE_NUMBER && ++table.misses === MISSES_BEFORE_RESET) {
    table.misses = 0;
    numbers.clear();
  }
  const number = numbers.size + 1;
  words[NAME] = number;
  defineName(name);
  // The core puts 0 there if it has no memory.
  if (words[NAME] === 0) return 0;
  if (number !== SPARE_NUMBER) numbers.set(flatCopy(name), number);
  return number;
}

/**
 * Hashing a string that was just built costs as much as passing it.
 *
 * @param {string} name
 */
function findName(name) {
  const misses = table.missesInARow;
  const isSkipped = misses > MISSES_BEFORE_SKIPPING && misses % MISSES_BEFORE_SKIPPING !== 0;
  const number = (isSkipped ? undefined : numbers.get(name)) ?? addName(name);
  table.missesInARow = number === SPARE_NUMBER ? misses + 1 : 0;
  table.latestName = name;
  table.latestNumber = number;
  return number;
}

/**
 * @param {string} name
 * @returns {number} 0 if the name has to be passed as text.
 */
function numberOfName(name) {
  return name === table.latestName ? table.latestNumber : findName(name);
}

/**
 * The same for the start of a slice, whose name is not worth comparing while all are new.
 *
 * @param {string} name
 */
function numberOfStart(name) {
  return table.missesInARow > MISSES_BEFORE_SKIPPING ? findName(name) : numberOfName(name);
}

/**
 * The same for an attribute's key, which leaves its slice's name as the latest.
 *
 * @param {string} key
 */
function numberOfKey(key) {
  return numbers.get(key) ?? (numbers.size + 1 < SPARE_NUMBER ? addName(key) : 0);
}

module.exports = { numberOfKey, numberOfName, numberOfStart };
