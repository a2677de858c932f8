'use strict';

/** @type {[number, string][]} */
const UNITS = [
  [1e9, 's'],
  [1e6, 'ms'],
  [1e3, 'µs'],
  [1, 'ns'],
];

/** @type {Record<string, string>} */
const SHORT_ESCAPES = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** @param {number} ns */
const unitFor = (ns) => UNITS.find(([size]) => Math.abs(ns) >= size * 0.9995) ?? UNITS[3];

/** @param {number} ns Shown with three digits, such as 12.3 ms. */
function duration(ns) {
  if (ns >= 120e9) {
    const seconds = Math.round(ns / 1e9);
    const minutes = Math.floor(seconds / 60);
    if (minutes < 60) return `${minutes} min ${seconds % 60} s`;
    return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  }
  const [size, unit] = unitFor(ns);
  return `${size === 1 ? Math.round(ns) : (ns / size).toPrecision(3)} ${unit}`;
}

/**
 * @param {number} ns
 * @param {number} step The smallest difference that must show.
 * @param {number} [largest] Of the times that share a unit with this one.
 */
function instant(ns, step, largest = ns) {
  const [size, unit] = unitFor(largest);
  const decimals = Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9));
  return `${(ns / size).toFixed(decimals)} ${unit}`;
}

/** @param {number} unixMs In the reader's time zone. */
function clockTime(unixMs) {
  const local = new Date(unixMs - new Date(unixMs).getTimezoneOffset() * 60e3);
  return Number.isNaN(local.getTime()) ? '' : local.toISOString().slice(0, -1).replace('T', ' ');
}

/** @param {number} value */
const number = (value) => value.toLocaleString('en-US');

/**
 * @param {number} count
 * @param {string} noun
 * @param {string} [plural]
 */
const counted = (count, noun, plural = `${noun}s`) =>
  `${number(count)} ${count === 1 ? noun : plural}`;

/** @param {string} text Whatever in it is invisible, or reorders its neighbours, is spelt out. */
function visible(text) {
  return text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, (character) => {
    const hex = character.charCodeAt(0).toString(16);
    return (
      SHORT_ESCAPES[character] ?? (hex.length > 2 ? `\\u${hex}` : `\\x${hex.padStart(2, '0')}`)
    );
  });
}

module.exports = { clockTime, counted, duration, instant, number, visible };
