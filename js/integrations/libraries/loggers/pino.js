'use strict';

// pino publishes the making of each line, from version 9.10. An older one is made to.

const { tracingChannel } = require('node:diagnostics_channel');
const { currentFields } = require('../../../api/log-fields');
const { gate } = require('../../../core/shared');
const { ownSymbol, replace } = require('../../patch');
const { sideTable } = require('../side-table');
const { LogLevel, recordEntry } = require('./lines');

const { DEBUG, INFO, WARN, ERROR, FATAL } = LogLevel;
/** By a tenth of pino's level. */
const LEVELS = [DEBUG, DEBUG, DEBUG, INFO, WARN, ERROR];

/** @type {Map<string, symbol>} The keys that were last seen. Each copy of pino has its own. */
const symbols = new Map();
/** For a line that is being made, its logger's own bindings. */
const formerBindings = sideTable();

/**
 * @param {object} logger
 * @param {string} name
 */
function symbolOf(logger, name) {
  let symbol = symbols.get(name);
  if (symbol !== undefined && symbol in logger) return symbol;
  for (let owner = logger; owner !== null; owner = Object.getPrototypeOf(owner)) {
    if ((symbol = ownSymbol(owner, name)) === undefined) continue;
    symbols.set(name, symbol);
    return symbol;
  }
  throw new Error(`its logger has no ${name}`);
}

/**
 * The logged object is the app's, and a subscriber cannot change the result. So the ids join the
 * logger's bindings, which are JSON text, until the line is made.
 *
 * @param {any} message
 */
function addIds(message) {
  const fields = currentFields();
  if (fields === undefined) return;
  const { instance, arguments: args } = message;
  const key = symbolOf(instance, 'pino.chindings');
  const bindings = instance[key];
  /** @param {string} name */
  const has = (name) => Object.hasOwn(args[0] ?? {}, name) || bindings.includes(`"${name}":`);
  if (has('chain_id')) return;
  const { trace_id, span_id, chain_id } = fields;
  const traceIds = has('trace_id') ? '' : `,"trace_id":"${trace_id}","span_id":"${span_id}"`;
  formerBindings.set(message, bindings);
  instance[key] = `${bindings}${traceIds},"chain_id":"${chain_id}"`;
}

/** @param {any} message */
function finishLine(message) {
  const { instance, arguments: args, result } = message;
  const bindings = formerBindings.get(message);
  if (bindings !== undefined) instance[symbolOf(instance, 'pino.chindings')] = bindings;
  if (gate[0] === 0 || typeof result !== 'string') return;
  // The finished line has been through the logger's `redact` and serializers.
  const entry = JSON.parse(result);
  const level = LEVELS[Math.floor(Math.max(args[2], 0) / 10)] ?? FATAL;
  recordEntry('pino', level, entry, instance[symbolOf(instance, 'pino.messageKey')]);
}

/** @type {import('../../libraries').Integration} */
module.exports = {
  channels: { 'tracing:pino_asJson:start': addIds, 'tracing:pino_asJson:end': finishLine },
  modules: {
    'pino/lib/tools.js'(exports, { major, minor }) {
      if (major > 9 || (major === 9 && minor >= 10)) return;
      const channel = tracingChannel('pino_asJson');
      replace(
        exports,
        'asJson',
        (asJson) =>
          function (...args) {
            return channel.traceSync(asJson, { instance: this, arguments: args }, this, ...args);
          },
      );
    },
  },
};
