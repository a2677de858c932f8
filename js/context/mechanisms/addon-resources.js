'use strict';

// Remembers the context under which an addon made an async resource. Node gives the callbacks of
// most of them no frame, and does not even say which resource those of NAN belong to.

const { AsyncResource, asyncWrapProviders, executionAsyncResource } = require('node:async_hooks');
const { withoutChain } = require('../context');
const { Stage, stageOf } = require('../request');

/** @typedef {import('../context').Context} Context */
/** @typedef {{ context: Context, asyncId: number, hasCalled: boolean }} Origin */

const NODE_TYPES = new Set([...Object.keys(asyncWrapProviders ?? {}), 'Timeout', 'Immediate']);
/** Nothing says when a resource is gone, so only the latest are known by their async id. */
const ORIGINS_PER_GENERATION = 4096;

/** @type {Map<number, Origin>} */
let young = new Map();
/** @type {Map<number, Origin>} */
let old = new Map();
/** @type {WeakMap<object, Origin>} */
const byResource = new WeakMap();

/** @type {(type: string, resource: object) => boolean} */
const isOfAddon = (type, resource) =>
  type !== 'TickObject' && !NODE_TYPES.has(type) && !(resource instanceof AsyncResource);

/**
 * @param {number} asyncId
 * @param {object} resource
 * @param {Context} context
 */
function noteAddonResource(asyncId, resource, context) {
  if (!context.isValid && context.local === undefined) return;
  if (young.size === ORIGINS_PER_GENERATION) [old, young] = [young, new Map()];
  const origin = { context, asyncId, hasCalled: false };
  young.set(asyncId, origin);
  byResource.set(resource, origin);
}

/**
 * Call from a `before` hook.
 *
 * @param {number} asyncId
 * @returns {Context | undefined} Undefined for a resource that was not noted.
 */
function contextOfAddonCallback(asyncId) {
  if (young.size === 0) return undefined;
  const origin = young.get(asyncId) ?? old.get(asyncId) ?? byResource.get(executionAsyncResource());
  if (origin?.asyncId !== asyncId) return undefined;
  const { context, hasCalled } = origin;
  origin.hasCalled = true;
  // One that calls back again is a subscription, which is shared like a socket.
  return hasCalled && stageOf(context) >= Stage.SETTLED ? withoutChain(context) : context;
}

module.exports = { contextOfAddonCallback, isOfAddon, noteAddonResource };
