'use strict';

// Hono 4 and 5, on any of Node's servers.

const { capture } = require('../../context/current');
const { requestAround } = require('../http/incoming');
const { replace } = require('../patch');

/** @typedef {{ method: string, path: string, handler: Function }} Route */

/** @param {any} result Of a router's `match`: every handler that fits, middleware too. */
function nameRequest(result) {
  const incoming = requestAround(capture());
  // A later match is the app's call to itself.
  if (incoming === undefined || incoming.route !== undefined) return;
  /** @type {Route[]} */
  const routes = result?.[0]?.map((/** @type {any} */ entry) => entry?.[0]?.[1] ?? {}) ?? [];
  const route =
    routes.find(({ handler }) => handler?.length < 2) ??
    routes.findLast(({ method }) => method !== 'ALL');
  incoming.setRoute(route?.path);
}

/** @param {object} router Or the prototype of some. */
function watchMatches(router) {
  replace(
    router,
    'match',
    (match) =>
      function (...args) {
        const before = this.match;
        const result = Reflect.apply(match, this, args);
        // At its first match, the default router hands the method over to the best of several.
        if (this.match !== before) watchMatches(this);
        nameRequest(result);
        return result;
      },
  );
}

/** @param {any} exports */
const patchRouters = (exports) =>
  watchMatches((exports.SmartRouter ?? exports.PatternRouter).prototype);

const FILES = ['dist', 'dist/cjs'].flatMap((dir) =>
  ['smart', 'pattern'].map((kind) => `hono/${dir}/router/${kind}-router/router.js`),
);

module.exports = { modules: Object.fromEntries(FILES.map((file) => [file, patchRouters])) };
