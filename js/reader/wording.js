'use strict';

// How recorded things are put into words. The web view bundles this file, so it requires nothing.

/** @type {Record<string, string>} */
const SHORT_ESCAPES = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** @type {[string, number, number][]} A unit, its size, and where the next takes over. */
const UNITS = [
  ['µs', 1e3, 1e6],
  ['ms', 1e6, 1e9],
  ['s', 1e9, 600e9],
  ['min', 60e9, 7200e9],
];

/**
 * Escapes whatever could break a line, steer a terminal or reorder its neighbours.
 *
 * @param {string} text
 */
function printable(text) {
  return text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0);
    const [mark, width] = code < 0x80 ? ['x', 2] : ['u', 4];
    return SHORT_ESCAPES[character] ?? `\\${mark}${code.toString(16).padStart(width, '0')}`;
  });
}

const grouped = (/** @type {number} */ count) => count.toLocaleString('en-US');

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
  const [unit, size] = UNITS.find(([, , limit]) => rounded < limit) ?? ['h', 3600e9];
  const amount = rounded / size;
  return `${amount.toFixed(amount < 10 ? 2 : Number(amount < 100))} ${unit}`;
}

/**
 * @param {number} unixMs
 * @returns {string} Such as "2030-01-31 14:05:00.250", in local time.
 */
function formatTime(unixMs) {
  const local = new Date(unixMs - new Date(unixMs).getTimezoneOffset() * 60_000);
  return Number.isNaN(local.getTime()) ? '' : local.toISOString().slice(0, -1).replace('T', ' ');
}

/**
 * A request with no route is named for its method, and an outgoing one for its host too. That
 * groups them well, but does not say which one this is.
 *
 * @param {string} name A slice's.
 * @param {string} [path] Its `url.path`.
 */
function titleOf(name, path) {
  if (name === '') return '(no name)';
  if (!path || !/^[A-Z_-]+( [^ /*]+)?$/.test(name)) return name;
  return name.includes(' ') && path[0] === '/' ? name + path : `${name} ${path}`;
}

/**
 * @param {{ dropped: number, overwritten: number, error?: string }} file
 * @returns {string[]} What its recorder could not keep, each to follow the process's name.
 */
function lossesOf({ dropped, overwritten, error }) {
  return [
    error ? `stopped recording early: ${error}` : '',
    dropped > 0 ? `dropped ${counted(dropped, 'event')} for lack of room` : '',
    overwritten > 0 ? `overwrote its oldest ${counted(overwritten, 'event')}` : '',
  ].filter(Boolean);
}

module.exports = { counted, formatDuration, formatTime, grouped, lossesOf, printable, titleOf };
