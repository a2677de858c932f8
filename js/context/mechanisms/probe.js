'use strict';

// Finds out whether V8 carries contexts here, and whether the core can read them.

const { AsyncLocalStorage, AsyncResource } = require('node:async_hooks');
const { isMap } = require('node:util').types;
const { addon } = require('../../core/binding');
const { words, OPERAND, TURN } = require('../../core/shared');
const { Context } = require('../context');

/**
 * Node's class of the Map that V8 carries. A new one is a copy of the current, plus one entry.
 *
 * @typedef {{
 *   new (key: unknown, value: unknown): Frame,
 *   current(): Frame | undefined,
 *   set(frame: Frame | undefined): void,
 * }} FrameClass
 * @typedef {Map<unknown, Context>} Frame
 */

/** Our entry's key. C looks for it, and a number does not move as an object does. */
const KEY = 0x686974;

/**
 * AsyncLocalStorage's public methods would do, but they copy the Map twice for each call.
 *
 * @returns {FrameClass | undefined}
 */
function findFrameClass() {
  const storage = new AsyncLocalStorage();
  // Such a one would switch Node's own hooks on.
  if ('enabled' in storage) return undefined;
  let found;
  new AsyncResource('hitrace').runInAsyncScope(() => {
    storage.enterWith(true);
    /** @type {any} */
    const resource = new AsyncResource('hitrace');
    const values = Reflect.ownKeys(resource).map((key) => resource[key]);
    found = values.find((value) => isMap(value) && value.has(storage))?.constructor;
  });
  return found;
}

/** @param {number} seed */
function trialContext(seed) {
  const context = new Context(Int32Array.of(seed, -seed, 1, seed + 1, -2, seed + 2, 3), 0);
  context.turn = words[TURN];
  context.store(OPERAND);
  return context;
}

/**
 * @param {FrameClass} Frame
 * @param {() => void} adopt
 */
function attach(Frame, adopt) {
  const first = trialContext(0x1234561);
  Frame.set(undefined);
  Frame.set(new Frame(KEY, first));
  if (!addon.attachFrames(Frame.current(), first, adopt)) return false;
  // Then a table that has grown, and has a hole before our entry.
  Frame.set(undefined);
  for (let key = 0; key < 6; key++) Frame.set(new Frame(key, key));
  Frame.set(new Frame(KEY, trialContext(0x7654321)));
  Frame.current()?.delete(0);
  if (addon.verifyFrames()) return true;
  Frame.set(undefined);
  addon.detachFrames();
  return false;
}

/**
 * @param {() => void} adopt What the core calls once it has changed the id.
 * @returns {FrameClass | undefined} Undefined if hooks must do the work.
 */
function probeFrames(adopt) {
  try {
    const Frame = findFrameClass();
    if (Frame === undefined) return undefined;
    const prior = Frame.current();
    try {
      return attach(Frame, adopt) ? Frame : undefined;
    } finally {
      Frame.set(prior);
    }
  } catch {
    return undefined;
  }
}

module.exports = { KEY, probeFrames };
