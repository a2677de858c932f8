'use strict';

// The thread's current context, and the scopes that put the former one back. Nothing outside
// this file and mechanisms/ knows what carries a context from callback to callback.

const { addon, unavailable } = require('../core/binding');
const { words, CURRENT } = require('../core/shared');
const { perThread } = require('../support/per-thread');
const { setting } = require('../support/settings');
const { warnOnce } = require('../support/warn');
const { NONE, readContext } = require('./context');

/** @typedef {import('./context').Context} Context */

/**
 * @typedef {object} Mechanism
 * @property {() => Context} capture The context for a callback that is registered now. Makes no
 *   span.
 * @property {() => Context} look The current context, with the span that JS and C would report.
 * @property {(context: Context) => void} set Makes it current until the running callback returns.
 * @property {() => number} depth How many scopes are open.
 * @property {(context: Context) => void} enter Opens a scope.
 * @property {(depth: number) => void} leaveFrom Closes scopes until `depth` are left. A stack
 *   overflow can have left several open.
 * @property {(context: Context) => void} setRoot
 * @property {(promise: object) => Context | undefined} contextOfPromise For an unhandled
 *   rejection: where the promise was made or rejected, if that is known.
 * @property {() => void} followCallbacks Allows the async hooks that the rules of the guide need.
 *   A library that only adds markers does without.
 */

/** @returns {Mechanism} */
function chooseMechanism() {
  const variable = 'HITRACE_CONTEXT';
  const wish = setting(variable)?.toLowerCase() ?? 'auto';
  if (wish !== 'auto' && wish !== 'hooks') {
    warnOnce(variable, `ignoring ${variable}=${process.env[variable]}: expected auto|hooks`);
  }
  const frames = wish === 'hooks' ? undefined : require('./mechanisms/frames').start();
  return frames ?? require('./mechanisms/hooks');
}

function createCurrent() {
  // Before the probe, which uses the same memory. C may have set an id before JS was loaded.
  addon.inheritChain();
  const first = readContext(words, CURRENT);
  const mechanism = chooseMechanism();
  const { capture, look, set, depth, enter, leaveFrom } = mechanism;
  let root = NONE;
  addon.noteMechanism();

  /** @type {{ context: Context, depth: number } | undefined} */
  let unwound;

  /**
   * Catching the exception would change the place that Node prints for it, so all that we know is
   * that one is on its way. It has been caught once an outer scope returns, or a microtask runs.
   *
   * @param {Context} context
   * @param {number} at
   * @param {boolean} hasReturned
   */
  function noteExit(context, at, hasReturned) {
    if (unwound === undefined) {
      unwound = { context, depth: at };
      Promise.resolve().then(() => void (unwound = undefined));
    } else if (hasReturned && at < unwound.depth) {
      unwound = undefined;
    } else if (!hasReturned && at >= unwound.depth) {
      unwound = { context, depth: at };
    }
  }

  /**
   * Calls `fn` under exactly `context`.
   *
   * @template T
   * @param {Context} context
   * @param {(...args: any[]) => T} fn
   * @param {unknown} [self]
   * @param {ArrayLike<unknown>} [args]
   * @returns {T}
   */
  function callUnder(context, fn, self, args) {
    const at = depth();
    let hasReturned = false;
    try {
      enter(context);
      const result = args === undefined ? fn() : Reflect.apply(fn, self, args);
      hasReturned = true;
      return result;
    } finally {
      if (depth() > at) leaveFrom(at);
      if (!hasReturned || unwound !== undefined) noteExit(context, at, hasReturned);
    }
  }

  /**
   * Like callUnder, but `begin`, `end` and `setId` in `fn` outlast it.
   *
   * @template T
   * @param {Context} span
   * @param {() => T} fn
   * @returns {T}
   */
  function callInSpan(span, fn) {
    const at = depth();
    let hasReturned = false;
    try {
      enter(span);
      const result = fn();
      hasReturned = true;
      return result;
    } finally {
      const isAlone = depth() === at + 1;
      const last = capture();
      if (depth() > at) leaveFrom(at);
      if (!hasReturned || unwound !== undefined) noteExit(span, at, hasReturned);
      const isSame =
        last.isOfChain(span.chainLow, span.chainHigh) &&
        last.spanLow === span.spanLow &&
        last.spanHigh === span.spanHigh;
      if (isAlone && !isSame) set(last);
    }
  }

  /** @param {Context} context Set before the thread's own code runs. */
  function setRoot(context) {
    root = context;
    mechanism.setRoot(context);
    set(context);
  }

  if (first.isInherited) setRoot(first);
  else if (first.isValid) set(first);

  return {
    capture,
    look,
    set,
    callUnder,
    callInSpan,
    /** What the thread was started under, and so what work that began before us runs under. */
    getRoot: () => root,
    setRoot,
    /** The innermost scope that an exception has just left, unless that is known to be caught. */
    unwoundFrom: () => unwound?.context,
    contextOfPromise: mechanism.contextOfPromise,
    followCallbacks: unavailable === undefined ? mechanism.followCallbacks : () => {},
  };
}

module.exports = perThread('current', createCurrent);
