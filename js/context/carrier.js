'use strict';

// W3C trace context in an object of headers: hiTraceChain.inject and extract.

const { isUint8Array } = require('node:util').types;
const { addon } = require('../core/binding');
const { NONE } = require('./context');
const { capture } = require('./current');
const { isObject, toId } = require('./ids');
const { joinTraceparent } = require('./slices');
const { listSetting, setting } = require('../support/settings');
const { warnOfArgument, warnOnce } = require('../support/warn');

/** @typedef {typeof import('../types/chain')} Chain */

/** The values of OTEL_PROPAGATORS that OpenTelemetry specifies. */
const PROPAGATORS = 'tracecontext baggage b3 b3multi jaeger xray ottrace none'.split(' ');

/** OpenTelemetry takes only `true` for true, so a `1` must not turn off us alone. */
function isSdkDisabled() {
  const variable = 'OTEL_SDK_DISABLED';
  const value = setting(variable)?.trim().toLowerCase() ?? 'false';
  if (value !== 'true' && value !== 'false') {
    warnOnce(variable, `ignoring ${variable}=${value}: expected true|false`);
  }
  return value === 'true';
}

function readPropagators() {
  const variable = 'OTEL_PROPAGATORS';
  const names = listSetting(variable).map((name) => name.toLowerCase());
  if (isSdkDisabled() || names.includes('none')) return [];
  if (names.some((name) => PROPAGATORS.includes(name))) return names;
  if (names.length > 0) {
    warnOnce(variable, `ignoring ${variable}=${names}: expected tracecontext or none among them`);
  }
  return ['tracecontext', 'baggage'];
}

const propagators = readPropagators();
/** Whether W3C headers are read and written at all. */
const usesHeaders = propagators.includes('tracecontext');
const usesBaggage = propagators.includes('baggage');

/**
 * @param {unknown} tracestate
 * @returns {string | undefined} What of it may be passed on.
 */
function checkTracestate(tracestate) {
  return typeof tracestate === 'string' ? addon.cleanTracestate(tracestate) : undefined;
}

/**
 * @param {unknown} traceparent
 * @param {unknown} tracestate
 * @returns A new child span of the sender's, or NONE if `traceparent` is absent or malformed.
 */
function joinSender(traceparent, tracestate) {
  if (typeof traceparent !== 'string' || !usesHeaders) return NONE;
  return joinTraceparent(traceparent, checkTracestate(tracestate));
}

/**
 * Such as Headers and Map, on which a property would go unseen.
 *
 * @param {any} carrier
 */
function isMapLike(carrier) {
  return ['get', 'set', 'delete'].every((method) => typeof carrier[method] === 'function');
}

/**
 * @param {object} carrier
 * @param {string} name In lower case.
 */
function spellingsOf(carrier, name) {
  return Object.keys(carrier).filter((key) => key.toLowerCase() === name);
}

/**
 * Joins repeated values as HTTP does. Queue clients give them as bytes.
 *
 * @param {any} carrier
 * @param {string} name
 */
function read(carrier, name) {
  const values = isMapLike(carrier)
    ? [carrier.get(name)]
    : spellingsOf(carrier, name).map((key) => carrier[key]);
  return values
    .flat()
    .map((value) => (isUint8Array(value) ? Buffer.from(value).toString() : value))
    .filter((value) => typeof value === 'string')
    .join(',');
}

/**
 * @param {any} carrier
 * @param {string} name
 * @param {string | undefined} value
 */
function replace(carrier, name, value) {
  if (isMapLike(carrier)) {
    if (value === undefined) carrier.delete(name);
    else carrier.set(name, value);
    return;
  }
  for (const key of spellingsOf(carrier, name)) delete carrier[key];
  if (value !== undefined) carrier[name] = value;
}

/** @type {Chain['inject']} */
function inject(carrier) {
  if (!isObject(carrier)) {
    warnOfArgument('hiTraceChain.inject', 'carrier', 'an object', carrier);
    return carrier;
  }
  const traceparent = usesHeaders ? addon.formatTraceparent() : undefined;
  if (traceparent === undefined) return carrier;
  try {
    replace(carrier, 'traceparent', traceparent);
    replace(carrier, 'tracestate', capture().tracestate);
  } catch {
    warnOfArgument('hiTraceChain.inject', 'carrier', 'writable', carrier);
  }
  return carrier;
}

/** @type {Chain['extract']} */
function extract(carrier) {
  // A message with no headers at all is ordinary.
  if (carrier === undefined || carrier === null) return toId(NONE);
  try {
    if (isObject(carrier)) {
      return toId(joinSender(read(carrier, 'traceparent'), read(carrier, 'tracestate')));
    }
  } catch {
    // A getter or proxy threw.
  }
  warnOfArgument('hiTraceChain.extract', 'carrier', 'a readable object', carrier);
  return toId(NONE);
}

module.exports = { checkTracestate, extract, inject, joinSender, usesBaggage, usesHeaders };
