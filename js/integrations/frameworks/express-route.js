'use strict';

// The route that Express 4 or 5 chose. `baseUrl` will not do for its first part: that holds
// the values of parameters.

const { pathOf } = require('../http/fields');

/** @typedef {{ path: string, params: Record<string, unknown> }} Match */

/** In place of a part of a route that we cannot name. */
const UNKNOWN = '/*';
const MAX_PATTERNS_PER_MOUNT = 8;

/** @type {WeakMap<object, Map<string, string>>} By lower-case form. */
const patternsByMount = new WeakMap();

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

/**
 * Express keeps no text of a router's pattern, so we put names back in place of values.
 *
 * @param {any} layer
 * @param {Match} match
 */
function patternOf(layer, { path, params }) {
  const segments = path.replace(/\/$/, '').split('/');
  const pattern = [...segments];
  /** @param {number} at A value can equal a fixed segment, as in `/users/users`. */
  const canVary = (at) => matchMount(layer, segments.toSpliced(at, 1, '0').join('/')) !== undefined;
  for (const [name, value] of Object.entries(params)) {
    if (value === undefined) continue;
    const places = [...pattern.keys()].filter((at) => decodeURIComponent(pattern[at]) === value);
    const place = places.length === 1 ? places[0] : places.find(canVary);
    if (place === undefined) return UNKNOWN;
    pattern[place] = `:${name}`;
  }
  return keepFew(layer, pattern.join('/'));
}

/**
 * The client chooses a path's case, and all that a regular expression matches.
 *
 * @param {object} layer
 * @param {string} pattern
 */
function keepFew(layer, pattern) {
  const known = patternsByMount.get(layer) ?? new Map();
  patternsByMount.set(layer, known);
  const key = pattern.toLowerCase();
  if (!known.has(key) && known.size < MAX_PATTERNS_PER_MOUNT) known.set(key, pattern);
  return known.get(key) ?? UNKNOWN;
}

/**
 * @param {string} path
 * @param {Match} match
 */
const restOf = (path, match) => path.slice(match.path.replace(/\/$/, '').length) || '/';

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
    const inner = findMounts(layer.handle.stack, route, restOf(path, match));
    if (inner !== undefined) return patternOf(layer, match) + inner;
  }
  return undefined;
}

/** @param {any} request */
function prefixOf({ app, baseUrl, route, originalUrl }) {
  try {
    const base = app.path().replace(/\/+/g, '/').replace(/\/$/, '');
    const segments = (pathOf(originalUrl) ?? '').split('/').slice(base.split('/').length);
    const { stack } = app._router ?? app.router;
    const path = `/${segments.join('/')}`;
    const prefix = base + (findMounts(stack, route, path) ?? UNKNOWN);
    // An app that a router mounts does not know where.
    return prefix === '' && baseUrl ? UNKNOWN : prefix;
  } catch {
    return ''; // Express's router can be used without Express.
  }
}

/**
 * @param {any} request
 * @returns {string | undefined}
 */
function routeOf(request) {
  const path = request.route?.path;
  if (path === undefined || !Array.isArray(request.route.stack)) return undefined;
  const prefix = request.baseUrl ? prefixOf(request) : '';
  return prefix !== '' && path === '/' ? prefix : `${prefix}${path}`;
}

module.exports = { routeOf };
