'use strict';

// Ends a slice as the function inside it did: returned, threw, settled or was aborted.

const { Field } = require('../support/fields');
const { describeFailure, isCancellation } = require('../support/failure');
const { cancel, close, giveStack, isRecorded, markFailed } = require('./slices');
const { followResult } = require('../support/settling');

/** @typedef {import('./slices').Slice} Slice */
/** @typedef {(slice: Slice, hasFailed: boolean, error?: unknown) => void} Finish */

/**
 * Records the error's stack, and returns the fields that must follow it.
 *
 * @param {Slice} slice
 * @param {unknown} error
 */
function fieldsOfFailure(slice, error) {
  const { type, text, stack } = describeFailure(error);
  giveStack(slice, stack);
  return [Field.ERROR, text, Field.ERROR_TYPE, type];
}

/**
 * Marks it failed, with the error's type, message, stack and causes. It stays open.
 *
 * @param {Slice} slice
 * @param {unknown} error
 */
function fail(slice, error) {
  if (isRecorded(slice)) markFailed(slice, fieldsOfFailure(slice, error));
}

/** @type {Finish} */
function closeWithOutcome(slice, hasFailed, error) {
  if (!hasFailed || !isRecorded(slice)) close(slice, false);
  else if (isCancellation(error)) cancel(slice, 'aborted');
  else close(slice, true, fieldsOfFailure(slice, error));
}

/**
 * Calls `fn` by way of `call`, and `finish` once it has returned, thrown or settled.
 *
 * @template T
 * @param {Slice} slice
 * @param {(context: import('./context').Context, fn: () => T) => T} call
 * @param {() => T} fn
 * @param {Finish} finish
 * @returns {T}
 */
function callInSlice(slice, call, fn, finish) {
  let result;
  try {
    result = call(slice.context, fn);
  } catch (error) {
    finish(slice, true, error);
    throw error;
  }
  return followResult(result, slice, finish);
}

module.exports = { callInSlice, closeWithOutcome, describeFailure, fail, isCancellation };
