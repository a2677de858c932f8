'use strict';

const { ownerOf } = require('../http/events');
const { Incoming } = require('../http/incoming');

/**
 * @param {any} request Node's own, of HTTP/1 or of HTTP/2's compatibility API.
 * @returns {Incoming | undefined} Undefined if it is ignored, or came from no server.
 */
function incomingOf(request) {
  if (Object(request) !== request) return undefined;
  const owner = ownerOf(request) ?? (request.httpVersionMajor === 2 && ownerOf(request.stream));
  return owner instanceof Incoming ? owner : undefined;
}

/**
 * @param {unknown} request
 * @param {unknown} error What its handler threw.
 */
function noteError(request, error) {
  const incoming = incomingOf(request);
  if (incoming !== undefined) incoming.error = error;
}

module.exports = { incomingOf, noteError };
