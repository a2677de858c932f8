'use strict';

// How recorded things are put into words.

/** @type {Record<string, string>} */
const SHORT_ESCAPES = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** @type {[number, string][]} */
const UNITS = [
  [1e9, 's'],
  [1e6, 'ms'],
  [1e3, 'µs'],
  [1, 'ns'],
];

/** @param {string} character */
function escapeOf(character) {
  const code = character.charCodeAt(0);
  const [mark, width] = code < 0x80 ? ['x', 2] : ['u', 4];
  return SHORT_ESCAPES[character] ?? `\\${mark}${code.toString(16).padStart(width, '0')}`;
}

/** Escapes whatever could break a line or reorder its neighbours. */
const printable = (/** @type {string} */ text) =>
  text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, escapeOf);

/** The same, but with its line breaks and tabs. */
const printableLines = (/** @type {string} */ text) =>
  text.replace(/[^\n\t]+/g, (line) => printable(line.replace(/\r$/, '')));

const grouped = (/** @type {number} */ count) => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

/**
 * @param {number} count
 * @param {string} noun
 * @param {string} [plural]
 * @returns {string} Such as "1,200 events".
 */
function counted(count, noun, plural = `${noun}s`) {
  return `${grouped(count)} ${count === 1 ? noun : plural}`;
}

/**
 * @param {number} ns
 * @returns {string} With three digits, such as "4.20 ms".
 */
function formatDuration(ns) {
  const rounded = Number(ns.toPrecision(3));
  if (rounded < 1000) return `${Math.round(ns)} ns`;
  /** @type {[number, string]} */
  const long = rounded < 7200e9 ? [60e9, 'min'] : [3600e9, 'h'];
  const [size, unit] = rounded < 600e9 ? unitFor(rounded) : long;
  const amount = rounded / size;
  return `${amount.toFixed(amount < 10 ? 2 : Number(amount < 100))} ${unit}`;
}

/** For a tick of an axis, such as "10 ms". */
const roundDuration = (/** @type {number} */ ns) => formatDuration(ns).replace(/\.0+ /, ' ');

/** @param {number} ns */
const unitFor = (ns) => UNITS.find(([size]) => Math.abs(ns) >= size * 0.9995) ?? UNITS[3];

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

/**
 * @param {number} part
 * @param {number} whole
 */
const share = (part, whole) => `${whole > 0 ? Math.round((100 * part) / whole) : 0}%`;

/**
 * @param {number} unixMs
 * @returns {{ date: string, clock: string, zone: string }} In the browser's time zone, such as
 *   "2030-01-31", "14:05:00.250" and "UTC+01:00".
 */
function localTime(unixMs) {
  const east = -new Date(unixMs).getTimezoneOffset();
  const local = new Date(unixMs + east * 60_000);
  if (Number.isNaN(local.getTime())) return { date: '', clock: '', zone: '' };
  const [date, clock] = local.toISOString().slice(0, -1).split('T');
  const offset = new Date(Math.abs(east) * 60_000).toISOString().slice(11, 16);
  return { date, clock, zone: east === 0 ? 'UTC' : `UTC${east > 0 ? '+' : '-'}${offset}` };
}

module.exports = {
  counted,
  formatDuration,
  grouped,
  instant,
  localTime,
  printable,
  printableLines,
  roundDuration,
  share,
};
