'use strict';

// Koa 2 and 3, with @koa/router or koa-router.

const { override, replace } = require('../patch');
const { incomingOf, noteError } = require('./request');

/**
 * @param {any} context
 * @param {unknown} [latest] The path of the last layer that ran, which can be middleware's.
 * @returns {string | undefined}
 */
function routeOf({ matched, method, mountPath = '' }, latest) {
  if (!Array.isArray(matched)) return undefined;
  const routes = matched.filter((layer) => layer?.methods?.includes(method));
  const route = routes.find((layer) => layer.path === latest) ?? routes[0];
  return route && `${mountPath}${route.path}`;
}

/** @param {object} base What each of an app's contexts inherits from. */
function watchContexts(base) {
  if ('_matchedRoute' in base) return;
  override(
    base,
    'onerror',
    (inherited) =>
      function onerror(...args) {
        if (args[0]) noteError(this.req, args[0]);
        return Reflect.apply(inherited.onerror, this, args);
      },
  );
  Object.defineProperty(base, '_matchedRoute', {
    configurable: true,
    get: () => undefined,
    set(value) {
      const plain = { value, configurable: true, enumerable: true, writable: true };
      Reflect.defineProperty(this, '_matchedRoute', plain);
      const incoming = incomingOf(this.req);
      if (incoming === undefined) return;
      incoming.setRoute(routeOf(this));
      const mounted = { matched: this.matched, method: this.method, mountPath: this.mountPath };
      incoming.findRoute = () => routeOf(mounted, this._matchedRoute);
    },
  });
}

/** @param {object} prototype Of Koa's Application. */
function patchApps(prototype) {
  replace(
    prototype,
    'handleRequest',
    (handle) =>
      function (...args) {
        const incoming = incomingOf(args[0]?.req);
        if (incoming === undefined) return Reflect.apply(handle, this, args);
        watchContexts(this.context);
        return Reflect.apply(handle, this, args).finally(() => incoming.finishHandling());
      },
  );
}

module.exports = { patchApps };
