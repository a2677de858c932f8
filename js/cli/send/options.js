'use strict';

// The options that `send` and `record` share.

const { parseDuration } = require('../duration');
const { UsageError } = require('../errors');

/** @type {Record<string, import('../main').Option>} */
const sendOptions = {
  otlp: { type: 'string', value: 'URL', help: 'Send spans to this OTLP/HTTP endpoint' },
  zipkin: { type: 'string', value: 'URL', help: 'Send spans to this Zipkin v2 endpoint' },
  json: { type: 'boolean', help: "Send OTLP's JSON, not protobuf" },
  gzip: { type: 'boolean', help: 'Compress requests' },
  'slower-than': {
    type: 'string',
    value: 'TIME',
    help: 'Send chains that last longer than this, such as 250ms',
  },
  failed: { type: 'boolean', help: 'Send chains with a slice that failed or was cut short' },
  sample: { type: 'string', value: 'SHARE', help: 'Send this share of chains, such as 0.01' },
  idle: {
    type: 'string',
    value: 'TIME',
    help: 'Take a live chain as over after this much quiet (default: 5s)',
  },
};

/**
 * @param {Record<string, any>} values
 * @param {string} name
 */
function durationOf(values, name) {
  const text = values[name];
  if (text === undefined) return undefined;
  const ns = parseDuration(text);
  if (ns !== undefined) return Math.min(ns, Number.MAX_SAFE_INTEGER);
  throw new UsageError(`--${name} takes a time with its unit, such as 250ms or 5s, not "${text}"`);
}

/** @param {string | undefined} text */
function shareOf(text) {
  if (text === undefined) return undefined;
  const share = text.trim() === '' ? NaN : Number(text);
  if (share >= 0 && share <= 1) return share;
  throw new UsageError(`--sample takes a number from 0 to 1, such as 0.01, not "${text}"`);
}

/** @param {Record<string, any>} values */
function parseSendOptions(values) {
  /** @type {import('../../tools/send/spans').Choice} */
  const choice = {
    slowerThanNs: durationOf(values, 'slower-than'),
    failed: values.failed,
    sample: shareOf(values.sample),
    idleNs: durationOf(values, 'idle'),
  };
  try {
    return { choice, destination: require('../../tools/send/destination').findDestination(values) };
  } catch (error) {
    const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
    throw code === 'ERR_HITRACE_SEND' ? new UsageError(message) : error;
  }
}

module.exports = { sendOptions, parseSendOptions };
