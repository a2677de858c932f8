'use strict';

/** @type {[number, string][]} */
const UNITS = [
  [1e9, 's'],
  [1e6, 'ms'],
  [1e3, 'µs'],
  [1, 'ns'],
];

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

module.exports = { instant };
