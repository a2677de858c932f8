'use strict';

// The current id, as the fields that other loggers add to a line.

const { HiTraceFlag } = require('./chain');
const { look } = require('../context/current');
const { traceparentOf } = require('../context/slices');

/** @typedef {import('../types/pino').TraceFields} TraceFields */

const TRACE_ID_START = 3;
const TRACE_ID_END = 35;
const SPAN_ID_END = 52;
const CHAIN_DIGITS = 15;

/**
 * `span_id` is that of the enclosing slice, which is what a backend knows. A span with no such
 * slice gets an id that no slice has.
 *
 * @returns {TraceFields | undefined} A new object.
 */
function currentFields() {
  const context = look();
  if ((context.flags & HiTraceFlag.DISABLE_LOG) !== 0) return undefined;
  const traceparent = traceparentOf(context.slice ?? { context, taskId: 0 });
  if (traceparent === undefined) return undefined;
  return {
    trace_id: traceparent.slice(TRACE_ID_START, TRACE_ID_END),
    span_id: traceparent.slice(TRACE_ID_END + 1, SPAN_ID_END),
    chain_id: traceparent.slice(TRACE_ID_END - CHAIN_DIGITS, TRACE_ID_END),
  };
}

module.exports = { currentFields };
