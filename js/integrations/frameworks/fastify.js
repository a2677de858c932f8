'use strict';

// Names Fastify's requests by route.

const { gate } = require('../core/shared');
const { isSwitchedOn } = require('../support/switches');
const { ownerOf } = require('./http/events');
const { subscribeSafely } = require('./http/guard');

/**
 * The first hook of all, so it also sees requests that a later one refuses.
 *
 * @param {any} request
 * @param {unknown} _reply
 * @param {() => void} done
 */
function hitraceRoute(request, _reply, done) {
  const incoming = gate[0] === 0 ? undefined : ownerOf(request.raw.stream ?? request.raw);
  if (incoming !== undefined) incoming.route = request.routeOptions?.url;
  done();
}

function install() {
  if (!isSwitchedOn('HITRACE_HTTP') && !isSwitchedOn('HITRACE_HTTP2')) return;
  subscribeSafely('fastify.initialization', ({ fastify }) => {
    fastify.addHook('onRequest', hitraceRoute);
  });
}

module.exports = { install };
