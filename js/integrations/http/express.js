'use strict';

// The route that Express 4 or 5 chose. `baseUrl` will not do for its first part: that holds
// the values of parameters, and is gone once an error has left the router.

const { pathOf } = require('./fields');

/** @typedef {{ path: string, params: Record<string, unknown> }} Match */

/**
 * As the layer's own `match`, which would change it.
 *
 * @param {any} layer
 * @param {string} path
 * @returns {Match | undefined}
 */
function matchMount(layer, path) {
  if (layer.slash || layer.regexp?.fast_slash) return { path: '', params: {} };
  if (layer.matchers !== undefined) {
    return layer.matchers.map((/** @type {Function} */ match) => match(path)).find(Boolean);
  }
  const found = new RegExp(layer.regexp).exec(path);
  if (found === null) return undefined;
  const values = found.slice(1).map((value) => value && decodeURIComponent(value));
  const params = Object.fromEntries(values.map((value, at) => [layer.keys[at]?.name, value]));
  return { path: found[0], params };
}

/** @param {Match} match */
function patternOf({ path, params }) {
  const segments = path.replace(/\/$/, '').split('/');
  const texts = segments.map(decodeURIComponent);
  // From the end, since `/users/:id` can match `/users/users`.
  let end = texts.length;
  for (const [name, value] of Object.entries(params).reverse()) {
    if (value === undefined) continue;
    end = texts.slice(0, end).lastIndexOf(/** @type {string} */ (value));
    if (end < 0) return '/*';
    segments[end] = `:${name}`;
  }
  return segments.join('/');
}

/**
 * @param {any[]} layers
 * @param {object} route
 * @param {string} path
 * @returns {string | undefined} The patterns of the routers on the way to `route`.
 */
function findMounts(layers, route, path) {
  if (layers.some((layer) => layer.route === route)) return '';
  for (const layer of layers) {
    const match = Array.isArray(layer.handle?.stack) ? matchMount(layer, path) : undefined;
    if (match === undefined) continue;
    const rest = path.slice(match.path.replace(/\/$/, '').length) || '/';
    const inner = findMounts(layer.handle.stack, route, rest);
    if (inner !== undefined) return patternOf(match) + inner;
  }
  return undefined;
}

/** @param {any} request */
function prefixOf({ app, route, originalUrl }) {
  try {
    const base = app.path().replace(/\/+/g, '/').replace(/\/$/, '');
    const segments = (pathOf(originalUrl) ?? '').split('/').slice(base.split('/').length);
    const { stack } = app._router ?? app.router;
    return base + (findMounts(stack, route, `/${segments.join('/')}`) ?? '');
  } catch {
    return ''; // Express's router can be used without Express.
  }
}

/**
 * @param {any} request
 * @returns {string | undefined}
 */
function expressRouteOf(request) {
  const path = request.route?.path;
  if (path === undefined || !Array.isArray(request.route.stack)) return undefined;
  const prefix = prefixOf(request);
  return prefix !== '' && path === '/' ? prefix : `${prefix}${path}`;
}

module.exports = { expressRouteOf };
