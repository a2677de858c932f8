'use strict';

// Lays out a request's fields in memory that the core reads, as the file has them
// (native/common/format.h). That costs a fraction of passing each string through Node-API.

/** The tags of native/common/format.h and annotation.h, apart from those of attributes. */
const Field = Object.freeze({
  CATEGORY: 1,
  ARGS: 2,
  TEXT: 3,
  ERROR: 4,
  RENAME: 5,
  CANCELLED: 9,
  ERROR_TYPE: 13,
  OWN_NAME: 14,
  OK: 15,
  SCOPE: 16,
  SCOPE_VERSION: 17,
  GIVEN_TIME: 18,
  PARENT_TASK: 19,
  LINKED: 20,
  DROPPED: 21,
  FOREIGN_ID: 22,
});
/** Those of attributes, and of a null in an array. */
const Tag = Object.freeze({ NULL: 0, STRING: 6, INTEGER: 7, DOUBLE: 10, BOOL: 11, ARRAY: 12 });
const { NULL, STRING, INTEGER, DOUBLE, BOOL, ARRAY } = Tag;

/** @typedef {string | number | bigint | boolean | null | undefined} Scalar */
/**
 * Pairs of a Field or an attribute's name, and its value. A pair whose value is undefined or null
 * is left out. Reading them must run none of the app's code, which could make a request itself.
 *
 * @typedef {(Scalar | Scalar[])[]} Fields
 */

const HEAD_SIZE = 4;
const MAX_KEY_SIZE = 255;
/** A character more than the core keeps, so that it sees when it has to cut. */
const VALUE_ROOM = 1024 + 4;
const TEXT_ROOM = 8192 + 4;
/** After this many bytes or fields, the next and a count of the rest still fit one record. */
const FULL_SIZE = 5400;
const FULL_COUNT = 132;
/** Up to here, a loop beats the call into Node. */
const SHORT_TEXT = 64;

/** The count of bytes in use, and then those. requests.cc knows its size. */
const memory = new ArrayBuffer(16384);
const bytes = Buffer.from(memory);
const view = new DataView(memory);

/**
 * @param {string} text
 * @param {number} at
 * @param {number} room
 * @returns {number} The size written.
 */
function putText(text, at, room) {
  const { length } = text;
  if (length > SHORT_TEXT) return bytes.write(text, at, room);
  let seen = 0;
  for (let index = 0; index < length; index++) {
    const code = text.charCodeAt(index);
    seen |= code;
    bytes[at + index] = code;
  }
  return seen < 0x80 ? length : bytes.write(text, at, room);
}

/**
 * @param {number} at Where the field starts.
 * @param {number} tag
 * @param {number} keySize
 * @param {number} valueSize
 * @returns {number} Where it ends.
 */
function putHead(at, tag, keySize, valueSize) {
  view.setInt32(at, tag | (keySize << 8) | (valueSize << 16), true);
  return at + HEAD_SIZE + keySize + valueSize;
}

/**
 * @param {number} at Where the field starts. Its key is in place.
 * @param {number} tag A Field, or 0 to go by the value's type.
 * @param {number} keySize
 * @param {Scalar | Scalar[]} value
 * @returns {number} Where it ends.
 */
function putValue(at, tag, keySize, value) {
  const to = at + HEAD_SIZE + keySize;
  if (typeof value === 'string') {
    const size = putText(value, to, tag === Field.TEXT ? TEXT_ROOM : VALUE_ROOM);
    return putHead(at, tag || STRING, keySize, size);
  }
  if (typeof value === 'number') {
    if (!Number.isSafeInteger(value)) {
      view.setFloat64(to, value, true);
      return putHead(at, tag || DOUBLE, keySize, 8);
    }
    view.setInt32(to, value | 0, true);
    view.setInt32(to + 4, Math.floor(value / 2 ** 32), true);
    return putHead(at, tag || INTEGER, keySize, 8);
  }
  if (typeof value === 'boolean') {
    bytes[to] = value ? 1 : 0;
    return putHead(at, tag || BOOL, keySize, 1);
  }
  return putRareValue(at, tag, keySize, value);
}

/**
 * @param {number} at
 * @param {number} tag
 * @param {number} keySize
 * @param {bigint | null | undefined | Scalar[]} value
 * @returns {number}
 */
function putRareValue(at, tag, keySize, value) {
  const to = at + HEAD_SIZE + keySize;
  if (typeof value === 'bigint') {
    if (BigInt.asIntN(64, value) !== value) return putValue(at, tag, keySize, String(value));
    view.setBigInt64(to, value, true);
    return putHead(at, tag || INTEGER, keySize, 8);
  }
  if (!Array.isArray(value)) return putHead(at, NULL, keySize, 0);
  let end = to;
  for (let index = 0; index < value.length && end - to < VALUE_ROOM; index++) {
    end = putValue(end, 0, 0, value[index]);
  }
  return putHead(at, ARRAY, keySize, Math.min(end - to, VALUE_ROOM));
}

/**
 * @param {number} at
 * @param {unknown} key
 * @param {Scalar | Scalar[]} value
 */
function putField(at, key, value) {
  return typeof key === 'string'
    ? putValue(at, 0, putText(key, at + HEAD_SIZE, MAX_KEY_SIZE), value)
    : putValue(at, /** @type {number} */ (key), 0, value);
}

/** @param {number} end */
const setEnd = (end) => view.setUint32(0, end - HEAD_SIZE, true);

const clearFields = () => setEnd(HEAD_SIZE);

/**
 * Lays out as many fields as one record holds.
 *
 * @param {Fields} fields
 * @param {number} from An index.
 * @returns {number} The index of the first that is left, or the length.
 */
function putFields(fields, from) {
  const last = Math.min(fields.length, from + 2 * FULL_COUNT);
  let end = HEAD_SIZE;
  let index = from;
  for (; index < last && end < FULL_SIZE; index += 2) {
    const value = fields[index + 1];
    const key = fields[index];
    const isEmpty =
      value === undefined || value === null || (value === '' && typeof key !== 'string');
    if (!isEmpty) end = putField(end, key, value);
  }
  setEnd(end);
  return index;
}

/**
 * Lays out one field alone.
 *
 * @param {string | number} key
 * @param {Scalar | Scalar[]} value
 */
const putOneField = (key, value) => setEnd(putField(HEAD_SIZE, key, value));

/**
 * Adds one to those that are laid out.
 *
 * @param {number} tag
 * @param {number} value
 */
const addField = (tag, value) => setEnd(putField(HEAD_SIZE + view.getUint32(0, true), tag, value));

module.exports = { Field, Tag, addField, clearFields, memory, putFields, putOneField };
