'use strict';

// Reads the blocks that native/reader/view/columns.c writes, which describes their encoding.

const { printable } = require('../base/wording');

const ZERO = '?'.charCodeAt(0);
const MORE = 32;
const STRETCH = 2048;
const MAX_DIGITS = 12;

const encoder = new TextEncoder();
const digits = new Uint8Array(STRETCH * MAX_DIGITS);
const decoded = new Float64Array(STRETCH);

/** @param {Element} block */
function takeText(block) {
  block.remove();
  return block.textContent ?? '';
}

/**
 * Fills `decoded` from `digits`.
 *
 * @param {number} size Of the digits.
 * @param {number} carry 1 if each number is a step from the previous value, or else 0.
 * @returns {number} How many values there were.
 */
function decode(size, carry) {
  let count = 0;
  for (let at = 0, number = 0, value = 0; at < size;) {
    const first = digits[at++] - ZERO;
    const isRepeat = first === 1;
    let magnitude = isRepeat ? 0 : (first & (MORE - 1)) >> 1;
    let scale = isRepeat ? 1 : MORE / 2;
    for (let digit = isRepeat ? MORE : first; digit >= MORE; scale *= MORE) {
      digit = digits[at++] - ZERO;
      magnitude += (digit & (MORE - 1)) * scale;
    }
    if (!isRepeat) number = first & 1 ? -magnitude : magnitude;
    const end = Math.min(STRETCH, count + (isRepeat ? magnitude : 1));
    while (count < end) decoded[count++] = value = value * carry + number;
  }
  return count;
}

/** Decodes a stretch when one of its values is first asked for. Each column can be made once. */
class Column {
  /** @type {Float64Array[]} */
  #known = [];
  #stretches;
  #carry;

  /** @param {string} name */
  constructor(name) {
    const block = /** @type {HTMLElement} */ (document.getElementById(name));
    this.count = Number(block.dataset.count);
    this.#carry = Number('steps' in block.dataset);
    this.#stretches = takeText(block).split(' ');
  }

  /** @param {number} stretch Its values are good until the next call. */
  #read(stretch) {
    const { written } = encoder.encodeInto(this.#stretches[stretch], digits);
    return decoded.subarray(0, decode(written, this.#carry));
  }

  /** @param {number} index */
  at(index) {
    const stretch = Math.floor(index / STRETCH);
    return (this.#known[stretch] ??= this.#read(stretch).slice())[index % STRETCH];
  }

  /**
   * @template {Float64Array | Int32Array | Uint8Array} T
   * @param {new (count: number) => T} Values
   */
  whole(Values) {
    const values = new Values(this.count);
    for (let at = 0; at < this.count; at += STRETCH) values.set(this.#read(at / STRETCH), at);
    return values;
  }
}

const integers = (/** @type {string} */ name) => new Column(name).whole(Int32Array);
const numbers = (/** @type {string} */ name) => new Column(name).whole(Float64Array);
const bytes = (/** @type {string} */ name) => new Column(name).whole(Uint8Array);

/**
 * @param {number} from
 * @param {number} to Exclusive.
 */
function range(from, to) {
  const list = new Int32Array(to - from);
  for (let i = 0; i < list.length; i++) list[i] = from + i;
  return list;
}

/** Shared by all calls of `keep`, since fresh memory costs more than filling it. */
let kept = new Int32Array();

/**
 * @param {Int32Array} list
 * @param {(item: number, index: number) => boolean} passes It must not call `keep`.
 */
function keep(list, passes) {
  if (kept.length < list.length) kept = new Int32Array(list.length);
  let count = 0;
  for (let i = 0; i < list.length; i++) if (passes(list[i], i)) kept[count++] = list[i];
  return kept.slice(0, count);
}

/**
 * @param {Int32Array} list
 * @param {Int32Array} keys A small number for each item.
 * @returns {Int32Array[]} The items of each key, in order.
 */
function groupBy(list, keys) {
  let count = 0;
  for (let i = 0; i < keys.length; i++) if (keys[i] >= count) count = keys[i] + 1;
  const ends = new Int32Array(count + 1);
  for (let i = 0; i < keys.length; i++) ends[keys[i] + 1]++;
  for (let key = 1; key < count; key++) ends[key] += ends[key - 1];
  const sorted = new Int32Array(list.length);
  for (let i = 0; i < keys.length; i++) sorted[ends[keys[i]]++] = list[i];
  return Array.from({ length: count }, (_, key) => sorted.subarray(ends[key - 1] ?? 0, ends[key]));
}

/** Everything else knows a recorded text by its number. 0 is the empty one. */
class Texts {
  /** @type {string[]} */
  raw = [''].concat(
    ...[...document.querySelectorAll('script.texts')].map((block) => JSON.parse(takeText(block))),
  );

  /** @param {number} text */
  shown(text) {
    return printable(this.raw[text]);
  }
}

/** @returns {import('./summary').Summary} */
function readSummary() {
  if (document.getElementById('end') === null) {
    throw new Error('the file is cut short. Copy it again, or make it again with hitrace view');
  }
  return JSON.parse(takeText(/** @type {Element} */ (document.getElementById('summary'))));
}

module.exports = { Column, Texts, bytes, groupBy, integers, keep, numbers, range, readSummary };
