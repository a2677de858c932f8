'use strict';

// Learns how a function's result settles, without changing what its caller sees.

const { isPromise } = require('node:util').types;

/** @typedef {(hasFailed: boolean, error?: unknown) => void} Settled */

/**
 * Watching a promise marks it as handled, so the caller gets a new one that can
 * still be an unhandled rejection.
 *
 * @template S
 * @param {PromiseLike<unknown>} promise
 * @param {S} subject
 * @param {(subject: S, hasFailed: boolean, error?: unknown) => void} finish
 */
function followPromise(promise, subject, finish) {
  const follower = promise.then(
    (value) => {
      finish(subject, false);
      return value;
    },
    (error) => {
      finish(subject, true, error);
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
 * Whether it is of a class of promises itself, of any realm or library, and no subclass. Such a
 * one is under way already, and its `then` gives another with all the same methods.
 *
 * @param {any} value
 */
function isOfPromiseClass(value) {
  const maker = value.constructor;
  if (maker === Promise) return true;
  if (typeof maker?.resolve !== 'function' || typeof maker.all !== 'function') return false;
  return Object.getPrototypeOf(Object.getPrototypeOf(maker.prototype)) === null;
}

/** @type {(settled: Settled, hasFailed: boolean, error?: unknown) => void} */
const tell = (settled, hasFailed, error) => settled(hasFailed, error);

/**
 * Makes the caller's own call of a method, and listens in on it.
 *
 * @param {any} thenable
 * @param {PropertyKey} key
 * @param {any[]} args
 * @param {Settled} settled
 */
function listenIn(thenable, key, args, settled) {
  /** @type {(handler: unknown) => (error: unknown) => unknown} */
  const noteError = (handler) => (error) => {
    settled(true, error);
    if (typeof handler !== 'function') throw error;
    return handler(error);
  };
  if (key === 'then') {
    const [onValue, onError, ...rest] = args;
    /** @param {unknown} value */
    const noteValue = (value) => {
      settled(false);
      return typeof onValue === 'function' ? onValue(value) : value;
    };
    return thenable.then(noteValue, noteError(onError), ...rest);
  }
  const result = thenable[key](
    ...(key === 'catch' && args.length === 1 ? [noteError(args[0])] : args),
  );
  if (result !== thenable && typeof result?.then === 'function') {
    return followResult(result, settled, tell);
  }
  // That call only built on it, or asked something.
  if (!followByUse(thenable, settled)) settled(false);
  return result;
}

/**
 * A query builder starts its work when it is used, and an API client's promise reads the body
 * then. Both have methods that their caller needs. So we wait for the caller to use one.
 *
 * @param {any} thenable
 * @param {Settled} settled
 */
function followByUse(thenable, settled) {
  const { onFirstUse } = require('./first-use');
  return onFirstUse(thenable, (key, args) => listenIn(thenable, key, args, settled));
}

/**
 * A subclass that kept the built-in `then` can be watched at once, even if nobody uses it. Our
 * own promise is the unhandled rejection until somebody does.
 *
 * @param {any} promise
 * @param {Settled} settled
 */
function followSubclass(promise, settled) {
  const { onFirstUse } = require('./first-use');
  /** @type {(error: unknown) => void} */
  let reject;
  const follower = new Promise((_, rejectFollower) => (reject = rejectFollower));
  promise.then(
    () => settled(false),
    (/** @type {unknown} */ error) => {
      settled(true, error);
      reject(error);
    },
  );
  return onFirstUse(promise, (key, args) => {
    follower.catch(() => {});
    return promise[key](...args);
  });
}

/**
 * @param {any} value
 * @param {Settled} finish
 * @returns {boolean} False if the object is frozen.
 */
function followOddThenable(value, finish) {
  if (!Object.isExtensible(value)) return false;
  let hasSettled = false;
  /** @type {Settled} */
  const settled = (hasFailed, error) => {
    if (!hasSettled) finish(hasFailed, error);
    hasSettled = true;
  };
  const isWatchable = isPromise(value) && value.then === Promise.prototype.then;
  return isWatchable ? followSubclass(value, settled) : followByUse(value, settled);
}

/**
 * Calls `finish` when `result` settles, or now if it is no promise.
 *
 * @template T, S
 * @param {T} result
 * @param {S} subject
 * @param {(subject: S, hasFailed: boolean, error?: unknown) => void} finish
 * @returns {T} What to give the caller.
 */
function followResult(result, subject, finish) {
  const value = /** @type {any} */ (result);
  try {
    if (typeof value?.then === 'function') {
      if (isOfPromiseClass(value)) return /** @type {T} */ (followPromise(value, subject, finish));
      if (followOddThenable(value, finish.bind(undefined, subject))) return result;
    }
  } catch {
    // A proxy or getter threw, so the result cannot be followed.
  }
  finish(subject, false);
  return result;
}

module.exports = { followResult };
