'use strict';

// The thread's current context, and the scopes that put the former one back.
// The shared memory is the truth: C may have changed it since JS last looked.

const { addon } = require('../core/binding');
const { NONE, endLifetime, readContext, withoutChain } = require('./context');
const { perThread } = require('../support/per-thread');
const { Action, request } = require('../core/requests');
const shared = require('../core/shared');

const { words, CURRENT, STATE, ENDED_COUNT, ENDED } = shared;
const { SPAN_DUE, UNRECORDED, CHANGED, HAS_ENDED } = shared;

/** @typedef {import('./context').Context} Context */

/** The key of scopes that a `finally` leaves. Hooks use async ids and -1. */
const CALL = -2;

function createCurrent() {
  let current = NONE;
  let root = NONE;
  let onUnscopedChange = () => {};

  // One entry for each open scope: its key, and what to put back.
  let depth = 0;
  const keys = [0];
  const outerContexts = [NONE];
  const outerStates = [0];

  function applyEnds() {
    for (let index = 0; index < words[ENDED_COUNT]; index++) {
      endLifetime(words[ENDED + 2 * index], words[ENDED + 2 * index + 1], current);
    }
    words[ENDED_COUNT] = 0;
  }

  function adoptChange() {
    if ((words[STATE] & HAS_ENDED) !== 0) applyEnds();
    words[STATE] &= SPAN_DUE | UNRECORDED;
    current = readContext(words, CURRENT, current);
  }

  /**
   * @param {Context} context
   * @param {number} state
   */
  function install(context, state) {
    const found = words[STATE];
    if ((found & HAS_ENDED) !== 0) applyEnds();
    if (context.lifetime?.hasEnded === 1) context = withoutChain(context);
    if (context !== current || (found & CHANGED) !== 0) {
      context.store(CURRENT);
      current = context;
    }
    words[STATE] = state;
  }

  /** The context for a callback that is registered now. Makes no span. */
  function capture() {
    if ((words[STATE] & CHANGED) !== 0) {
      adoptChange();
      if (depth === 0) onUnscopedChange();
    }
    return current;
  }

  /** The current context, with the span that JS and C would report. */
  function look() {
    if ((words[STATE] & SPAN_DUE) !== 0) request(Action.LOOK);
    return capture();
  }

  /** @param {Context} context Current until the running callback returns. */
  function set(context) {
    install(context, UNRECORDED);
    if (depth === 0) onUnscopedChange();
  }

  /**
   * @param {number} key
   * @param {Context} context
   * @param {number} state
   */
  function enter(key, context, state) {
    if ((words[STATE] & CHANGED) !== 0) adoptChange();
    keys[depth] = key;
    outerContexts[depth] = current;
    outerStates[depth] = words[STATE] | UNRECORDED;
    depth++;
    install(context, state);
  }

  /**
   * Also closes scopes that an uncaught exception left open inside it. Does
   * nothing for one that began before the hooks were installed.
   *
   * @param {number} key
   */
  function leave(key) {
    let at = depth - 1;
    while (at >= 0 && keys[at] !== key) at--;
    if (at >= 0) leaveFrom(at);
  }

  /** @param {number} at A depth. A stack overflow can have left scopes open above it. */
  function leaveFrom(at) {
    depth = at;
    install(outerContexts[at], outerStates[at]);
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
    const at = depth;
    try {
      enter(CALL, context, UNRECORDED);
      return args === undefined ? fn() : Reflect.apply(fn, self, args);
    } finally {
      if (depth > at) leaveFrom(at);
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
    const at = depth;
    try {
      enter(CALL, span, UNRECORDED);
      return fn();
    } finally {
      const isAlone = depth === at + 1;
      const last = capture();
      if (depth > at) leaveFrom(at);
      const isSame =
        last.isOfChain(span.chainLow, span.chainHigh) &&
        last.spanLow === span.spanLow &&
        last.spanHigh === span.spanHigh;
      if (isAlone && !isSame) set(last);
    }
  }

  /**
   * Drops what was set outside every scope, as by the main script.
   *
   * @returns {boolean} Whether this call is itself inside a scope.
   */
  function resetUnscoped() {
    if (depth === 0) {
      install(root, UNRECORDED);
      return false;
    }
    outerContexts[0] = root;
    outerStates[0] = UNRECORDED;
    return true;
  }

  addon.inheritChain();
  adoptChange();
  if (current.isInherited) root = current;

  return {
    capture,
    look,
    set,
    enter,
    leave,
    callUnder,
    callInSpan,
    resetUnscoped,
    /** What the thread was started under, and so what work that began before us runs under. */
    getRoot: () => root,
    /** @param {Context} context Set before the thread's own code runs. */
    setRoot(context) {
      root = context;
      set(context);
    },
    /** @param {() => void} listener */
    watchUnscoped(listener) {
      onUnscopedChange = listener;
    },
  };
}

module.exports = perThread('current', createCurrent);
