'use strict';

// Carries the context with async hooks, which write it to the shared memory at each switch.
// That memory is the truth: C may have changed it since JS last looked.

const { executionAsyncResource } = require('node:async_hooks');
const { Action, request } = require('../../core/requests');
const shared = require('../../core/shared');
const { Stamp } = require('../../support/stamp');
const { NONE, applyEnds, readContext, withoutChain } = require('../context');
const { contextOfAddonCallback, isOfAddon, noteAddonResource } = require('./addon-resources');
const { contextOfCallback, hookResources } = require('./resources');

const { words, CURRENT, STATE, SPAN_DUE, UNRECORDED, CHANGED, HAS_ENDED } = shared;

/** @typedef {import('../context').Context} Context */

/** The keys of scopes that are not a resource's, which has its async id. */
const PROMISE_JOB = -1;
const CALL = -2;

let current = NONE;
let root = NONE;
let isFollowing = false;
let isResetDue = false;

// One entry for each open scope: its key, and what to put back.
let depth = 0;
const keys = [0];
const outerContexts = [NONE];
const outerStates = [0];

function adoptChange() {
  if ((words[STATE] & HAS_ENDED) !== 0) applyEnds(current);
  words[STATE] &= SPAN_DUE | UNRECORDED;
  current = readContext(words, CURRENT, current);
}

/**
 * @param {Context} context
 * @param {number} state
 */
function install(context, state) {
  const found = words[STATE];
  if ((found & HAS_ENDED) !== 0) applyEnds(current);
  if (context.lifetime?.hasEnded === 1) context = withoutChain(context);
  if (context !== current || (found & CHANGED) !== 0) {
    context.store(CURRENT);
    current = context;
  }
  words[STATE] = state;
}

function capture() {
  if ((words[STATE] & CHANGED) !== 0) {
    adoptChange();
    if (depth === 0) resetSoon();
  }
  return current;
}

/**
 * @param {number} key
 * @param {Context} context
 * @param {number} state
 */
function enterScope(key, context, state) {
  if ((words[STATE] & CHANGED) !== 0) adoptChange();
  keys[depth] = key;
  outerContexts[depth] = current;
  outerStates[depth] = words[STATE] | UNRECORDED;
  depth++;
  install(context, state);
}

/** @param {number} at */
function leaveFrom(at) {
  depth = at;
  install(outerContexts[at], outerStates[at]);
}

/**
 * Also closes scopes that an uncaught exception left open inside it. Does
 * nothing for one that began before the hooks were installed.
 *
 * @param {number} key
 */
function leaveScope(key) {
  let at = depth - 1;
  while (at >= 0 && keys[at] !== key) at--;
  if (at >= 0) leaveFrom(at);
}

/** Drops what was set outside every scope, as by the main script. */
function reset() {
  isResetDue = false;
  if (depth > 0) {
    outerContexts[0] = root;
    outerStates[0] = UNRECORDED;
    return;
  }
  install(root, UNRECORDED);
  require('../../support/warn').warnOnce(
    'hooks',
    'async hooks do not fire in this runtime, so ids do not follow callbacks or promises; ' +
      'use hiTraceChain.bind or runWith',
  );
}

/** No hook tells when the main script returns, but microtasks run next. */
function resetSoon() {
  if (isResetDue || !isFollowing) return;
  isResetDue = true;
  // Not queueMicrotask, which fake timers replace.
  Promise.resolve().then(reset);
}

/** V8 is slow to find that a private field is absent, so a thread with no chain never asks. */
let hasStampedPromise = false;

// Two classes keep the promise path monomorphic. No stamp means the root context.
class PromiseStamp extends Stamp {
  #context = capture();

  /** @param {object} promise */
  static read(promise) {
    return hasStampedPromise && #context in promise ? promise.#context : undefined;
  }
}

class ResourceStamp extends Stamp {
  #context = capture();

  /** @param {object} resource Node reuses some, such as a refreshed timer. */
  static write(resource) {
    if (#context in resource) resource.#context = capture();
    else if (capture() !== root) new ResourceStamp(resource);
  }

  /** @param {object} resource */
  static read(resource) {
    return #context in resource ? resource.#context : undefined;
  }
}

/** @type {import('node:v8').HookCallbacks} */
const promiseCallbacks = {
  init(promise) {
    if (capture() === root) return;
    hasStampedPromise = true;
    new PromiseStamp(promise);
  },
  before(promise) {
    const context = PromiseStamp.read(promise) ?? root;
    enterScope(PROMISE_JOB, context, context.callbackState);
  },
  after() {
    leaveScope(PROMISE_JOB);
  },
};

/** @type {import('node:async_hooks').HookCallbacks} */
const resourceCallbacks = {
  init(asyncId, type, _trigger, resource) {
    if (type === 'PROMISE') return;
    if (isOfAddon(type, resource)) noteAddonResource(asyncId, resource, capture());
    else ResourceStamp.write(resource);
  },
  before(asyncId) {
    const resource = executionAsyncResource();
    const stamped = contextOfAddonCallback(asyncId) ?? ResourceStamp.read(resource);
    if (stamped === undefined && PromiseStamp.read(resource) !== undefined) return;
    const context = contextOfCallback(stamped ?? root);
    enterScope(asyncId, context, context.callbackState);
  },
  after: leaveScope,
};

/** @type {import('../current').Mechanism} */
module.exports = {
  capture,
  look() {
    if ((words[STATE] & SPAN_DUE) !== 0) request(Action.LOOK);
    return capture();
  },
  set(context) {
    install(context, UNRECORDED);
    if (depth === 0) resetSoon();
  },
  depth: () => depth,
  enter: (context) => enterScope(CALL, context, UNRECORDED),
  leaveFrom,
  contextOfPromise: PromiseStamp.read,
  setRoot(context) {
    root = context;
  },
  followCallbacks() {
    if (isFollowing) return;
    isFollowing = true;
    try {
      hookResources(resourceCallbacks);
      require('node:v8').promiseHooks.createHook(promiseCallbacks);
    } catch {
      // A runtime without them gets the warning of reset().
    }
    // Once now, which covers an id that C set earlier, and finds out whether hooks fire.
    resetSoon();
  },
};
