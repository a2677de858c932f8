'use strict';

// Follows an OpenTelemetry SDK in this process: inside its spans, the chain is its trace.
// We only read its state, so its ids, sampling and exports are what they would be without us.

const { joinSender } = require('../context/carrier');
const { NONE } = require('../context/context');
const { callUnder, capture } = require('../context/current');
const { isSwitchedOn } = require('../support/switches');
const { override } = require('./patch');

/** @typedef {import('../context/context').Context} Context */

// Every copy of @opentelemetry/api 1.x meets under these keys, so we need none of our own.
const API = Symbol.for('opentelemetry.js.api.1');
const SPAN = Symbol.for('OpenTelemetry Context Key SPAN');
const SUPPRESSED = Symbol.for('OpenTelemetry SDK Context Key SUPPRESS_TRACING');
const SERVER_KIND = 1;
const CLIENT_KIND = 2;

/** @type {any} */
let api;

/**
 * @param {Context} context
 * @param {string} traceId
 */
function isOfTrace(context, traceId) {
  const low = (parseInt(traceId.slice(25), 16) << 4) | 1;
  return context.isOfChain(low, parseInt(traceId.slice(17, 25), 16) | 0);
}

/**
 * @param {any} span
 * @param {Context} context
 * @returns {Context} `context` if it is of the span's trace or there is none, else a child of
 *   the span.
 */
function contextIn(span, context) {
  if (!span) return context;
  const { traceId, spanId, traceFlags, traceState } = span.spanContext();
  if (isOfTrace(context, traceId)) return context;
  const joined = joinSender(`00-${traceId}-${spanId}-0${traceFlags & 3}`, traceState?.serialize());
  return joined === NONE ? context : joined;
}

/** @param {any} theirs The OpenTelemetry context that is about to be active. */
function contextFor(theirs) {
  const current = capture();
  try {
    // Such as the SDK's own exports, which belong to no request.
    if (theirs.getValue(SUPPRESSED) === true) return NONE;
    const span = theirs.getValue(SPAN);
    // The callbacks of a call must stay in the caller's chain.
    return span?.kind === CLIENT_KIND && current !== NONE ? current : contextIn(span, current);
  } catch {
    return current;
  }
}

/** @type {WeakSet<object>} */
const followed = new WeakSet();

/** @param {any} manager */
function follow(manager) {
  if (typeof manager?.with !== 'function' || !Object.isExtensible(manager)) return;
  if (followed.has(manager)) return;
  followed.add(manager);
  override(
    manager,
    'with',
    (base) =>
      function (...args) {
        const context = contextFor(args[0]);
        if (context === capture()) return Reflect.apply(base.with, this, args);
        return callUnder(context, base.with, this, args);
      },
  );
}

/**
 * Calls `listener` with the property's value, now and whenever it is set.
 *
 * @param {any} object
 * @param {string | symbol} key
 * @param {(value: any) => void} listener
 */
function watchProperty(object, key, listener) {
  if (Object.getOwnPropertyDescriptor(object, key)?.set !== undefined) return;
  let value = object[key];
  Reflect.defineProperty(object, key, {
    configurable: true,
    get: () => value,
    set(next) {
      value = next;
      listener(value);
    },
  });
  listener(value);
}

function install() {
  if (!isSwitchedOn('HITRACE_OTEL')) return;
  watchProperty(globalThis, API, (value) => {
    api = value;
    if (Object(api) === api) watchProperty(api, 'context', follow);
  });
}

const isPresent = () => api?.context !== undefined;

/**
 * @param {Context} context What an incoming request's headers gave.
 * @returns {Context} That, unless the span that OpenTelemetry made for it is of another trace.
 */
function agreeWith(context) {
  if (!isPresent()) return context;
  const span = api.context.active().getValue(SPAN);
  // Any other kind is left over from where the server was made.
  return span?.kind === SERVER_KIND ? contextIn(span, context) : context;
}

module.exports = { agreeWith, install, isPresent };
