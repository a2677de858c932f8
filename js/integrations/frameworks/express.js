'use strict';

// Express 4 and 5, and NestJS on them. We find the router's classes through an app, so a bundled
// one is traced too. Its diagnostics channel is only in late releases of 5, and comes after a
// handler has been chosen to run.

const { gate } = require('../../core/shared');
const { replace } = require('../patch');
const { routeOf } = require('./express-route');
const { incomingOf } = require('./request');

/** @type {WeakSet<object>} Apps, and the prototypes of their layers. */
const adopted = new WeakSet();

/**
 * @param {import('../http/incoming').Incoming} incoming
 * @param {Function} next A layer also calls it with what its handler throws.
 */
function notingErrors(incoming, next) {
  return (/** @type {unknown[]} */ ...args) => {
    const [error] = args;
    incoming.error = error && error !== 'route' && error !== 'router' ? error : undefined;
    return next(...args);
  };
}

/**
 * @param {object} prototype
 * @param {string} method
 * @param {number} place Of the request among its arguments.
 */
function patchLayers(prototype, method, place) {
  if (!(method in prototype)) return;
  replace(
    prototype,
    method,
    (handle) =>
      function (...args) {
        const incoming = incomingOf(args[place]);
        if (incoming === undefined) return Reflect.apply(handle, this, args);
        if (this.route && place === 0 && gate[0] !== 0) incoming.setRoute(routeOf(args[0]));
        const next = args[place + 2];
        if (typeof next === 'function') args[place + 2] = notingErrors(incoming, next);
        return incoming.resume(handle, this, args);
      },
  );
}

/**
 * @param {any} app Any function that handles requests.
 * @returns {boolean} Whether it is an Express app that was new to us.
 */
function adoptApp(app) {
  if (typeof app?.defaultConfiguration !== 'function' || adopted.has(app)) return false;
  // In Express 4, `router` throws.
  const layer = ('lazyrouter' in app ? app._router : app.router)?.stack?.[0];
  if (layer === undefined) return false;
  adopted.add(app);
  const prototype = Object.getPrototypeOf(layer);
  if (adopted.has(prototype)) return false;
  adopted.add(prototype);
  for (const method of ['handle_request', 'handleRequest']) patchLayers(prototype, method, 0);
  for (const method of ['handle_error', 'handleError']) patchLayers(prototype, method, 1);
  return true;
}

/**
 * For an app that a function of the program's own calls, and so is seen only once it has begun.
 *
 * @param {any} request
 */
function adoptAppOf(request) {
  if (adoptApp(request.app)) incomingOf(request)?.setRoute(routeOf(request));
}

module.exports = { adoptApp, adoptAppOf };
