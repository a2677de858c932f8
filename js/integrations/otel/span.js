'use strict';

// OpenTelemetry's Span, over a slice.

const { checkTracestate } = require('../../context/carrier');
const { endRequest } = require('../../context/request');
const slices = require('../../context/slices');
const { withoutLiterals } = require('../../support/concealed');
const { Field } = require('../../support/fields');
const { loadApi } = require('./api');
const { addAttributes, fieldsOfLink, timeOf, valueOf } = require('./values');

/** @typedef {import('../../context/context').Context} Context */
/** @typedef {import('../../context/slices').Slice} Slice */

const { addEvent, addLink, annotate, close, giveStack, isRecorded, markFailed, setField } = slices;

const STATUS_OK = 1;
const STATUS_ERROR = 2;
const NO_TRACEPARENT = `00-${'0'.repeat(32)}-${'0'.repeat(16)}-00`;
const STACKTRACE = 'exception.stacktrace';

/** @type {WeakMap<object, Span>} A program can keep a span's context, and drop the span. */
const spansByContext = new WeakMap();

/** @param {unknown} text */
const concealed = (text) => (typeof text === 'string' ? withoutLiterals(text) : undefined);

/**
 * @param {Slice} slice
 * @param {string} name
 * @param {unknown} attributes
 * @param {bigint | undefined} time
 */
function addSpanEvent(slice, name, attributes, time) {
  const fields = addAttributes([Field.GIVEN_TIME, time], attributes);
  for (let at = 0; at < fields.length; at += 2) {
    const value = fields[at + 1];
    if (typeof value !== 'string') continue;
    if (fields[at] === 'exception.message') fields[at + 1] = withoutLiterals(value);
    if (fields[at] !== STACKTRACE) continue;
    // A stack can be longer than any other value.
    giveStack(slice, withoutLiterals(value));
    fields[at + 1] = undefined;
  }
  addEvent(slice, name, fields);
}

class Span {
  /** @type {any} */
  #spanContext;
  #isOk = false;
  /** Whether shared things that were opened inside it lose its chain when it ends. */
  isRequest = false;

  /**
   * @param {Context} context
   * @param {Slice | undefined} slice Missing for a chain that has none open.
   * @param {boolean} canEnd False if something of hitrace's opened the slice, and will end it.
   */
  constructor(context, slice, canEnd) {
    this.hitraceContext = context;
    this.hitraceSlice = slice;
    this.canEnd = canEnd;
  }

  /** The slice, while there is a point in saying something about it. */
  #open() {
    const slice = this.hitraceSlice;
    return slice !== undefined && isRecorded(slice) ? slice : undefined;
  }

  spanContext() {
    if (this.#spanContext !== undefined) return this.#spanContext;
    const context = this.hitraceContext;
    const value = slices.traceparentOf(this.hitraceSlice ?? { context, taskId: 0 });
    const [, traceId, spanId, flags] = (value ?? NO_TRACEPARENT).split('-');
    const { tracestate } = context;
    const traceState = tracestate && loadApi().createTraceState(tracestate);
    this.#spanContext = { traceId, spanId, traceFlags: parseInt(flags, 16), traceState };
    spansByContext.set(this.#spanContext, this);
    return this.#spanContext;
  }

  isRecording() {
    return this.#open() !== undefined;
  }

  /**
   * @param {string} key
   * @param {unknown} value
   */
  setAttribute(key, value) {
    const slice = this.#open();
    if (slice === undefined || typeof key !== 'string' || key === '') return this;
    const checked = valueOf(value);
    if (checked !== undefined) setField(slice, key, checked);
    return this;
  }

  /** @param {unknown} attributes */
  setAttributes(attributes) {
    const slice = this.#open();
    if (slice !== undefined) annotate(slice, addAttributes([], attributes));
    return this;
  }

  /**
   * @param {string} name
   * @param {unknown} [attributesOrTime]
   * @param {unknown} [time]
   */
  addEvent(name, attributesOrTime, time) {
    const slice = this.#open();
    if (slice === undefined || typeof name !== 'string') return this;
    const secondTime = timeOf(attributesOrTime);
    const attributes = secondTime === undefined ? attributesOrTime : undefined;
    addSpanEvent(slice, name, attributes, timeOf(time) ?? secondTime);
    return this;
  }

  /** @param {unknown} link */
  addLink(link) {
    const slice = this.#open();
    const fields = slice && fieldsOfLink(link);
    if (slice !== undefined && fields !== undefined) addLink(slice, fields);
    return this;
  }

  /** @param {Iterable<unknown>} links */
  addLinks(links) {
    try {
      for (const link of links) this.addLink(link);
    } catch {
      // It was no list.
    }
    return this;
  }

  /** @param {{ code: number, message?: string }} status Ok is final. */
  setStatus(status) {
    const slice = this.#open();
    if (slice === undefined || this.#isOk) return this;
    try {
      const { code, message } = status;
      if (code === STATUS_ERROR) markFailed(slice, [Field.ERROR, concealed(message)]);
      if (code !== STATUS_OK) return this;
      this.#isOk = true;
      slice.hasFailed = false;
      setField(slice, Field.OK, true);
    } catch {
      // It was no status.
    }
    return this;
  }

  /** @param {string} name */
  updateName(name) {
    const slice = this.#open();
    if (slice !== undefined && typeof name === 'string') setField(slice, Field.OWN_NAME, name);
    return this;
  }

  /**
   * @param {any} exception
   * @param {unknown} [time]
   */
  recordException(exception, time) {
    if (this.#open() === undefined) return;
    try {
      const error = typeof exception === 'string' ? { message: exception } : exception;
      const type = (error.code ? String(error.code) : error.name) || undefined;
      const message = error.message || undefined;
      if (type === undefined && message === undefined) return;
      const attributes = { 'exception.type': type, 'exception.message': message };
      this.addEvent('exception', { ...attributes, [STACKTRACE]: error.stack || undefined }, time);
    } catch {
      // It was nothing, or a getter threw.
    }
  }

  /** Programs log spans, and a slice and its context point at each other. */
  toJSON() {
    const { traceId, spanId } = this.spanContext();
    return { traceId, spanId };
  }

  /** @param {unknown} [time] */
  end(time) {
    const slice = this.hitraceSlice;
    if (slice === undefined || !this.canEnd) return;
    if (this.isRequest) endRequest(this.hitraceContext);
    close(slice, false, time === undefined ? undefined : [Field.GIVEN_TIME, timeOf(time)]);
  }
}

/**
 * @param {any} span Anybody's.
 * @returns {Span | undefined} Ours that it is, or whose context it wraps.
 */
function ownSpanOf(span) {
  if (span?.hitraceContext !== undefined) return span;
  return span ? spansByContext.get(span.spanContext()) : undefined;
}

/**
 * @param {any} spanContext Another tracer's.
 * @returns {Context} A new child span of it, or NONE if it is not valid.
 */
function joinSpanContext({ traceId, spanId, traceFlags, traceState }) {
  const traceparent = `00-${traceId}-${spanId}-0${traceFlags & 3}`.toLowerCase();
  return slices.joinTraceparent(traceparent, checkTracestate(traceState?.serialize()));
}

/**
 * Slices of `run` or `trace` can have begun inside a span, unknown to another context manager.
 *
 * @param {Slice} slice A span's.
 * @param {Context} current
 * @returns {Context} `current` if only such slices lie between the two, and else the span's own.
 */
function innermostIn(slice, current) {
  for (let inner = current.slice; inner !== undefined; inner = inner.outer) {
    if (inner === slice) return current;
    if (inner.foreignId !== undefined || /** @type {Span} */ (inner.span)?.canEnd) break;
  }
  return slice.context;
}

module.exports = { Span, innermostIn, joinSpanContext, ownSpanOf };
