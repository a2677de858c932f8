'use strict';

// Async slices with a span and a task id of their own: the stuff of `run`, `trace`,
// `startSlice` and the integrations. Opening one does not change the current context.

const { addon } = require('../core/binding');
const { NONE, deriveContext, readContext } = require('./context');
const { capture } = require('./current');
const { Field, addField, putFields, putOneField } = require('../support/fields');
const { perThread } = require('../support/per-thread');
const {
  Action,
  requestAside,
  requestAttribute,
  requestLaidOut,
  requestNamed,
} = require('../core/requests');
const { words, number, gate, OPERAND } = require('../core/shared');

/** @typedef {import('./context').Context} Context */
/** @typedef {import('../support/fields').Fields} Fields */

const SliceKind = Object.freeze({ INTERNAL: 0, SERVER: 1, CLIENT: 2, PRODUCER: 3, CONSUMER: 4 });

/** The requests for the event types of native/common/annotation.h. */
const ANNOTATION = Action.ANNOTATE | (32 << 16);
const SLICE_EVENT = Action.ANNOTATE | (33 << 16);
const SLICE_LINK = Action.ANNOTATE | (34 << 16);
const STACK_PIECE = Action.ANNOTATE | (35 << 16);
const FAILED = 1 << 8;

class Slice {
  /**
   * @param {string} name The one that it began with.
   * @param {Context} context
   * @param {number} taskId
   * @param {Slice | undefined} outer
   */
  constructor(name, context, taskId, outer) {
    this.name = name;
    this.context = context;
    this.taskId = taskId;
    /** The slice that was current when it began, on this thread and in the same chain. */
    this.outer = outer;
    this.isOpen = true;
    this.hasFailed = false;
    /** @type {any} Free for the integration that opened it. */
    this.owner = undefined;
    /** @type {unknown} What the app holds it by, once it has asked. */
    this.handle = undefined;
    /** @type {unknown} The same for OpenTelemetry's API. */
    this.span = undefined;
    /** @type {string | undefined} Its id, if it is the copy of another tracer's span. */
    this.foreignId = undefined;
  }
}

/** Stands in for every slice of a request that HITRACE_IGNORE names. It is never open. */
const MUTE = perThread('mute', () => {
  const slice = new Slice('', NONE, 0, undefined);
  slice.isOpen = false;
  slice.context = deriveContext(NONE, slice, undefined);
  return slice;
});

/** A context with no chain, under which no slice is recorded. */
const MUTED = MUTE.context;

/** @param {Context} context */
const isMuted = (context) => context.slice === MUTE;

/** @param {Slice | undefined} slice */
function nearestOpen(slice) {
  while (slice !== undefined && !slice.isOpen) slice = slice.outer;
  return slice;
}

/**
 * @param {Context} context
 * @returns {Slice | undefined} The outermost open slice around it on this thread.
 */
function outermostOf(context) {
  let outermost;
  for (let slice = context.slice; slice !== undefined; slice = slice.outer) {
    if (slice.isOpen) outermost = slice;
  }
  return outermost;
}

/** @param {{ context: Context, taskId: number }} slice The next request is about it. */
function aimAt(slice) {
  slice.context.store(OPERAND);
  number[0] = slice.taskId;
}

/** @param {Slice} slice */
const isRecorded = (slice) => slice.isOpen && gate[0] !== 0;

/**
 * Sets attributes, and whatever else an end's fields can. The last value wins.
 *
 * @param {Slice} slice
 * @param {Fields} fields
 * @param {number} from The index to start at.
 */
function annotate(slice, fields, from = 0) {
  if (!isRecorded(slice)) return;
  while (from < fields.length) {
    from = putFields(fields, from);
    aimAt(slice);
    requestAside(ANNOTATION);
  }
}

/**
 * As annotate, for one field.
 *
 * @param {Slice} slice
 * @param {string | number} key
 * @param {Fields[number]} value
 */
function setField(slice, key, value) {
  if (!isRecorded(slice)) return;
  if (typeof key === 'string' && requestAttribute(slice.taskId, key, value)) return;
  putOneField(key, value);
  aimAt(slice);
  requestAside(ANNOTATION);
}

/** @type {(slice: Slice, name: string) => void} A name that the app gave stands. */
const rename = (slice, name) => setField(slice, Field.RENAME, name);

/**
 * @param {Slice} slice
 * @param {string | undefined} stack For the slice's next failure or event.
 */
function giveStack(slice, stack) {
  if (!stack || !isRecorded(slice)) return;
  putOneField(Field.TEXT, stack);
  aimAt(slice);
  requestAside(STACK_PIECE);
}

/**
 * Marks it failed, and leaves it open.
 *
 * @param {Slice} slice
 * @param {Fields} fields Such as Field.ERROR.
 */
function markFailed(slice, fields) {
  if (!isRecorded(slice)) return;
  slice.hasFailed = true;
  putFields(fields, 0);
  aimAt(slice);
  requestAside(ANNOTATION | FAILED);
}

/**
 * @param {Slice} slice
 * @param {number} code
 * @param {string} name
 * @param {Fields} fields What does not fit one record is counted as dropped.
 */
function addRecord(slice, code, name, fields) {
  if (!isRecorded(slice)) return;
  const left = fields.length - putFields(fields, 0);
  if (left > 0) addField(Field.DROPPED, left / 2);
  aimAt(slice);
  requestLaidOut(code, name);
}

/** @type {(slice: Slice, name: string, fields: Fields) => void} */
const addEvent = (slice, name, fields) => addRecord(slice, SLICE_EVENT, name, fields);

/** @type {(slice: Slice, fields: Fields) => void} The first field is Field.LINKED. */
const addLink = (slice, fields) => addRecord(slice, SLICE_LINK, '', fields);

/**
 * @param {number} code
 * @param {Context} from
 * @param {string} name
 * @param {Fields} [fields]
 */
function open(code, from, name, fields) {
  if (isMuted(from)) return MUTE;
  const isPlain = fields === undefined || gate[0] === 0;
  const next = isPlain ? 0 : putFields(fields, 0);
  from.store(OPERAND);
  if (isPlain) requestNamed(code, name);
  else requestLaidOut(code, name);

  const isAside = code === Action.OPEN_ASIDE;
  const context = isAside ? from : readContext(words, OPERAND, from);
  const slice = new Slice(name, context, number[0], context.isValid ? context.slice : from.slice);
  if (!isAside && context.isValid) context.slice = slice;
  if (!isPlain && next < fields.length) annotate(slice, fields, next);
  return slice;
}

/**
 * @param {Context} parent
 * @param {Fields} [fields]
 * @returns {Fields | undefined} Outside a chain no span leads to the parent, so these name it.
 */
function withParent(parent, fields) {
  const outer = parent.isValid ? undefined : nearestOpen(parent.slice);
  return outer === undefined ? fields : [Field.PARENT_TASK, outer.taskId, ...(fields ?? [])];
}

/**
 * Opens a slice under the current one that nothing will run in, and so needs no span.
 *
 * @param {string} name
 * @param {Fields} [fields]
 */
function openAside(name, fields) {
  const parent = capture();
  return open(Action.OPEN_ASIDE, parent, name, withParent(parent, fields));
}

/**
 * Opens a slice in a child of the span of `parent`. Outside a chain its context has none either.
 *
 * @param {Context} parent
 * @param {string} name
 * @param {number} kind
 * @param {Fields} [fields]
 */
function openUnder(parent, name, kind, fields) {
  return open(Action.OPEN_CHILD | (kind << 16), parent, name, withParent(parent, fields));
}

/**
 * The same under the current context. A span that is still due is skipped: nobody has seen it.
 *
 * @param {string} name
 * @param {number} kind
 * @param {Fields} [fields]
 */
function openChild(name, kind, fields) {
  return openUnder(capture(), name, kind, fields);
}

/**
 * As openChild, but outside a chain it starts one with `flags`.
 *
 * @param {string} name
 * @param {number} flags
 */
function openRun(name, flags) {
  return open(Action.OPEN_RUN | (flags << 8), capture(), name);
}

/**
 * Opens the slice of a span from joinTraceparent, or of a new chain if `span` has none.
 *
 * @param {Context} span
 * @param {string} name
 * @param {number} kind
 * @param {Fields} [fields]
 */
function openIn(span, name, kind, fields) {
  return open(Action.OPEN_IN | (kind << 16), span, name, fields);
}

/**
 * Only the first call counts.
 *
 * @param {Slice} slice
 * @param {boolean} hasFailed
 * @param {Fields} [fields]
 */
function close(slice, hasFailed, fields) {
  if (isRecorded(slice)) {
    const code = hasFailed || slice.hasFailed ? Action.CLOSE | FAILED : Action.CLOSE;
    const fits = fields !== undefined && putFields(fields, 0) >= fields.length;
    if (fields !== undefined && !fits) annotate(slice, fields);
    aimAt(slice);
    if (fits) requestLaidOut(code, slice.name);
    else requestNamed(code, slice.name);
  }
  slice.isOpen = false;
  // A timer or a socket can keep its context for long, and must not pin a request through it.
  slice.owner = undefined;
  // Or a job that starts its next round from inside this one would keep every round alive.
  slice.outer = nearestOpen(slice.outer);
}

/**
 * Closes a slice that was given up, which is no failure.
 *
 * @param {Slice} slice
 * @param {string} reason
 * @param {Fields} fields
 */
function cancel(slice, reason, fields = []) {
  close(slice, false, [Field.CANCELLED, reason, ...fields]);
}

/**
 * @param {{ context: Context, taskId: number, foreignId?: string | undefined }} slice
 * @returns {string | undefined} The W3C value that makes a receiver this slice's child.
 */
function traceparentOf(slice) {
  if (!slice.context.isValid) return undefined;
  aimAt(slice);
  const value = addon.writeTraceparent();
  const { foreignId } = slice;
  return foreignId === undefined ? value : value.slice(0, 36) + foreignId + value.slice(52);
}

/**
 * @param {string} traceparent
 * @param {string} [tracestate] Already checked.
 * @returns {Context} A new child span of the sender's, or NONE if the value is malformed.
 */
function joinTraceparent(traceparent, tracestate) {
  addon.joinTraceparent(traceparent);
  return readContext(words, OPERAND, undefined, tracestate);
}

module.exports = {
  MUTED,
  Slice,
  SliceKind,
  addEvent,
  addLink,
  annotate,
  cancel,
  close,
  giveStack,
  isMuted,
  isRecorded,
  joinTraceparent,
  markFailed,
  nearestOpen,
  openAside,
  openChild,
  openIn,
  openRun,
  openUnder,
  outermostOf,
  rename,
  setField,
  traceparentOf,
};
