'use strict';

// An incoming gRPC call. It is known by its HTTP/2 stream, whatever library serves it.

const { beginRequest, endRequest } = require('../../../context/request');
const { SliceKind, openIn } = require('../../../context/slices');
const { CANCELLED, closeWithStatus, methodOf } = require('./status');

class ServerCall {
  isClosed = false;

  /**
   * @param {import('../../../context/context').Context} span
   * @param {string} path
   */
  constructor(span, path) {
    const method = methodOf(path);
    const fields = ['rpc.system.name', 'grpc', 'rpc.method', method];
    this.slice = openIn(span, method, SliceKind.SERVER, fields);
    this.context = this.slice.context;
    beginRequest(this.context);
  }

  /** @type {import('../../http/events').Owner['observe']} */
  observe(stream, type) {
    if (type !== 'close' || this.isClosed) return;
    this.isClosed = true;
    endRequest(this.context);
    const sent = stream.sentTrailers ?? stream.sentHeaders;
    const details = require('node:querystring').unescape(sent?.['grpc-message'] ?? '');
    closeWithStatus(this.slice, Number(sent?.['grpc-status'] ?? CANCELLED), details, true);
  }
}

module.exports = { ServerCall };
