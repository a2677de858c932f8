'use strict';

// What the integrations share: a call into a library, which ends in a callback or a promise.

const { NONE } = require('../../context/context');
const { callUnder, capture, set } = require('../../context/current');
const { closeWithOutcome } = require('../../context/outcome');
const { replace } = require('../patch');
const { warnOfFault } = require('./faults');
const { sideTable } = require('./side-table');

/** @typedef {import('../../context/context').Context} Context */
/** @typedef {import('../../context/slices').Slice} Slice */

/**
 * @param {(...args: any[]) => unknown} fn
 * @param {Context} context
 * @returns {(this: unknown, ...args: any[]) => unknown}
 */
function bound(fn, context = capture()) {
  return function (...args) {
    return callUnder(context, fn, this, args);
  };
}

class Call {
  caller = capture();
  /** @type {Context | undefined} What the library's own code runs under, if not the caller's. */
  inside = undefined;
  /** Whether a callback or an event will end it, rather than its result. */
  endsLater = false;

  /** @param {Slice} [slice] Without one, the call only keeps its caller's id. */
  constructor(slice) {
    this.slice = slice;
  }

  /**
   * Only the first counts.
   *
   * @param {unknown} [error]
   */
  end(error) {
    const { slice } = this;
    this.slice = undefined;
    if (slice !== undefined) this.close(slice, error ?? undefined);
  }

  /**
   * @param {Slice} slice
   * @param {unknown} error
   */
  close(slice, error) {
    closeWithOutcome(slice, error !== undefined, error);
  }

  /**
   * Wraps an error-first callback so that it ends the call, and runs under the caller's id.
   *
   * @param {(...args: any[]) => unknown} fn
   */
  callback(fn) {
    const call = this;
    call.endsLater = true;
    /** @type {(this: unknown, ...args: unknown[]) => unknown} */
    return function (...args) {
      call.end(args[0]);
      return callUnder(call.caller, fn, this, args);
    };
  }

  /** @param {any} result What the library returned. A promise comes back as a new one. */
  follow(result) {
    if (this.slice === undefined || this.endsLater) return result;
    if (typeof result?.then !== 'function') {
      this.end();
      return result;
    }
    return result.then(
      (/** @type {unknown} */ value) => {
        this.end(this.errorIn(value));
        return value;
      },
      (/** @type {unknown} */ error) => {
        this.end(error ?? String(error));
        throw error;
      },
    );
  }

  /**
   * @param {any} _value What the promise gave.
   * @returns {unknown} A failure that the library reports as a value.
   */
  errorIn(_value) {
    return undefined;
  }
}

/**
 * Traces a method. A fault in `begin` leaves that call untraced.
 *
 * @param {string} library
 * @param {any} owner
 * @param {string} key
 * @param {(self: any, args: any[]) => Call | undefined} begin May change `args`.
 */
function traceMethod(library, owner, key, begin) {
  if (typeof owner?.[key] !== 'function') throw new Error(`it has no ${key} method`);
  replace(
    owner,
    key,
    (original) =>
      function (...args) {
        let call;
        try {
          call = begin(this, args);
        } catch (error) {
          warnOfFault(library, error);
        }
        if (call === undefined) return Reflect.apply(original, this, args);
        let result;
        try {
          result =
            call.inside === undefined
              ? Reflect.apply(original, this, args)
              : callUnder(call.inside, original, this, args);
        } catch (error) {
          call.end(error);
          throw error;
        }
        return call.follow(result);
      },
  );
}

/**
 * Runs a method that opens something shared, such as a connection, outside every chain. Otherwise
 * all its later events would belong to the request that happened to open it.
 *
 * @param {string} library
 * @param {any} owner
 * @param {string} key A callback in its first argument keeps the caller's id.
 */
function detachMethod(library, owner, key) {
  traceMethod(library, owner, key, (_self, args) => {
    const call = new Call();
    call.inside = NONE;
    if (typeof args[0] === 'function') args[0] = bound(args[0]);
    return call;
  });
}

/** @type {Context[]} */
const outerContexts = [];

/**
 * For the `start` or `asyncStart` of a tracing channel, whose matching end must call `leave`.
 *
 * @param {Context} context
 */
function enter(context) {
  outerContexts.push(capture());
  set(context);
}

function leave() {
  const outer = outerContexts.pop();
  if (outer !== undefined) set(outer);
}

/**
 * As detachMethod, for what a tracing channel surrounds.
 *
 * @param {string} name
 */
function detachChannel(name) {
  return { [`tracing:${name}:start`]: () => enter(NONE), [`tracing:${name}:end`]: leave };
}

/**
 * The subscribers that make a Call of each operation on a tracing channel.
 *
 * @template {Call} C
 * @param {string} name
 * @param {(message: any) => C | undefined} begin
 * @param {import('./side-table').SideTable<C>} [calls] For a caller that subscribes to more.
 */
function traceChannel(name, begin, calls = sideTable()) {
  /** @param {any} message */
  const end = (message) => calls.get(message)?.end(message.error);
  return {
    /** @param {object} message */
    [`tracing:${name}:start`](message) {
      const call = begin(message);
      if (call !== undefined) calls.set(message, call);
    },
    [`tracing:${name}:error`]: end,
    [`tracing:${name}:asyncStart`]: end,
  };
}

module.exports = {
  Call,
  bound,
  detachChannel,
  detachMethod,
  enter,
  leave,
  traceChannel,
  traceMethod,
};
