'use strict';

// ws. Each message that a server receives is a request, with a chain of its own.

const { NONE } = require('../../context/context');
const { callUnder } = require('../../context/current');
const { override } = require('../patch');
const { Delivery } = require('./messaging');

/**
 * Watching a promise changes whether its rejection is unhandled, so we watch only one that nobody
 * else can hold.
 *
 * @param {any} listener
 */
const isAsync = (listener) =>
  (listener.listener ?? listener)[Symbol.toStringTag] === 'AsyncFunction';

/**
 * Does the work of `emit`, which would drop the promises of async listeners.
 *
 * @param {object} socket
 * @param {Function[]} listeners
 * @param {unknown[]} args
 * @param {Delivery} delivery Ends when all have settled, or at the first failure.
 */
function callListeners(socket, listeners, args, delivery) {
  let pending = 1;
  const settle = () => --pending === 0 && delivery.end();
  /** @param {unknown} error */
  const fail = (error) => {
    delivery.end(error ?? String(error));
    throw error;
  };
  try {
    for (const listener of listeners) {
      const result = Reflect.apply(listener, socket, args);
      if (!isAsync(listener) || !(result instanceof Promise)) continue;
      pending++;
      result.then(settle, fail);
    }
  } catch (error) {
    fail(error);
  }
  settle();
}

/** @type {import('../libraries').Integration} */
module.exports = {
  modules: {
    'ws/lib/websocket.js'({ prototype }) {
      override(
        prototype,
        'emit',
        (base) =>
          function emit(...args) {
            const isRequest = args[0] === 'message' && this._isServer === true;
            const listeners = isRequest ? this.rawListeners('message') : [];
            if (listeners.length === 0) return Reflect.apply(base.emit, this, args);
            const delivery = new Delivery(NONE, 'process websocket', 'websocket');
            const context = delivery.inside ?? NONE;
            callUnder(context, callListeners, undefined, [
              this,
              listeners,
              args.slice(1),
              delivery,
            ]);
            return true;
          },
      );
    },
  },
};
