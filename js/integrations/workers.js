'use strict';

// Workers join the chain that makes them, and each `postMessage` carries its own.

const { isSwitchedOn } = require('../support/settings');
const { isMainThread } = require('../support/threads');
const { whenLoaded } = require('./builtins');

function traceThreads() {
  const { joinParent, traceNewWorkers } = require('./workers/start');
  require('./workers/ports').tracePorts();
  traceNewWorkers();
  joinParent();
}

/** The global class comes without the module, but a channel must be counted from its start. */
function loadWithGlobalChannels() {
  const { enumerable } = Object.getOwnPropertyDescriptor(globalThis, 'MessageChannel') ?? {};
  if (enumerable === undefined) return;
  /** @param {unknown} value */
  function set(value) {
    const plain = { value, enumerable, configurable: true, writable: true };
    Reflect.defineProperty(globalThis, 'MessageChannel', plain);
    return value;
  }
  const get = () => set(require('node:worker_threads').MessageChannel);
  Reflect.defineProperty(globalThis, 'MessageChannel', { get, set, configurable: true });
}

function install() {
  if (!isSwitchedOn('HITRACE_WORKERS')) return;
  if (isMainThread) loadWithGlobalChannels();
  else require('node:worker_threads');
  whenLoaded('worker_threads', traceThreads);
}

module.exports = { install };
