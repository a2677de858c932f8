'use strict';

// winston. A line is recorded after the logger's own format or filters, which may hide secrets.

const { currentFields } = require('../../../api/log-fields');
const { NONE } = require('../../../context/context');
const { gate } = require('../../../core/shared');
const { replace } = require('../../patch');
const { Call, traceMethod } = require('../calls');
const { warnOfFault } = require('../faults');
const { LogLevel, recordEntry } = require('./lines');
const { contextOf, label, stampEntries } = require('./winston-ids');

const { DEBUG, INFO, WARN, ERROR, FATAL } = LogLevel;
const LEVEL = Symbol.for('level');

/** @type {Record<string, number>} npm's and syslog's. Any other counts as INFO. */
const LEVELS = {
  ...{ silly: DEBUG, debug: DEBUG, verbose: DEBUG, warn: WARN, warning: WARN },
  ...{ error: ERROR, crit: FATAL, alert: FATAL, emerg: FATAL },
};

/**
 * @param {string} level
 * @param {object} entry
 */
function record(level, entry) {
  if (gate[0] !== 0) recordEntry('winston', LEVELS[level] ?? INFO, entry, 'message');
}

/** @param {any} Logger */
function patchStream(Logger) {
  stampEntries(Logger);
  traceMethod('winston', Logger.prototype, '_transform', (_logger, [info]) => {
    if (Object(info) !== info) return undefined;
    const call = new Call();
    call.inside = contextOf(info) ?? NONE;
    label(info);
    return call;
  });
  // `_transform` calls this with what the format gave.
  traceMethod('winston', Logger.prototype, 'push', (logger, [info]) => {
    if (gate[0] === 0 || Object(info) !== info) return undefined;
    if (logger.isLevelEnabled(info[LEVEL])) record(info[LEVEL], info);
    return undefined;
  });
}

/** @type {(level: string, msg: string, meta: any) => { msg: string, meta: unknown }} */
function lastFilter(level, msg, meta) {
  try {
    const isPlain = Object(meta) === meta && Object.getPrototypeOf(meta) === Object.prototype;
    record(level, { ...(isPlain && meta), message: msg || meta?.message });
    return { msg, meta: isPlain ? { ...meta, ...currentFields() } : meta };
  } catch (error) {
    warnOfFault('winston', error);
    return { msg, meta };
  }
}

/**
 * Version 2 writes during the call.
 *
 * @param {any} Logger
 */
function patchFilters({ prototype }) {
  replace(
    prototype,
    'log',
    (log) =>
      function (...args) {
        const { filters } = this;
        if (!Array.isArray(filters) || filters.includes(lastFilter)) return log.apply(this, args);
        this.filters = [...filters, lastFilter];
        try {
          return log.apply(this, args);
        } finally {
          this.filters = filters;
        }
      },
  );
}

/** @type {import('../../libraries').Integration} */
module.exports = {
  modules: {
    'winston/lib/winston/logger.js': (exports, { major }) =>
      major === 2 ? patchFilters(exports.Logger) : patchStream(exports),
  },
};
