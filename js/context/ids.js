'use strict';

// Converts between contexts and the HiTraceId objects that programs hold.

const { Context, NONE } = require('./context');
const { capture } = require('./current');
const { Stamp } = require('../support/stamp');

/** @typedef {import('../types/chain').HiTraceId} HiTraceId */

const MAX_CHAIN_ID = 2n ** 60n - 1n;
const MAX_SPAN_ID = 2 ** 26 - 1;
const ALL_FLAGS = 127;

const scratch = new Int32Array(8);
const scratchChain = new BigUint64Array(scratch.buffer, 0, 1);

/** Lets an id keep the rest of a foreign trace id, and its tracestate, out of sight. */
class IdStamp extends Stamp {
  #context;

  /**
   * @param {object} id
   * @param {Context} context
   */
  constructor(id, context) {
    super(id);
    this.#context = context;
  }

  /** @param {object} id */
  static read(id) {
    return #context in id ? id.#context : undefined;
  }
}

/**
 * @param {Context} context
 * @returns {Required<HiTraceId>}
 */
function toId(context) {
  const { spanLow, spanHigh } = context;
  // Shifted here, as a bigint's shift is a call into V8's runtime.
  scratch[0] = (context.chainLow >>> 4) | (context.chainHigh << 28);
  scratch[1] = context.chainHigh >>> 4;
  const id = {
    chainId: scratchChain[0],
    spanId: (spanLow >>> 12) | ((spanHigh & 0x3f) << 20),
    parentSpanId: spanHigh >>> 6,
    flags: context.flags,
  };
  const traceBits = context.traceLow | context.traceHigh | context.traceBits;
  if (traceBits !== 0 || context.tracestate !== undefined) new IdStamp(id, context);
  return id;
}

/** @param {unknown} value */
function wholeOrZero(value) {
  return typeof value === 'number' ? Math.trunc(value) || 0 : 0;
}

/**
 * Leaves the id's two words in `scratch`. A number that would have to be cut makes
 * it invalid, since the result would be some other id.
 *
 * @param {any} id
 */
function pack(id) {
  const { chainId, spanId, parentSpanId, flags } = id;
  const span = wholeOrZero(spanId);
  const parent = wholeOrZero(parentSpanId);
  if (typeof chainId !== 'bigint' || chainId <= 0n || chainId > MAX_CHAIN_ID) return false;
  if (span < 0 || span > MAX_SPAN_ID || parent < 0 || parent > MAX_SPAN_ID) return false;
  scratchChain[0] = (chainId << 4n) | 1n;
  scratch[2] = (wholeOrZero(flags) & ALL_FLAGS) | (span << 12);
  scratch[3] = (span >>> 20) | (parent << 6);
  return true;
}

/**
 * @param {unknown} value
 * @returns {value is object}
 */
function isObject(value) {
  return typeof value === 'object' && value !== null;
}

/**
 * @param {unknown} id
 * @returns {number} Its flags, or -1 if it is not a valid id.
 */
function flagsOf(id) {
  try {
    return isObject(id) && pack(id) ? scratch[2] & ALL_FLAGS : -1;
  } catch {
    return -1; // A getter or proxy threw.
  }
}

/**
 * @param {unknown} id
 * @returns {Context} NONE if it is not a valid id.
 */
function toContext(id) {
  const current = capture();
  if (flagsOf(id) < 0) return NONE;
  const stamped = IdStamp.read(/** @type {object} */ (id));
  const relative = stamped?.isOfChain(scratch[0], scratch[1]) ? stamped : current;
  const trace = relative.isOfChain(scratch[0], scratch[1]) ? relative : NONE;
  scratch[4] = trace.traceLow;
  scratch[5] = trace.traceHigh;
  scratch[6] = trace.traceBits;
  const context = new Context(scratch, 0, relative);
  context.local = current.local;
  return context;
}

module.exports = { ALL_FLAGS, flagsOf, isObject, toContext, toId };
