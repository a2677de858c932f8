'use strict';

// hiTraceMeter. With literal arguments the optimiser folds the checks away, so a
// marker that is not recorded costs the test of the gate.

const { deriveContext } = require('../context/context');
const { callInSpan, capture } = require('../context/current');
const { callInSlice, closeWithOutcome } = require('../context/outcome');
const { Action, Field, request, requestNamed, requestWithFields } = require('../core/requests');
const { words, number, gate, OPERAND } = require('../core/shared');
const { INERT_SLICE, hold, holdOwn, readAttributes } = require('./slice');
const { SliceKind, nearestOpen, openAside, openChild, outermostOf } = require('../context/slices');
const { warnOfArgument } = require('../support/warn');

/** @typedef {typeof import('../types/meter')} Meter */

const { END, BEGIN, ASYNC_BEGIN, ASYNC_END, COUNTER, EXACT_COUNTER } = Action;

const HiTraceOutputLevel = Object.freeze({ DEBUG: 0, INFO: 1, CRITICAL: 2, COMMERCIAL: 3, MAX: 3 });
const { COMMERCIAL } = HiTraceOutputLevel;

/** @type {(call: string, argument: string, expected: string, value: unknown) => false} */
const refuse = (call, argument, expected, value) =>
  warnOfArgument(`hiTraceMeter.${call}`, argument, expected, value);

/** @type {(call: string, argument: string, value: unknown) => boolean} */
const isText = (call, argument, value) =>
  typeof value === 'string' ||
  value === undefined ||
  value === null ||
  refuse(call, argument, 'a string', value);

/** @type {(call: string, level: unknown) => boolean} */
const isLevel = (call, level) =>
  (typeof level === 'number' && level > -1 && level < 4) ||
  refuse(call, 'level', 'a HiTraceOutputLevel, 0 to 3', level);

/** @type {(call: string, taskId: unknown) => boolean} */
const isTaskId = (call, taskId) =>
  typeof taskId === 'number' || refuse(call, 'taskId', 'a number', taskId);

/**
 * @param {number} type
 * @param {number} level
 * @param {string | undefined} name
 * @param {number} value
 */
function mark(type, level, name, value) {
  number[0] = value;
  requestNamed(type | (level << 8), name ?? '');
}

/**
 * @param {number} level
 * @param {string | undefined} name
 * @param {bigint} count
 */
function markBigCount(level, name, count) {
  if (BigInt.asIntN(64, count) !== count) return mark(COUNTER, level, name, Number(count));
  words[OPERAND] = Number(BigInt.asIntN(32, count));
  words[OPERAND + 1] = Number(count >> 32n);
  requestNamed(EXACT_COUNTER | (level << 8), name ?? '');
}

/** @type {Meter['startTrace']} */
function startTrace(name, taskId) {
  if (isText('startTrace', 'name', name) && isTaskId('startTrace', taskId) && gate[0] !== 0) {
    mark(ASYNC_BEGIN, COMMERCIAL, name, taskId);
  }
}

/** @type {Meter['finishTrace']} */
function finishTrace(name, taskId) {
  if (isText('finishTrace', 'name', name) && isTaskId('finishTrace', taskId) && gate[0] !== 0) {
    mark(ASYNC_END, COMMERCIAL, name, taskId);
  }
}

/**
 * @param {any} level
 * @param {any} name
 * @param {unknown} value
 */
function count(level, name, value) {
  if (!isLevel('traceByValue', level) || !isText('traceByValue', 'name', name)) return;
  if (typeof value === 'number') {
    if (gate[0] !== 0) mark(COUNTER, level, name, value);
  } else if (typeof value !== 'bigint') {
    refuse('traceByValue', 'count', 'a number or a bigint', value);
  } else if (gate[0] !== 0) {
    markBigCount(level, name, value);
  }
}

/**
 * The first argument's type picks the overload, so surplus arguments do no harm.
 *
 * @param {unknown} first
 * @param {unknown} second
 * @param {unknown} [third]
 */
function traceByValue(first, second, third) {
  if (typeof first === 'number') count(first, second, third);
  else count(COMMERCIAL, first, second);
}

/** @type {Meter['startSyncTrace']} */
function startSyncTrace(level, name, customArgs) {
  const call = 'startSyncTrace';
  if (!isLevel(call, level) || !isText(call, 'name', name)) return;
  if (!isText(call, 'customArgs', customArgs) || gate[0] === 0) return;
  if (!customArgs) mark(BEGIN, level, name, 0);
  else requestWithFields(BEGIN | (level << 8), name ?? '', [Field.ARGS, customArgs]);
}

/** @type {Meter['finishSyncTrace']} */
function finishSyncTrace(level) {
  if (isLevel('finishSyncTrace', level) && gate[0] !== 0) request(END | (level << 8));
}

/** @type {Meter['startAsyncTrace']} */
function startAsyncTrace(level, name, taskId, customCategory, customArgs) {
  const call = 'startAsyncTrace';
  if (!isLevel(call, level) || !isText(call, 'name', name) || !isTaskId(call, taskId)) return;
  if (!isText(call, 'customCategory', customCategory)) return;
  if (!isText(call, 'customArgs', customArgs) || gate[0] === 0) return;
  if (!customCategory && !customArgs) return mark(ASYNC_BEGIN, level, name, taskId);
  number[0] = taskId;
  const fields = [Field.CATEGORY, customCategory, Field.ARGS, customArgs];
  requestWithFields(ASYNC_BEGIN | (level << 8), name ?? '', fields);
}

/** @type {Meter['finishAsyncTrace']} */
function finishAsyncTrace(level, name, taskId) {
  const call = 'finishAsyncTrace';
  if (isLevel(call, level) && isText(call, 'name', name) && isTaskId(call, taskId)) {
    if (gate[0] !== 0) mark(ASYNC_END, level, name, taskId);
  }
}

/** @type {(call: string, attributes: unknown) => import('../support/fields').Fields | undefined} */
const fieldsOf = (call, attributes) =>
  attributes === undefined ? undefined : readAttributes(call, attributes);

/**
 * A function in second place is `fn`, so surplus arguments do no harm.
 *
 * @param {string} name
 * @param {any} second
 * @param {any} [third]
 */
function trace(name, second, third) {
  const hasAttributes = typeof second !== 'function' && third !== undefined;
  const fn = hasAttributes ? third : second;
  if (typeof fn !== 'function') return void refuse('trace', 'fn', 'a function', fn);
  if (!isText('trace', 'name', name) || gate[0] === 0) return fn();
  const fields = hasAttributes ? fieldsOf('hiTraceMeter.trace', second) : undefined;
  const slice = openChild(name ?? '', SliceKind.INTERNAL, fields);
  if (!slice.isOpen) return fn();
  const { context } = slice;
  if (!context.isValid) slice.context = deriveContext(context, slice, context.local);
  return callInSlice(slice, callInSpan, fn, closeWithOutcome);
}

/** @type {Meter['startSlice']} */
function startSlice(name, attributes) {
  if (!isText('startSlice', 'name', name) || gate[0] === 0) return INERT_SLICE;
  return holdOwn(openAside(name ?? '', fieldsOf('hiTraceMeter.startSlice', attributes)));
}

/** @type {Meter['activeSlice']} */
function activeSlice() {
  return gate[0] === 0 ? INERT_SLICE : hold(nearestOpen(capture().slice));
}

/** @type {Meter['requestSlice']} */
function requestSlice() {
  return gate[0] === 0 ? INERT_SLICE : hold(outermostOf(capture()));
}

/** @type {Meter} */
const hiTraceMeter = {
  HiTraceOutputLevel,
  startTrace,
  finishTrace,
  traceByValue,
  startSyncTrace,
  finishSyncTrace,
  startAsyncTrace,
  finishAsyncTrace,
  trace,
  startSlice,
  activeSlice,
  requestSlice,
  isTraceEnabled: () => gate[0] !== 0,
  registerTraceListener: (callback) => require('./listeners').registerTraceListener(callback),
  unregisterTraceListener: (index) => require('./listeners').unregisterTraceListener(index),
};

module.exports = { hiTraceMeter };
