'use strict';

// OpenTelemetry's context manager. Its context rides in `local` of hitrace's own, so one mechanism
// carries both, and the active span is whichever slice is innermost.

const { EventEmitter } = require('node:events');
const { NONE, deriveContext } = require('../../context/context');
const { callUnder, capture } = require('../../context/current');
const { isMuted } = require('../../context/slices');
const { override } = require('../patch');
const { OURS, SPAN, SUPPRESSED, loadApi } = require('./api');
const { Span, joinSpanContext, ownSpanOf } = require('./span');

/** @typedef {import('../../context/context').Context} Context */
/**
 * OpenTelemetry's context, and where hitrace was when that became active.
 *
 * @typedef {{ theirs: any, slice: Context['slice'], chainLow: number }} Local
 */

/** @type {WeakMap<object, { base: any, theirs: any }>} The latest answer for each slice. */
const activeBySlice = new WeakMap();

/**
 * @param {Context} context
 * @param {any} theirs
 */
function carrying(context, theirs) {
  const { slice, chainLow } = context;
  return deriveContext(context, slice, { theirs, slice, chainLow });
}

/** @param {Context} context */
function activeIn(context) {
  const { slice } = context;
  const local = /** @type {Local | undefined} */ (context.local);
  if (local !== undefined && local.slice === slice && local.chainLow === context.chainLow) {
    return local.theirs;
  }
  const base = local?.theirs ?? loadApi().ROOT_CONTEXT;
  if (!context.isValid) return local === undefined ? base : base.deleteValue(SPAN);
  if (slice === undefined) return base.setValue(SPAN, new Span(context, undefined, false));
  const known = activeBySlice.get(slice);
  if (known !== undefined && known.base === base) return known.theirs;
  const theirs = base.setValue(SPAN, (slice.span ??= new Span(slice.context, slice, false)));
  activeBySlice.set(slice, { base, theirs });
  return theirs;
}

/**
 * @param {any} theirs
 * @returns {Context} What to run under while that is active.
 */
function contextOf(theirs) {
  try {
    const span = theirs.getValue(SUPPRESSED) === true ? undefined : theirs.getValue(SPAN);
    if (isMuted(capture())) return carrying(capture(), theirs);
    if (!span) return carrying(NONE, theirs);
    return carrying(ownSpanOf(span)?.hitraceContext ?? joinSpanContext(span.spanContext()), theirs);
  } catch {
    // It was no context.
    return capture();
  }
}

const manager = {
  [OURS]: true,

  active: () => activeIn(capture()),

  /**
   * @param {any} theirs
   * @param {(...args: any[]) => unknown} fn
   * @param {unknown} [self]
   * @param {...unknown} args
   */
  with: (theirs, fn, self, ...args) => callUnder(contextOf(theirs), fn, self, args),

  /**
   * @param {any} theirs
   * @param {any} target A function or an emitter. Anything else is returned as it is.
   */
  bind(theirs, target) {
    const isEmitter = target instanceof EventEmitter;
    if (!isEmitter && typeof target !== 'function') return target;
    const context = contextOf(theirs);
    /** @type {(holder: any, key: string) => (this: unknown, ...args: unknown[]) => unknown} */
    const bound = (holder, key) =>
      function (...args) {
        return callUnder(context, holder[key], this, args);
      };
    if (!isEmitter) {
      return Object.defineProperty(bound({ target }, 'target'), 'length', { value: target.length });
    }
    if (Object.isExtensible(target)) override(target, 'emit', (base) => bound(base, 'emit'));
    return target;
  },

  enable: () => manager,
  disable: () => manager,
};

module.exports = { carrying, manager };
