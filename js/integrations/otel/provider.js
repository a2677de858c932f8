'use strict';

// OpenTelemetry's TracerProvider and Tracer, whose spans are slices.

require('../../api/chain');
const { NONE } = require('../../context/context');
const { callUnder, capture } = require('../../context/current');
const { beginRequest } = require('../../context/request');
const { SliceKind, isMuted, openIn, openUnder } = require('../../context/slices');
const { Field } = require('../../support/fields');
const { OURS, SPAN, SUPPRESSED, isOurs, loadApi, registry, state } = require('./api');
const { followManager } = require('./follow');
const { carrying, manager } = require('./manager');
const { Span, innermostIn, joinSpanContext, ownSpanOf } = require('./span');
const { addAttributes, timeOf } = require('./values');

/** @typedef {import('../../support/fields').Fields} Fields */

const NO_OPTIONS = Object.freeze({});

/** The app can have registered another context manager than ours. */
function managerInUse() {
  const registered = (state.isWatched ? state.manager : registry()?.context) ?? manager;
  if (registered !== manager) followManager(registered);
  return registered;
}

/**
 * OpenTelemetry's contexts are slow to make, and mostly say no more than hitrace's own.
 *
 * @param {any} inUse The context manager.
 * @returns {any} The active one, or undefined if it would hold only the current slice.
 */
const activeIfNeeded = (inUse) =>
  inUse === manager && capture().local === undefined ? undefined : inUse.active();

/** @param {unknown} kind OpenTelemetry's API numbers them as we do. */
const kindOf = (kind) =>
  typeof kind === 'number' && kind >= 0 && kind <= SliceKind.CONSUMER ? kind | 0 : 0;

/** @param {unknown} [spanContext] The parent's, so that spans under this one go to that. */
function spanOfNothing(spanContext) {
  const { trace, INVALID_SPAN_CONTEXT } = loadApi();
  return trace.wrapSpanContext(spanContext ?? INVALID_SPAN_CONTEXT);
}

/** @type {(slice: import('../../context/slices').Slice) => Span} */
const spanOf = (slice) => (slice.span = new Span(slice.context, slice, true));

/**
 * @param {any} parent A span of anybody's, or nothing.
 * @param {boolean} isActive Whether the parent is what was active, and not the caller's choice.
 * @param {string} name
 * @param {number} kind
 * @param {Fields} fields
 */
function startBelow(parent, isActive, name, kind, fields) {
  const own = ownSpanOf(parent);
  let context = own?.hitraceContext ?? NONE;
  if (isActive && !parent) context = capture();
  else if (isActive && own?.hitraceSlice) context = innermostIn(own.hitraceSlice, capture());
  if (context.isValid) return spanOf(openUnder(context, name, kind, fields));
  const sender = parent ? joinSpanContext(parent.spanContext()) : NONE;
  const span = spanOf(openIn(sender, name, kind, fields));
  span.isRequest = kind === SliceKind.SERVER || kind === SliceKind.CONSUMER;
  if (span.isRequest) beginRequest(span.hitraceContext);
  return span;
}

class Tracer {
  #name;
  #version;
  #givesWay;
  #isRepeat;
  /** @type {any} */
  #successor;

  /**
   * @param {unknown} name
   * @param {unknown} version
   * @param {boolean} givesWay To an SDK that the app registers later.
   */
  constructor(name, version, givesWay) {
    this.#name = typeof name === 'string' && name !== '' ? name : 'unknown';
    this.#version = typeof version === 'string' ? version : undefined;
    this.#givesWay = givesWay;
    this.#isRepeat = state.isRepeat(name);
  }

  #theirs() {
    if (state.sdk === undefined || !this.#givesWay) return undefined;
    return (this.#successor ??= state.sdk.getTracer(this.#name, this.#version));
  }

  /**
   * @param {unknown} name
   * @param {any} options
   * @param {any} theirs Can be undefined if it is the active one.
   * @param {boolean} isActive
   */
  #start(name, options, theirs, isActive) {
    try {
      if (theirs?.getValue(SUPPRESSED) === true || isMuted(capture())) return spanOfNothing();
      if (this.#isRepeat) {
        return spanOfNothing((theirs ?? manager.active()).getValue(SPAN)?.spanContext());
      }
      const { attributes, kind, links, root, startTime } = options ?? NO_OPTIONS;
      /** @type {Fields} */
      const fields = [Field.SCOPE, this.#name];
      if (this.#version !== undefined) fields.push(Field.SCOPE_VERSION, this.#version);
      if (startTime !== undefined) fields.push(Field.GIVEN_TIME, timeOf(startTime));
      addAttributes(fields, attributes);
      const parent = root ? undefined : theirs?.getValue(SPAN);
      const span = startBelow(parent, isActive && !root, String(name), kindOf(kind), fields);
      return links === undefined ? span : span.addLinks(links);
    } catch {
      // The name, the options or the context could not be read.
      return spanOfNothing();
    }
  }

  /**
   * @param {string} name
   * @param {any} [options]
   * @param {any} [context]
   */
  startSpan(name, options, context) {
    const theirs = this.#theirs();
    if (theirs !== undefined) return theirs.startSpan(name, options, context);
    const outer = context ?? activeIfNeeded(managerInUse());
    return this.#start(name, options, outer, !context);
  }

  /**
   * @param {string} name
   * @param {...any} rest Optional options and context, and then the function.
   */
  startActiveSpan(name, ...rest) {
    const theirs = this.#theirs();
    if (theirs !== undefined) return theirs.startActiveSpan(name, ...rest);
    const last = Math.min(rest.length, 3) - 1;
    if (last < 0) return undefined;
    const given = last === 2 ? rest[1] : undefined;
    const inUse = managerInUse();
    const outer = given ?? activeIfNeeded(inUse);
    const span = this.#start(name, last > 0 ? rest[0] : undefined, outer, !given);
    const context = span.hitraceContext;
    const fn = rest[last];
    if (outer === undefined && context?.isValid) return callUnder(context, fn, undefined, [span]);
    const inner = (outer ?? inUse.active()).setValue(SPAN, span);
    if (context === undefined || !isOurs(inUse)) return inUse.with(inner, fn, undefined, span);
    return callUnder(carrying(context, inner), fn, undefined, [span]);
  }
}

class HitraceTracerProvider {
  get [OURS]() {
    return true;
  }

  /**
   * @param {string} name
   * @param {string} [version]
   */
  getTracer(name, version) {
    return new Tracer(name, version, this === standIn);
  }

  /** A span is in the file as soon as it is made, so these two have nothing to wait for. */
  async forceFlush() {}

  async shutdown() {}
}

const standIn = new HitraceTracerProvider();

/** The provider for an app that has no SDK. Its tracers give way if the app registers one. */
const tracerProvider = () => standIn;

module.exports = { HitraceTracerProvider, kindOf, tracerProvider };
