'use strict';

/** @type {Map<string, number>} */
const UNIT_NS = new Map(
  Object.entries({ ns: 1, us: 1e3, µs: 1e3, ms: 1e6, s: 1e9, m: 60e9, min: 60e9, h: 3600e9 }),
);

/**
 * Only 0 goes without a unit: some would mean 250 as milliseconds, and some as seconds.
 *
 * @param {string} text Such as 250ms.
 * @returns {number | undefined} Whole nanoseconds.
 */
function parseDuration(text) {
  if (text === '0') return 0;
  const [, amount, unit] = /^(\d+\.?\d*|\.\d+) ?(\D+)$/.exec(text) ?? [];
  const ns = Math.round(Number(amount) * (UNIT_NS.get(unit) ?? NaN));
  return Number.isFinite(ns) ? ns : undefined;
}

module.exports = { parseDuration };
