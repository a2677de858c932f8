'use strict';

// Copies another logger's line into the recording.

const { hilog, recordLine } = require('../../../api/hilog');
const { withoutLiterals } = require('../../../support/concealed');

/** The recording has these already. */
const KNOWN_FIELDS = new Set(
  'level time timestamp pid hostname stack trace_id span_id trace_flags chain_id'.split(' '),
);

/**
 * Records the message and the plain values beside it. Nested objects are left out, as they are
 * where headers, bodies and a database error's details end up.
 *
 * @param {string} logger
 * @param {number} level A LogLevel.
 * @param {Record<string, any>} entry
 * @param {string} messageKey
 */
function recordEntry(logger, level, entry, messageKey) {
  const message = entry[messageKey];
  let line = Object(message) === message ? '' : String(message ?? '');
  for (const key of Object.keys(entry)) {
    const value = entry[key];
    const isPlain = Object(value) !== value && value !== undefined;
    if (isPlain && key !== messageKey && !KNOWN_FIELDS.has(key)) line += ` ${key}=${String(value)}`;
  }
  recordLine(level, logger, withoutLiterals(line.trimStart()));
}

module.exports = { LogLevel: hilog.LogLevel, recordEntry };
