'use strict';

// Reads the blocks that native/reader/view/columns.c writes, which describes their encoding.

const { printable } = require('../base/wording');

const ZERO = '?'.charCodeAt(0);
const MORE = 32;

const encoder = new TextEncoder();

/** @param {Element} block */
function takeText(block) {
  block.remove();
  return block.textContent ?? '';
}

/**
 * @param {Uint8Array} digits
 * @param {Float64Array | Int32Array | Uint8Array} values Filled in.
 * @param {number} carry 1 if each number is a step from the previous value, or else 0.
 */
function decode(digits, values, carry) {
  let [at, number, value] = [0, 0, 0];
  for (let i = 0; i < values.length; ) {
    let digit = digits[at++] - ZERO;
    const isNegative = (digit & 1) === 1;
    const isRepeat = digit === 1;
    let size = isRepeat ? 0 : (digit & (MORE - 1)) >> 1;
    for (let scale = isRepeat ? 1 : MORE / 2; digit >= MORE || scale === 1; scale *= MORE) {
      digit = digits[at++] - ZERO;
      size += (digit & (MORE - 1)) * scale;
    }
    if (!isRepeat) number = isNegative ? -size : size;
    const end = Math.min(values.length, i + (isRepeat ? size : 1));
    if (end === i) throw new Error('the file is damaged');
    while (i < end) values[i++] = value = value * carry + number;
  }
}

/**
 * Each column can be read once.
 *
 * @template {Float64Array | Int32Array | Uint8Array} T
 * @param {string} name
 * @param {new (count: number) => T} Values
 */
function column(name, Values) {
  const block = /** @type {HTMLElement} */ (document.getElementById(name));
  const values = new Values(Number(block.dataset.count));
  decode(encoder.encode(takeText(block)), values, Number('steps' in block.dataset));
  return values;
}

const integers = (/** @type {string} */ name) => column(name, Int32Array);
const numbers = (/** @type {string} */ name) => column(name, Float64Array);
const bytes = (/** @type {string} */ name) => column(name, Uint8Array);

/**
 * @param {number} from
 * @param {number} to Exclusive.
 */
function range(from, to) {
  const list = new Int32Array(to - from);
  for (let i = 0; i < list.length; i++) list[i] = from + i;
  return list;
}

/**
 * @param {ArrayLike<number>} list
 * @param {(item: number, index: number) => boolean} passes
 */
function keep(list, passes) {
  const kept = new Int32Array(list.length);
  let count = 0;
  for (let i = 0; i < list.length; i++) if (passes(list[i], i)) kept[count++] = list[i];
  return kept.subarray(0, count);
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

module.exports = { Texts, bytes, groupBy, integers, keep, numbers, range, readSummary };
