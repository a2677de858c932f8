'use strict';

// What both mechanisms need from async_hooks: callbacks other than promises' own.

const asyncHooks = require('node:async_hooks');
const { words, REQUEST_LASTS } = require('../../core/shared');
const { Stage, contextForResource, isInRequest, stageOf } = require('../request');

/** @typedef {import('../context').Context} Context */

/**
 * Node's own tracking of promises doubles the cost of an `await`, and adds properties that
 * console.log shows. The callbacks do get promises once another hook asks for that tracking.
 *
 * @param {asyncHooks.HookCallbacks} callbacks
 */
function hookResources(callbacks) {
  let canOptOut = false;
  const options = Object.defineProperty({ ...callbacks }, 'trackPromises', {
    get() {
      canOptOut = true;
      return false;
    },
  });
  const hook = asyncHooks.createHook(options);
  const isTracking = Object.getOwnPropertySymbols(Promise.resolve()).length > 0;
  if (canOptOut || isTracking) {
    hook.enable();
    return;
  }
  // Without the option, enable() starts tracking through this public object, so we
  // decline that one call. The next hook that anyone enables starts it as usual.
  const { promiseHooks } = require('node:v8');
  const original = promiseHooks.createHook;
  Reflect.set(promiseHooks, 'createHook', () => () => {});
  try {
    hook.enable();
  } finally {
    Reflect.set(promiseHooks, 'createHook', original);
  }
}

/**
 * Call from a `before` hook.
 *
 * @param {Context} context What the callback was registered under.
 * @returns {Context} What it runs under.
 */
function contextOfCallback(context) {
  words[REQUEST_LASTS] = isInRequest(context) ? 1 : 0;
  if (stageOf(context) < Stage.SETTLED) return context;
  return contextForResource(context, asyncHooks.executionAsyncResource());
}

module.exports = { contextOfCallback, hookResources };
