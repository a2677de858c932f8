'use strict';

// The --chain, --from and --to options.

const { Reader } = require('../reader/reader');
const { resolveChainId } = require('./chain-id');
const { UsageError } = require('./errors');

/** @type {Record<string, number>} */
const UNIT_NS = { ns: 1, us: 1e3, µs: 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9 };

/** @type {Record<string, import('./main').Option>} */
const filterOptions = {
  chain: { type: 'string', value: 'ID', help: 'Keep only this chain' },
  from: {
    type: 'string',
    value: 'TIME',
    help: 'Start this long into the recording (1.5s, 200ms), or at an ISO date and time',
  },
  to: { type: 'string', value: 'TIME', help: 'Stop at this time' },
};

/**
 * @param {string} text Such as 250ms. A bare number is seconds.
 * @returns {bigint | undefined} Nanoseconds.
 */
function parseDuration(text) {
  const [, amount, unit = 's'] = /^(\d+\.?\d*|\.\d+) ?(ns|us|µs|ms|s|m|h)?$/.exec(text) ?? [];
  const ns = Math.round(Number(amount) * UNIT_NS[unit]);
  return Number.isFinite(ns) ? BigInt(ns) : undefined;
}

/**
 * @param {string} option
 * @param {string | undefined} text
 * @returns {(startTime: bigint) => bigint | undefined} Gives Unix time in nanoseconds.
 */
function parseTime(option, text) {
  if (text === undefined) return () => undefined;
  const duration = parseDuration(text);
  if (duration !== undefined) return (startTime) => startTime + duration;

  const unixMs = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/.test(text) ? Date.parse(text) : NaN;
  if (Number.isNaN(unixMs)) {
    throw new UsageError(
      `${option} takes a time such as 1.5s, 200ms or 2030-01-31T14:05:00, not "${text}"`,
    );
  }
  return () => BigInt(unixMs) * 1_000_000n;
}

/**
 * @param {string[]} paths
 * @param {{ chain?: string, from?: string, to?: string }} values Of `filterOptions`.
 * @param {import('../reader/reader').ReaderOptions} [options]
 * @returns {Reader}
 */
function openFiltered(paths, values, options) {
  const times = [parseTime('--from', values.from), parseTime('--to', values.to)];
  const chain = values.chain === undefined ? undefined : resolveChainId(values.chain, paths);
  const reader = new Reader(paths, options);
  const [from, to] = times.map((time) => time(reader.overview().startTime));
  if (from !== undefined && to !== undefined && from > to) {
    reader.close();
    throw new UsageError(`--from ${values.from} is after --to ${values.to}`);
  }
  reader.filter({ chain, from, to });
  return reader;
}

module.exports = { filterOptions, openFiltered, parseDuration };
