'use strict';

// The options that `send` and `record` share.

const { findDestination } = require('../../tools/send/destination');
const { UsageError } = require('../errors');
const { say } = require('../messages');

/** @param {string | undefined} text */
function shareOf(text) {
  if (text === undefined) return undefined;
  const share = text.trim() === '' ? NaN : Number(text);
  if (share >= 0 && share <= 1) return share;
  throw new UsageError(`--sample takes a number from 0 to 1, such as 0.01, not "${text}"`);
}

/** @param {import('../call').Call} call */
function parseSendOptions(call) {
  const { values } = call;
  /** @type {import('../../tools/send/spans').Choice} */
  const choice = {
    ...call.query(),
    sample: shareOf(values.sample),
    idleNs: call.duration('idle'),
    hungNs: call.duration('hung-after'),
  };
  try {
    return { choice, destination: findDestination(values, say) };
  } catch (error) {
    const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
    throw code === 'ERR_HITRACE_SEND' ? new UsageError(message) : error;
  }
}

module.exports = { parseSendOptions };
