'use strict';

// A call of @grpc/grpc-js. The HTTP/2 integration would see it too late: a channel that is
// connecting sends all its calls under the first caller's id.

const { callUnder } = require('../../../context/current');
const { SliceKind, openChild } = require('../../../context/slices');
const { mayPropagateTo } = require('../../http/hosts');
const { override } = require('../../patch');
const { Call, bound, traceMethod } = require('../calls');
const { warnOfFault } = require('../faults');
const { grpc } = require('../grpc-streams');
const { carrierOf } = require('../messaging');
const { closeWithStatus, methodOf } = require('./status');

/** As in dns:///host:port, with or without each of the other parts. */
const TARGET = /^(?:[a-z\d]+:(?:\/\/[^/]*)?\/*(?!\d+$))?\[?(.*?)\]?(?::(\d+))?$/;

class ClientCall extends Call {
  /**
   * @param {string} path
   * @param {string} target
   */
  constructor(path, target) {
    const method = methodOf(path);
    const [, host = target, port] = TARGET.exec(target) ?? [];
    const slice = openChild(method, SliceKind.CLIENT, [
      ...['rpc.system.name', 'grpc', 'rpc.method', method],
      ...['server.address', host, 'server.port', Number(port) || undefined],
    ]);
    super(slice);
    this.host = host;
  }

  /** @param {any} metadata The app's, which it may use again. */
  withHeaders(metadata) {
    try {
      if (!mayPropagateTo(this.host) || metadata.get('traceparent').length > 0) return metadata;
      const copy = metadata.clone();
      for (const [name, value] of Object.entries(carrierOf(this.slice) ?? {}))
        copy.set(name, value);
      return copy;
    } catch (error) {
      warnOfFault('grpc', error);
      return metadata;
    }
  }

  /** @param {any} listener */
  listenerFor(listener) {
    /** @param {string} key */
    const forward = (key) => bound((value) => listener?.[key]?.(value), this.caller);
    const forwardStatus = forward('onReceiveStatus');
    return {
      onReceiveMetadata: forward('onReceiveMetadata'),
      onReceiveMessage: forward('onReceiveMessage'),
      onReceiveStatus: (/** @type {any} */ status) => {
        const { slice } = this;
        this.slice = undefined;
        if (slice !== undefined) closeWithStatus(slice, status.code, status.details, false);
        return forwardStatus(status);
      },
    };
  }

  /** @type {Call['follow']} */
  follow(interceptingCall) {
    const call = this;
    override(
      interceptingCall,
      'start',
      (base) =>
        function start(metadata, listener) {
          const args = [call.withHeaders(metadata), call.listenerFor(listener)];
          return callUnder(call.caller, base.start, this, args);
        },
    );
    return interceptingCall;
  }
}

/** @type {import('../../libraries').Integration} */
module.exports = {
  modules: {
    '@grpc/grpc-js/build/src/client-interceptors.js'(exports) {
      traceMethod(
        'grpc',
        exports,
        'getInterceptingCall',
        (_self, [, method, , channel]) => new ClientCall(method.path, channel.getTarget()),
      );
      grpc.tracesClients = true;
    },
  },
};
