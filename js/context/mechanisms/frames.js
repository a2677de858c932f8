'use strict';

// Lets V8 carry the context, in the frame that AsyncLocalStorage uses, so that an `await` runs
// none of our code. The frame is the truth, and C reads it when it looks.
//
// Nothing says when a continuation begins, so the running callback has a number, its turn. A
// context is the own span of the callback whose turn it holds, and the parent's for any other.

const { addon } = require('../../core/binding');
const { enterCore, leaveCore, onChange } = require('../../core/calls');
const shared = require('../../core/shared');
const { NONE, applyEnds, readContext, withoutChain } = require('../context');
const { contextOfAddonCallback, isOfAddon, noteAddonResource } = require('./addon-resources');
const { KEY, probeFrames } = require('./probe');
const { contextOfCallback, hookResources } = require('./resources');

const { words, CURRENT, IS_JS_CALLING, OPERAND, STATE, TURN } = shared;
const { SPAN_DUE, UNRECORDED, CHANGED, HAS_ENDED } = shared;
const { lookAtFrame } = addon;

/** @typedef {import('../context').Context} Context */
/** @typedef {import('./probe').Frame} Frame */

/** @type {import('./probe').FrameClass} */
let Frame;
/** Has a frame's methods, but does not copy the current one. Mostly that has only our entry. */
class LoneFrame extends Map {}
let root = NONE;
let latestTurn = 1;
let isTurnEnding = false;
let mayHook = false;
let isHookWanted = false;

const carried = () => Frame.current()?.get(KEY) ?? root;

/** @param {Context} context */
function carry(context) {
  const prior = Frame.current();
  const isAlone = prior === undefined || (prior.size === 1 && prior.has(KEY));
  const frame = isAlone ? new LoneFrame().set(KEY, context) : new Frame(KEY, context);
  Frame.set(frame);
  if (!isHookWanted) wantHook();
  return frame;
}

/** Makes C read the frame again, and forget a change of its own. */
function invalidate() {
  const state = words[STATE];
  if ((state & HAS_ENDED) !== 0) applyEnds(carried());
  words[STATE] = UNRECORDED;
  // A stack overflow can have come between enterCore and leaveCore.
  words[IS_JS_CALLING] = 0;
}

/** @param {number} turn */
function setTurn(turn) {
  words[TURN] = turn;
  invalidate();
}

const newTurn = () => (latestTurn = (latestTurn + 1) | 0 || 1);

// One entry for each callback of a resource that is running.
let nesting = 0;
const asyncIds = [0];
const outerTurns = [0];

/** @type {import('node:async_hooks').HookCallbacks} */
const resourceCallbacks = {
  init(asyncId, type, _trigger, resource) {
    if (isOfAddon(type, resource)) noteAddonResource(asyncId, resource, capture());
  },
  before(asyncId) {
    asyncIds[nesting] = asyncId;
    outerTurns[nesting++] = words[TURN];
    setTurn(newTurn());
    const found = Frame.current()?.get(KEY);
    const context = contextOfCallback(found ?? contextOfAddonCallback(asyncId) ?? root);
    if (context !== (found ?? root)) carry(context);
  },
  after(asyncId) {
    let at = nesting - 1;
    while (at >= 0 && asyncIds[at] !== asyncId) at--;
    if (at < 0) return setTurn(newTurn());
    nesting = at;
    setTurn(outerTurns[at]);
  },
};

/** @type {WeakMap<object, Context>} */
const rejectedUnder = new WeakMap();

/** Node gives these listeners the frame of whoever rejected, which may be another request. */
function keepRejectionsOutsideChains() {
  /** @type {any} */
  const real = require('node:process');
  const own = Object.hasOwn(real, 'emit') ? real.emit : undefined;
  /** @type {(this: unknown, ...args: unknown[]) => unknown} */
  const value = function emit(...args) {
    if (args[0] === 'unhandledRejection' && carried() !== root) {
      const promise = Object(args[2]);
      rejectedUnder.set(promise, carried());
      // Node puts its own frame back afterwards.
      carry(root);
    }
    return Reflect.apply(own ?? Object.getPrototypeOf(real).emit, this, args);
  };
  Reflect.defineProperty(real, 'emit', { value, writable: true, configurable: true });
}

/** A thread that never enters a chain never pays for the hook. */
function wantHook() {
  isHookWanted = true;
  if (!mayHook) return;
  hookResources(resourceCallbacks);
  keepRejectionsOutsideChains();
}

const settled = Promise.resolve();

function endTurn() {
  isTurnEnding = false;
  setTurn(newTurn());
  for (let at = 0; at < nesting; at++) outerTurns[at] = latestTurn;
}

/** @param {Context} context */
function set(context) {
  // This job is queued before any continuation that will inherit `context`, so it runs first.
  if (!isTurnEnding) {
    isTurnEnding = true;
    settled.then(endTurn);
  }
  context.turn = words[TURN];
  carry(context);
  invalidate();
}

/** What C last switched away from in this turn, and so may well switch back to. */
let displaced = NONE;
let displacedTurn = 0;

/** Takes up the id that C has left in the shared memory. */
function adopt() {
  const isDue = (words[STATE] & SPAN_DUE) !== 0;
  let relative = carried();
  if (!relative.isOfChain(words[CURRENT], words[CURRENT + 1])) {
    if (displacedTurn !== words[TURN]) {
      displaced = relative;
      displacedTurn = words[TURN];
    } else if (displaced.isOfChain(words[CURRENT], words[CURRENT + 1])) {
      relative = displaced;
      displacedTurn = 0;
    }
  }
  if ((words[STATE] & HAS_ENDED) !== 0) applyEnds(carried());
  const context = readContext(words, CURRENT, relative);
  set(context);
  if (isDue) context.turn = 0;
}

/** A change that C could not push may be of an earlier callback, and a pull then drops it. */
function adoptIfFresh() {
  addon.refreshFrame();
  if ((words[STATE] & CHANGED) !== 0) adopt();
}

function capture() {
  if ((words[STATE] & CHANGED) !== 0) adoptIfFresh();
  const context = carried();
  return context.lifetime?.hasEnded === 1 ? withoutChain(context) : context;
}

function look() {
  const context = capture();
  if ((context.callbackState & SPAN_DUE) === 0 || context.turn === words[TURN]) return context;
  enterCore();
  lookAtFrame();
  leaveCore();
  return capture();
}

/**
 * @typedef {object} Scope
 * @property {Context} context
 * @property {number} formerTurn Of `context`.
 * @property {Context} outer
 * @property {Frame | undefined} outerFrame
 * @property {Frame | undefined} frame
 * @property {number | undefined} size Of `frame`, which AsyncLocalStorage's `disable` shrinks.
 * @property {Scope | undefined} parent
 */

/** @type {Scope | undefined} */
let innermost;
let depth = 0;

/** @param {Context} context */
function enter(context) {
  if ((words[STATE] & CHANGED) !== 0) capture();
  const outerFrame = Frame.current();
  const outer = outerFrame?.get(KEY) ?? root;
  const formerTurn = context.turn;
  const parent = innermost;
  innermost = { context, formerTurn, outer, outerFrame, frame: outerFrame, size: 0, parent };
  depth++;
  context.turn = words[TURN];
  if (context !== outer) innermost.frame = carry(context);
  innermost.size = innermost.frame?.size;
  invalidate();
}

/** @param {number} at */
function leaveFrom(at) {
  invalidate();
  for (; depth > at; depth--) {
    const scope = /** @type {Scope} */ (innermost);
    const frame = Frame.current();
    // The program may have entered or disabled a store for the rest of its callback.
    if (frame === scope.frame && frame?.size === scope.size) Frame.set(scope.outerFrame);
    else carry(scope.outer);
    scope.context.turn = scope.formerTurn;
    innermost = scope.parent;
  }
}

/** @type {import('../current').Mechanism} */
const mechanism = {
  capture,
  look,
  set,
  depth: () => depth,
  enter,
  leaveFrom,
  contextOfPromise: (promise) => rejectedUnder.get(promise),
  setRoot(context) {
    root = context;
    context.store(OPERAND);
    addon.setRootOfFrames();
  },
  followCallbacks() {
    if (mayHook) return;
    mayHook = true;
    if (isHookWanted) wantHook();
  },
};

/** @returns {import('../current').Mechanism | undefined} Undefined where it does not work. */
function start() {
  words[TURN] = latestTurn;
  const found = probeFrames(adopt);
  if (found === undefined) return undefined;
  Frame = found;
  Object.setPrototypeOf(LoneFrame.prototype, Frame.prototype);
  onChange(adoptIfFresh, adopt);
  return mechanism;
}

module.exports = { start };
