'use strict';

// A process or worker that starts in a chain stays in it by default, and so would every
// connection that it ever accepts. Those are other people's work.

const { Server } = require('node:net');
const { NONE } = require('../context/context');
const { callUnder, capture, getRoot } = require('../context/current');
const { override } = require('./patch');

/**
 * @param {(...args: any[]) => unknown} emit
 * @param {object} emitter
 * @param {unknown[]} args
 */
function emitOutsideRoot(emit, emitter, args) {
  const { chainLow, chainHigh } = getRoot();
  if (!capture().isOfChain(chainLow, chainHigh)) return Reflect.apply(emit, emitter, args);
  return callUnder(NONE, emit, emitter, args);
}

/** @param {unknown} socket Node made its handle outside any callback, and so under the root. */
function detachSocket(socket) {
  if (!Object.isExtensible(socket) || Object.hasOwn(Object(socket), 'emit')) return;
  override(
    socket,
    'emit',
    (base) =>
      function emit(...args) {
        return emitOutsideRoot(base.emit, this, args);
      },
  );
}

function detachConnections() {
  override(
    Server.prototype,
    'emit',
    (base) =>
      function emit(...args) {
        if (args[0] !== 'connection') return Reflect.apply(base.emit, this, args);
        detachSocket(args[1]);
        return emitOutsideRoot(base.emit, this, args);
      },
  );
}

module.exports = { detachConnections };
