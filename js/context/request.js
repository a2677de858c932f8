'use strict';

// Shared things belong to no request. A socket or an interval that a request happened to open
// would keep its chain for ever, so their callbacks lose it once the request is over. What the
// request leaves to finish by itself, such as a promise or a timeout, keeps it.

const { deriveContext, withoutChain } = require('./context');

/** @typedef {import('./context').Context} Context */
/** @typedef {{ stage: number, isAwaited: boolean }} Request Shared by its contexts. */

/** How surely a request is over. Each stage lets go of what the one before it does, and more. */
const Stage = Object.freeze({
  RUNNING: 0,
  /** Its `run` returned no promise, so its callbacks may be at work. An addon's threads lose it. */
  RETURNED: 1,
  /** The promise of its `run` has settled. Sockets, pipes, ports and watchers lose it. */
  SETTLED: 2,
  /** It was answered, or its job is done. Intervals lose it. */
  ANSWERED: 3,
  /** Seen from a timeout that has fired since. A further one is a timer that sets itself again. */
  OUTLIVED: 4,
});

/** @type {Request} */
const OUTLIVED = { stage: Stage.OUTLIVED, isAwaited: false };

/** @type {WeakMap<object, Request | undefined>} Timeouts that fired after that request's answer. */
const firedAfter = new WeakMap();

/** @param {Context} context A new one, under which nothing has run. */
function beginRequest(context) {
  if (context.isValid) context.request = { stage: Stage.RUNNING, isAwaited: false };
}

/**
 * @param {Context} context The one that beginRequest got.
 * @param {number} [stage]
 */
function endRequest(context, stage = Stage.ANSWERED) {
  const { request } = context;
  if (request !== undefined && request.stage < stage) request.stage = stage;
}

/** @param {Context} context */
const isInRequest = (context) => context.request?.stage === Stage.RUNNING;

/** @param {Context} context */
const stageOf = (context) => context.request?.stage ?? Stage.RUNNING;

/**
 * A handle is a socket, pipe, port, watcher, signal or HTTP/2 session, each known by a member.
 *
 * @param {any} resource
 */
function kindOf(resource) {
  try {
    if ('_onTimeout' in resource) return resource._repeat ? 'interval' : 'timeout';
    const isHandle =
      'onread' in resource ||
      'onmessage' in resource ||
      'onchange' in resource ||
      'onsignal' in resource ||
      'goaway' in resource;
    return isHandle ? 'handle' : 'other';
  } catch {
    // An addon's resource can be any object, and an error in a hook is fatal.
    return 'other';
  }
}

/**
 * @param {Context} context What a callback was registered under.
 * @param {object} resource The async resource that calls it.
 * @returns {Context} What it runs under.
 */
function contextForResource(context, resource) {
  const stage = stageOf(context);
  if (stage < Stage.SETTLED) return context;
  const kind = kindOf(resource);
  if (kind !== 'timeout' && kind !== 'interval') {
    return kind === 'handle' ? withoutChain(context) : context;
  }
  if (stage < Stage.ANSWERED) return context;
  if (stage === Stage.OUTLIVED || kind === 'interval') return withoutChain(context);
  // `refresh` makes an interval of a timeout.
  if (firedAfter.get(resource) === context.request) return withoutChain(context);
  firedAfter.set(resource, context.request);
  const copy = deriveContext(context, context.slice, context.local);
  copy.request = OUTLIVED;
  return copy;
}

module.exports = { Stage, beginRequest, contextForResource, endRequest, isInRequest, stageOf };
