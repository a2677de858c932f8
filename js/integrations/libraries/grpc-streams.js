'use strict';

// What the HTTP/2 integration must know of gRPC, whose calls have slices of their own.

const grpc = { tracesServers: false, tracesClients: false };

/** @param {any} headers */
function isGrpc(headers) {
  return /^application\/grpc(\+|;|$)/.test(headers?.['content-type']);
}

/**
 * @param {import('../../context/context').Context} span From the caller, or NONE for a new chain.
 * @param {Record<string, string>} headers
 * @returns {import('../http/events').Owner | undefined} The owner of an incoming gRPC stream.
 */
function serverCallOf(span, headers) {
  if (!grpc.tracesServers || !isGrpc(headers)) return undefined;
  return new (require('./grpc/server').ServerCall)(span, headers[':path']);
}

/** @param {any} headers Of an outgoing HTTP/2 request. */
function isTracedGrpcCall(headers) {
  return grpc.tracesClients && isGrpc(headers) && /\bgrpc-node-js\//.test(headers['user-agent']);
}

module.exports = { grpc, isTracedGrpcCall, serverCallOf };
