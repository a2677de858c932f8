'use strict';

// Learns how a function's result settles, without changing what its caller sees.

const { Field } = require('../core/requests');
const { close } = require('./slices');

/** @typedef {import('./slices').Slice} Slice */
/** @typedef {(slice: Slice, hasFailed: boolean, error?: unknown) => void} Finish */

/** @param {any} error */
function describeError(error) {
  try {
    if (Object(error) !== error) return String(error);
    return typeof error.message === 'string' ? `${error.name}: ${error.message}` : undefined;
  } catch {
    return undefined;
  }
}

/** @type {Finish} */
function closeWithOutcome(slice, hasFailed, error) {
  close(slice, hasFailed, hasFailed ? [Field.ERROR, describeError(error)] : undefined);
}

/**
 * Watching a promise marks it as handled, so the caller gets a new one that can
 * still be an unhandled rejection.
 *
 * @param {Promise<unknown>} promise
 * @param {Slice} slice
 * @param {Finish} finish
 */
function followPromise(promise, slice, finish) {
  const follower = promise.then(
    (value) => {
      finish(slice, false);
      return value;
    },
    (error) => {
      finish(slice, true, error);
      throw error;
    },
  );
  // Such as the `child` of a promisified exec, or the async iterator of a paged list.
  for (const key of Reflect.ownKeys(promise)) {
    // Async hooks have given the follower ids of its own.
    if (Object.hasOwn(follower, key)) continue;
    const property = Object.getOwnPropertyDescriptor(promise, key);
    if (property !== undefined) Object.defineProperty(follower, key, property);
  }
  return follower;
}

/**
 * A query builder starts its work when `then` is called, and has other methods that
 * its caller needs. So we wait for the caller's own `then`, and listen in on that.
 *
 * @param {any} thenable
 * @param {Slice} slice
 * @param {Finish} finish
 * @returns {boolean} False if the object is frozen.
 */
function followThenable(thenable, slice, finish) {
  const own = Object.getOwnPropertyDescriptor(thenable, 'then');
  /** @type {(onValue: unknown, onError: unknown) => unknown} */
  const then = (onValue, onError) => {
    if (own === undefined) delete thenable.then;
    else Object.defineProperty(thenable, 'then', own);
    return thenable.then(
      (/** @type {unknown} */ value) => {
        finish(slice, false);
        return typeof onValue === 'function' ? onValue(value) : value;
      },
      (/** @type {unknown} */ error) => {
        finish(slice, true, error);
        if (typeof onError !== 'function') throw error;
        return onError(error);
      },
    );
  };
  return Reflect.defineProperty(thenable, 'then', {
    value: then,
    configurable: true,
    writable: true,
  });
}

/**
 * Calls `finish` when `result` settles, or now if it is no promise.
 *
 * @template T
 * @param {T} result
 * @param {Slice} slice
 * @param {Finish} finish
 * @returns {T} What to give the caller.
 */
function followResult(result, slice, finish) {
  const value = /** @type {any} */ (result);
  try {
    if (typeof value?.then === 'function') {
      if (value.constructor === Promise || isPromiseOfOtherRealm(value)) {
        return /** @type {T} */ (followPromise(value, slice, finish));
      }
      if (followThenable(value, slice, finish)) return result;
    }
  } catch {
    // A proxy or getter threw, so the result cannot be followed.
  }
  finish(slice, false);
  return result;
}

/** @param {object} value */
function isPromiseOfOtherRealm(value) {
  return value.constructor?.name === 'Promise' && require('node:util').types.isPromise(value);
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

module.exports = { callInSlice, closeWithOutcome };
