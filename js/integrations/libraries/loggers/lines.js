'use strict';

// Copies another logger's line into the recording.

const { hilog, recordLine } = require('../../../api/hilog');
const { capture } = require('../../../context/current');
const { isMuted } = require('../../../context/slices');
const { withoutLiterals } = require('../../../support/concealed');

/** The recording has these already. */
const KNOWN_FIELDS = new Set(
  'level time timestamp pid hostname stack trace_id span_id trace_flags chain_id'.split(' '),
);

/**
 * Nested objects are left out, as they are where headers, bodies and a database error's details
 * end up. An error, which pino has made a plain object, keeps its type and message.
 *
 * @param {any} value
 */
function textOf(value) {
  if (Object(value) !== value) return value === undefined ? undefined : String(value);
  const isError = typeof value.stack === 'string' && typeof value.message === 'string';
  if (!isError) return undefined;
  const type = [value.name, value.type].find((text) => typeof text === 'string');
  return `${type ?? 'Error'}: ${value.message}`;
}

/**
 * Records the message and the values beside it.
 *
 * @param {string} logger
 * @param {number} level A LogLevel.
 * @param {Record<string, any>} entry
 * @param {string} messageKey
 */
function recordEntry(logger, level, entry, messageKey) {
  if (isMuted(capture())) return;
  const message = entry[messageKey];
  let line = Object(message) === message ? '' : String(message ?? '');
  for (const key of Object.keys(entry)) {
    const text = key === messageKey || KNOWN_FIELDS.has(key) ? undefined : textOf(entry[key]);
    if (text !== undefined) line += ` ${key}=${text}`;
  }
  recordLine(level, logger, withoutLiterals(line.trimStart()));
}

module.exports = { LogLevel: hilog.LogLevel, recordEntry };
