'use strict';

// Calls this thread's trace listeners. The core holds their slots and their news.

const { addon, unavailable } = require('../core/binding');
const { callUnder, look } = require('../context/current');
const { perThread } = require('../support/per-thread');
const { warnOfArgument, warnOfThrow } = require('../support/warn');

const SLOT_COUNT = 10;

const state = perThread('listeners', () => ({
  /** @type {Map<number, (isOn: boolean) => void>} */
  listeners: new Map(),
  /** @type {unknown} */
  audience: undefined,
}));

function deliver() {
  for (const [index, listener] of state.listeners) {
    while (state.listeners.get(index) === listener) {
      const news = addon.nextState(state.audience, index);
      if (news < 0) break;
      try {
        listener(news === 1);
      } catch (error) {
        warnOfThrow('hiTraceMeter: a trace listener', error);
      }
    }
  }
}

/** The core's wake-up does not keep the thread alive, so news made here could be missed. */
function deliverSoon() {
  if (state.listeners.size > 0) setImmediate(deliver);
}

/** @type {typeof import('../types/meter').registerTraceListener} */
function registerTraceListener(callback) {
  if (typeof callback !== 'function') {
    warnOfArgument('hiTraceMeter.registerTraceListener', 'callback', 'a function', callback);
    return -2;
  }
  if (unavailable !== undefined) return -1;
  state.audience ??= addon.createAudience(deliver);
  const index = state.audience === undefined ? -1 : addon.addListener(state.audience);
  if (index >= 0) {
    const context = look();
    state.listeners.set(index, (isOn) => callUnder(context, callback, undefined, [isOn]));
    deliverSoon();
  }
  return index;
}

/** @type {typeof import('../types/meter').unregisterTraceListener} */
function unregisterTraceListener(index) {
  if (typeof index !== 'number' || !(index >= 0 && index < SLOT_COUNT)) {
    warnOfArgument('hiTraceMeter.unregisterTraceListener', 'index', '0 to 9', index);
    return -2;
  }
  state.listeners.delete(Math.trunc(index));
  return addon.removeListener(index) ?? -1;
}

module.exports = { registerTraceListener, unregisterTraceListener, deliverSoon };
