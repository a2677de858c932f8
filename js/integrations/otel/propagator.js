'use strict';

// OpenTelemetry's propagator, for W3C trace context and baggage.

const { checkTracestate, usesHeaders } = require('../../context/carrier');
const { callUnder } = require('../../context/current');
const { joinTraceparent } = require('../../context/slices');
const { addon } = require('../../core/binding');
const { OURS, SPAN, SUPPRESSED, loadApi } = require('./api');
const { readBaggage, usesBaggage, writeBaggage } = require('./baggage');

/** @param {any} span Anybody's. */
function traceparentOfSpan(span) {
  // The receiver needs a slice to descend from, and this records one.
  if (span.hitraceContext !== undefined && span.hitraceSlice === undefined) {
    return callUnder(span.hitraceContext, addon.formatTraceparent);
  }
  const spanContext = span.spanContext();
  if (!loadApi().isSpanContextValid(spanContext)) return undefined;
  return `00-${spanContext.traceId}-${spanContext.spanId}-0${spanContext.traceFlags & 3}`;
}

/** @param {unknown} value A getter gives a list for a header that is repeated. */
const joined = (value) => (Array.isArray(value) ? value.join(',') : value);

/**
 * @param {any} theirs
 * @param {unknown} traceparent
 * @param {unknown} tracestate
 */
function withSender(theirs, traceparent, tracestate) {
  if (typeof traceparent !== 'string' || !joinTraceparent(traceparent).isValid) return theirs;
  const { createTraceState, trace } = loadApi();
  const [, traceId, spanId, flags] = traceparent.trim().split('-');
  const state = checkTracestate(tracestate);
  return trace.setSpanContext(theirs, {
    traceId,
    spanId,
    traceFlags: parseInt(flags, 16),
    isRemote: true,
    ...(state && { traceState: createTraceState(state) }),
  });
}

const propagator = {
  [OURS]: true,

  /**
   * @param {any} theirs
   * @param {unknown} carrier
   * @param {{ set(carrier: unknown, key: string, value: string): void }} setter
   */
  inject(theirs, carrier, setter) {
    const span = usesHeaders && theirs.getValue(SUPPRESSED) !== true && theirs.getValue(SPAN);
    const traceparent = span ? traceparentOfSpan(span) : undefined;
    const tracestate = traceparent && span.spanContext().traceState?.serialize();
    const headers = { traceparent, tracestate, baggage: writeBaggage(theirs) };
    for (const [key, value] of Object.entries(headers)) if (value) setter.set(carrier, key, value);
  },

  /**
   * @param {any} theirs
   * @param {unknown} carrier
   * @param {{ get(carrier: unknown, key: string): unknown }} getter
   */
  extract(theirs, carrier, getter) {
    /** @param {string} key */
    const read = (key) => joined(getter.get(carrier, key));
    if (usesHeaders) theirs = withSender(theirs, read('traceparent'), read('tracestate'));
    return readBaggage(theirs, read('baggage'));
  },

  fields: () => [
    ...(usesHeaders ? ['traceparent', 'tracestate'] : []),
    ...(usesBaggage ? ['baggage'] : []),
  ],
};

module.exports = { propagator };
