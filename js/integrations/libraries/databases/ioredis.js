'use strict';

// ioredis. Its channels are for a bundled copy only: they publish a queued command under
// whoever flushes the queue, and a subscriber makes it swallow unhandled rejections.

const { callUnder, capture } = require('../../../context/current');
const { replace } = require('../../patch');
const { detachChannel, detachMethod, traceChannel, traceMethod } = require('../calls');
const { sideTable } = require('../side-table');
const { beginCommand, beginPublished, isWanted } = require('./redis-command');

/**
 * A pipeline, a cluster or a reconnection sends a command long after it was made.
 *
 * @typedef {object} State
 * @property {import('../../../context/context').Context} caller
 * @property {import('../calls').Call} [call]
 */

/** @type {import('../side-table').SideTable<State>} */
const states = sideTable();

/** @param {any} command One that has just got its promise. */
function follow(command) {
  const { resolve, reject } = command;
  if (typeof resolve !== 'function' || typeof reject !== 'function') return;
  // A cluster gives a command a new promise when it tries again.
  /** @type {State} */
  const state = { caller: states.get(command)?.caller ?? capture() };
  states.set(command, state);
  command.resolve = (/** @type {unknown} */ value) => {
    state.call?.end();
    return resolve(value);
  };
  command.reject = (/** @type {unknown} */ error) => {
    state.call?.end(error);
    return reject(error);
  };
}

/**
 * @param {any} redis
 * @param {any[]} args
 */
function beginSending({ options, condition }, [command]) {
  const state = states.get(command);
  if (state === undefined || state.call !== undefined) return undefined;
  const { db, host, path, port } = options;
  const server = { database: condition?.select ?? db, host: path ?? host, port: path ? 0 : port };
  state.call = callUnder(state.caller, () => beginCommand(command.name, server));
  return undefined;
}

/** @type {import('../../libraries').Integration} */
module.exports = {
  modules: {
    'ioredis/built/Command.js'(exports) {
      replace(
        exports.default.prototype,
        'initPromise',
        (initPromise) =>
          function (...args) {
            const result = Reflect.apply(initPromise, this, args);
            if (isWanted() || states.get(this) !== undefined) follow(this);
            return result;
          },
      );
    },
    'ioredis/built/Redis.js'(exports) {
      traceMethod('ioredis', exports.default.prototype, 'sendCommand', beginSending);
      detachMethod('ioredis', exports.default.prototype, 'connect');
    },
  },
  channelsAreForBundles: true,
  channels: {
    ...traceChannel('ioredis:command', beginPublished),
    ...detachChannel('ioredis:connect'),
  },
};
