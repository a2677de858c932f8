'use strict';

// Whose request undici is making, although its pools and clients serve many chains.

const { NONE } = require('../../context/context');
const { callUnder, capture } = require('../../context/current');
const { watchClass } = require('../classes');
const { override, ownSymbol } = require('../patch');

/** @typedef {import('../../context/context').Context} Context */

/** @type {WeakMap<object, Context>} */
const sendersByHandler = new WeakMap();
/** @type {Context | undefined} Whose request a client is taking on now. */
let sender;

/**
 * A full pool queues a request, and hands it on from the callback of another.
 *
 * @param {object} prototype
 */
function patchPools(prototype) {
  const key = /** @type {symbol} */ (ownSymbol(prototype, 'dispatch'));
  override(
    prototype,
    key,
    (base) =>
      function (options, handler) {
        // An outer pool has noted it already, and can have queued it since.
        if (Object(handler) === handler && !sendersByHandler.has(handler)) {
          sendersByHandler.set(handler, capture());
        }
        return base[key].call(this, options, handler);
      },
  );
}

/**
 * A client's socket and timers serve many chains, so they are made outside any.
 *
 * @param {object} prototype
 */
function patchClients(prototype) {
  override(
    prototype,
    'dispatch',
    (base) =>
      function dispatch(...args) {
        const outer = sender;
        sender = sendersByHandler.get(args[1]) ?? capture();
        sendersByHandler.delete(args[1]);
        try {
          return callUnder(NONE, base.dispatch, this, args);
        } finally {
          sender = outer;
        }
      },
  );
}

function followSenders() {
  watchClass(['@dispatch', '@add client'], patchPools);
  watchClass(['@dispatch', 'pipelining'], patchClients);
}

const currentSender = () => sender ?? capture();

module.exports = { currentSender, followSenders };
