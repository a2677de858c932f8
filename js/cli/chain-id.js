'use strict';

const { Reader } = require('../reader/reader');
const { CommandError, UsageError } = require('./errors');
const { showProgress } = require('./progress');

const CHAIN_DIGITS = 15;
const MAX_LISTED = 5;

const FORMS = [
  /^(?:traceparent\s*[:=]\s*)?[\da-f]{2}-([\da-f]{32})-[\da-f]{16}-[\da-f]{2}(?:-.*)?$/,
  // The prefix of a log line or a marker, with or without its brackets.
  /^(?:h:)?\[?([\da-f]{1,15})(?:[ ,]+[\da-f]{1,7}){0,2}(?:\].*)?$/,
  /^(?:0x)?([\da-f]{1,32})$/,
];

/**
 * @param {bigint} chain
 * @returns {string} Its 15 hex digits.
 */
function formatChainId(chain) {
  return chain.toString(16).padStart(CHAIN_DIGITS, '0');
}

/**
 * @param {string} text
 * @returns {string | undefined} The hex digits of a chain id or trace id, or of the start of one.
 */
function parseChainId(text) {
  const plain = text.trim().toLowerCase();
  return FORMS.map((form) => form.exec(plain)?.[1]).find(Boolean);
}

/**
 * @param {string} digits
 * @param {string[]} paths
 * @returns {bigint[]} Those that start with the digits, or at least more than are listed.
 */
function findChains(digits, paths) {
  const reader = new Reader(paths, { skipParents: true });
  const found = new Set();
  for (let more = true; more && found.size <= MAX_LISTED; ) {
    const step = reader.addon.findChains(reader.handle, digits);
    for (const chain of step.chains) found.add(chain);
    more = step.more;
    showProgress('Searching', reader);
  }
  reader.close();
  return [...found];
}

/**
 * Turns what a user pasted into a chain id. Only a prefix makes it read the recordings, so a whole
 * id can be of a chain that they do not have.
 *
 * @param {string} text
 * @param {string[]} paths
 * @returns {bigint}
 */
function resolveChainId(text, paths) {
  const digits = parseChainId(text);
  if (digits === undefined) {
    throw new UsageError(
      `"${text}" is not a chain id; give its hex digits or the first few, a log line's ` +
        '[chain span parent], a trace id or a traceparent',
    );
  }
  if (digits.length === CHAIN_DIGITS || digits.length === 32) {
    return BigInt(`0x${digits.slice(-CHAIN_DIGITS)}`);
  }

  const found = findChains(digits, paths);
  if (found.length === 1) return found[0];
  if (found.length === 0) {
    throw new CommandError(`no chain in ${paths.join(', ')} starts with ${digits}`);
  }
  const listed = found.slice(0, MAX_LISTED).map(formatChainId).join(', ');
  const more = found.length > MAX_LISTED ? ', ...' : '';
  throw new CommandError(`several chains start with ${digits}: ${listed}${more}`);
}

module.exports = { parseChainId, resolveChainId };
