'use strict';

// The slices that programs hold: hiTraceMeter.startSlice, activeSlice and requestSlice.

const { fail } = require('../context/outcome');
const { addEvent, annotate, close, isRecorded, setField } = require('../context/slices');
const { Field } = require('../support/fields');
const { warnOfArgument } = require('../support/warn');

/** @typedef {import('../context/slices').Slice} Slice */
/** @typedef {import('../support/fields').Fields} Fields */
/** @typedef {import('../types/meter').Slice} PublicSlice */

/** Node 20 before 20.5 has no such symbol, and later ones register it under this name. */
const DISPOSE = Symbol.dispose ?? Symbol.for('nodejs.dispose');

/** @type {(call: string, argument: string, value: unknown) => boolean} */
const isName = (call, argument, value) =>
  (typeof value === 'string' && value !== '') ||
  warnOfArgument(call, argument, 'a string that is not empty', value);

/**
 * An undefined or null value is ordinary, and is left out in silence.
 *
 * @param {string} call
 * @param {unknown} value
 * @returns {value is string | number | bigint | boolean}
 */
function isValue(call, value) {
  const type = typeof value;
  if (type === 'string' || type === 'number' || type === 'boolean' || type === 'bigint') {
    return true;
  }
  if (value === undefined || value === null) return false;
  return warnOfArgument(call, 'value', 'a string, number, bigint or boolean', value);
}

/**
 * @param {string} call
 * @param {any} attributes
 * @returns {Fields} Those that could be read.
 */
function readAttributes(call, attributes) {
  /** @type {Fields} */
  const fields = [];
  if (attributes === undefined || attributes === null) return fields;
  let keys;
  try {
    if (typeof attributes === 'object') keys = Object.keys(attributes);
  } catch {
    // A proxy threw.
  }
  if (keys === undefined) warnOfArgument(call, 'attributes', 'an object', attributes);
  for (const key of keys ?? []) {
    try {
      const value = attributes[key];
      if (isValue(call, value) && isName(call, 'key', key)) fields.push(key, value);
    } catch {
      warnOfArgument(call, 'attributes', 'an object that can be read', attributes);
    }
  }
  return fields;
}

class HeldSlice {
  #slice;
  #canEnd;

  /**
   * @param {Slice} slice
   * @param {boolean} canEnd False if `run`, `trace` or an integration will end it.
   */
  constructor(slice, canEnd) {
    this.#slice = slice;
    this.#canEnd = canEnd;
  }

  /**
   * @param {string} key
   * @param {unknown} value
   */
  setAttribute(key, value) {
    const call = 'slice.setAttribute';
    if (isName(call, 'key', key) && isValue(call, value)) setField(this.#slice, key, value);
    return this;
  }

  /** @param {unknown} attributes */
  setAttributes(attributes) {
    const slice = this.#slice;
    if (isRecorded(slice)) annotate(slice, readAttributes('slice.setAttributes', attributes));
    return this;
  }

  /** @param {string} name */
  setName(name) {
    if (isName('slice.setName', 'name', name)) setField(this.#slice, Field.OWN_NAME, name);
    return this;
  }

  /**
   * @param {string} name
   * @param {unknown} [attributes]
   */
  addEvent(name, attributes) {
    if (isName('slice.addEvent', 'name', name) && isRecorded(this.#slice)) {
      addEvent(this.#slice, name, readAttributes('slice.addEvent', attributes));
    }
    return this;
  }

  /** @param {unknown} [error] */
  fail(error) {
    fail(this.#slice, error ?? '');
    return this;
  }

  end() {
    if (this.#canEnd) close(this.#slice, false);
  }

  [DISPOSE]() {
    this.end();
  }
}

/** @this {unknown} */
function doNothing() {
  return this;
}

/** @type {PublicSlice} Stands in when nothing is recorded, or there is no slice. */
const INERT_SLICE = /** @type {any} */ (
  Object.freeze({
    setAttribute: doNothing,
    setAttributes: doNothing,
    setName: doNothing,
    addEvent: doNothing,
    fail: doNothing,
    end() {},
    [DISPOSE]() {},
  })
);

/** @type {(slice: Slice) => PublicSlice} For one that the caller must end. */
const holdOwn = (slice) => /** @type {any} */ (new HeldSlice(slice, true));

/** @type {(slice: Slice | undefined) => PublicSlice} For one that something else ends. */
const hold = (slice) =>
  slice === undefined
    ? INERT_SLICE
    : /** @type {any} */ (slice.handle ??= new HeldSlice(slice, false));

module.exports = { INERT_SLICE, hold, holdOwn, readAttributes };
