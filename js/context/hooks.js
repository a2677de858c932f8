'use strict';

// Makes each callback and continuation start under the context that was current
// where it was registered. Loading this module installs the hooks.

const { createHook, executionAsyncResource } = require('node:async_hooks');
const { unavailable } = require('../core/binding');
const { capture, enter, leave, getRoot, resetUnscoped, watchUnscoped } = require('./current');
const { perThread } = require('../support/per-thread');
const { Stamp } = require('../support/stamp');

/** @typedef {import('./context').Context} Context */

const PROMISE_JOB = -1;

/** V8 is slow to find that a private field is absent, so a thread with no chain never asks. */
let hasStampedPromise = false;

// Two classes keep the promise path monomorphic. No stamp means the root context.
class PromiseStamp extends Stamp {
  /** @type {Context} */
  #context = capture();

  /** @param {object} promise */
  static read(promise) {
    return hasStampedPromise && #context in promise ? promise.#context : undefined;
  }
}

class ResourceStamp extends Stamp {
  /** @type {Context} */
  #context = capture();

  /** @param {object} resource Node reuses some, such as a refreshed timer. */
  static write(resource) {
    if (#context in resource) resource.#context = capture();
    else if (capture() !== getRoot()) new ResourceStamp(resource);
  }

  /** @param {object} resource */
  static read(resource) {
    return #context in resource ? resource.#context : undefined;
  }
}

const promiseCallbacks = {
  /** @param {Promise<unknown>} promise */
  init(promise) {
    if (capture() === getRoot()) return;
    hasStampedPromise = true;
    new PromiseStamp(promise);
  },
  /** @param {Promise<unknown>} promise */
  before(promise) {
    const context = PromiseStamp.read(promise) ?? getRoot();
    enter(PROMISE_JOB, context, context.callbackState);
  },
  after() {
    leave(PROMISE_JOB);
  },
};

// These get promises too once another hook asks Node to track them.
const resourceCallbacks = {
  /** @type {(id: number, type: string, trigger: number, resource: object) => void} */
  init(_id, type, _trigger, resource) {
    if (type !== 'PROMISE') ResourceStamp.write(resource);
  },
  /** @param {number} asyncId */
  before(asyncId) {
    const resource = executionAsyncResource();
    let context = ResourceStamp.read(resource);
    if (context === undefined) {
      if (PromiseStamp.read(resource) !== undefined) return;
      context = getRoot();
    }
    enter(asyncId, context, context.callbackState);
  },
  after: leave,
};

/**
 * Node's own tracking of promises doubles the cost of an `await`, and adds
 * properties that console.log shows.
 *
 * @param {import('node:v8').PromiseHooks} promiseHooks
 */
function hookResourcesAlone(promiseHooks) {
  let canOptOut = false;
  const options = Object.defineProperty({ ...resourceCallbacks }, 'trackPromises', {
    get() {
      canOptOut = true;
      return false;
    },
  });
  const hook = createHook(options);
  const isTracking = Object.getOwnPropertySymbols(Promise.resolve()).length > 0;
  if (canOptOut || isTracking) {
    hook.enable();
    return;
  }
  // Without the option, enable() starts tracking through this public object, so we
  // decline that one call. The next hook that anyone enables starts it as usual.
  const original = promiseHooks.createHook;
  Reflect.set(promiseHooks, 'createHook', () => () => {});
  try {
    hook.enable();
  } finally {
    Reflect.set(promiseHooks, 'createHook', original);
  }
}

/** No hook tells when the main script returns, but microtasks run next. */
function resetAfterUnscopedChanges() {
  let isDue = false;
  const reset = () => {
    isDue = false;
    if (resetUnscoped()) return;
    require('../support/warn').warnOnce(
      'hooks',
      'async hooks do not fire in this runtime, so ids do not follow callbacks or promises; ' +
        'use hiTraceChain.bind or runWith',
    );
  };
  const resetSoon = () => {
    if (isDue) return;
    isDue = true;
    // Not queueMicrotask, which fake timers replace.
    Promise.resolve().then(reset);
  };
  watchUnscoped(resetSoon);
  // Once now, which covers an id that C set earlier, and finds out whether hooks fire.
  resetSoon();
}

perThread('hooks', () => {
  if (unavailable !== undefined) return;
  try {
    const { promiseHooks } = require('node:v8');
    hookResourcesAlone(promiseHooks);
    promiseHooks.createHook(promiseCallbacks);
  } catch {
    // A runtime without them gets the warning above.
  }
  resetAfterUnscopedChanges();
});
