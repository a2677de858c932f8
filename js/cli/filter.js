'use strict';

// The --chain, --from and --to options.

const { Reader } = require('../reader/reader');
const { resolveChainId } = require('./chain-id');
const { parseDuration } = require('./duration');
const { CommandError, UsageError } = require('./errors');
const { say } = require('./messages');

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
 * @param {string} option
 * @param {string | undefined} text
 * @returns {(startTime: bigint) => bigint | undefined} Gives Unix time in nanoseconds.
 */
function parseTime(option, text) {
  if (text === undefined) return () => undefined;
  const duration = parseDuration(text);
  if (duration !== undefined) return (startTime) => startTime + BigInt(duration);

  const unixMs = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/.test(text) ? Date.parse(text) : NaN;
  if (Number.isNaN(unixMs)) {
    throw new UsageError(
      `${option} takes a time such as 1.5s, 200ms or 2030-01-31T14:05:00, not "${text}"`,
    );
  }
  return () => BigInt(unixMs) * 1_000_000n;
}

/** Some recordings, and the part of them that the options choose. */
class Selection {
  #times;
  #chain;

  /**
   * @param {string[]} paths
   * @param {Record<string, string | undefined>} values Has those of `filterOptions`.
   */
  constructor(paths, values) {
    this.paths = paths;
    this.values = values;
    this.#times = [parseTime('--from', values.from), parseTime('--to', values.to)];
    this.#chain = values.chain === undefined ? undefined : resolveChainId(values.chain, paths);
  }

  /** @returns {string} The options, as they were typed. */
  get label() {
    const given = Object.keys(filterOptions).filter((name) => this.values[name] !== undefined);
    return given.map((name) => `--${name} ${this.values[name]}`).join(' ');
  }

  /** @param {import('../reader/reader').ReaderOptions} [options] */
  open(options) {
    const reader = new Reader(this.paths, options);
    const [from, to] = this.#times.map((time) => time(reader.overview().startTime));
    if (from !== undefined && to !== undefined && from > to) {
      reader.close();
      throw new UsageError(`--from ${this.values.from} is after --to ${this.values.to}`);
    }
    reader.filter({ chain: this.#chain, from, to });
    return reader;
  }

  /**
   * Says that it has nothing, which for a chain is a failure.
   *
   * @param {string} [what]
   */
  reportEmpty(what = 'events') {
    const { chain, from, to } = this.values;
    const ofChain = chain === undefined ? '' : ` of chain ${chain}`;
    const inRange = (from ?? to) === undefined ? '' : ' in that time range';
    const message = `${this.paths.join(', ')} has no ${what}${ofChain}${inRange}`;
    if (chain !== undefined) throw new CommandError(message);
    say(message);
  }
}

module.exports = { Selection, filterOptions };
