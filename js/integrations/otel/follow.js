'use strict';

// Follows another context manager than ours: inside its spans, the chain is their trace.

const { NONE } = require('../../context/context');
const { callUnder, capture } = require('../../context/current');
const { override } = require('../patch');
const { SPAN, SUPPRESSED, isNewToUs, isOurs, state } = require('./api');
const { innermostIn, joinSpanContext } = require('./span');

/** @typedef {import('../../context/context').Context} Context */

const CLIENT_KIND = 2;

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
 * @param {boolean} mustJoin
 * @returns {Context} A child of the span, unless `context` is of its trace or it is not valid.
 */
function contextIn(span, context, mustJoin = false) {
  const spanContext = span.spanContext();
  if (!mustJoin && isOfTrace(context, spanContext.traceId)) return context;
  const joined = joinSpanContext(spanContext);
  return joined.isValid ? joined : context;
}

/** @param {any} theirs The OpenTelemetry context that is about to be active. */
function contextFor(theirs) {
  const current = capture();
  try {
    // Such as the SDK's own exports, which belong to no request.
    if (theirs.getValue(SUPPRESSED) === true) return NONE;
    const span = theirs.getValue(SPAN);
    // The callbacks of a call must stay in the caller's chain.
    if (!span || (span.kind === CLIENT_KIND && current.isValid)) return current;
    const slice = span.hitraceSlice ?? state.copies.get(span);
    return slice === undefined ? contextIn(span, current) : innermostIn(slice, current);
  } catch {
    return current;
  }
}

/** @param {any} manager */
function followManager(manager) {
  if (typeof manager?.with !== 'function' || isOurs(manager) || !isNewToUs(manager)) return;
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

module.exports = { contextIn, followManager };
