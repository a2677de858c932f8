'use strict';

// Notices what the app registers with OpenTelemetry's API. We follow an SDK and copy its spans,
// but only read its state, so its ids, sampling and exports are what they would be without us.
// The files in otel/ load once they have work.

const { deriveContext } = require('../context/context');
const { perThread } = require('../support/per-thread');
const { isSwitchedOn } = require('../support/settings');
const { warnOfThrow } = require('../support/warn');
const { REGISTRY, SPAN, isNewToUs, isOurs, state } = require('./otel/api');
const { override } = require('./patch');

/** @typedef {import('../context/context').Context} Context */

const SERVER_KIND = 1;

const watched = perThread('otel watched', () => ({
  /** @type {any} The API's registry. */
  parts: undefined,
  onRegistration() {},
  /** @type {(() => void)[]} */
  sdkListeners: [],
}));

const follow = () => require('./otel/follow');

/** @param {any} provider */
function followSdk(provider) {
  if (isOurs(provider)) return;
  state.sdk = provider;
  try {
    for (const listener of watched.sdkListeners.splice(0)) listener();
    require('./otel/copies').copySpansOf(provider);
  } catch (error) {
    warnOfThrow("OpenTelemetry's provider", error);
  }
}

/** @param {any} proxy The API registers this, and then gives it the provider. */
function followProxy(proxy) {
  if (typeof proxy?.setDelegate !== 'function' || !isNewToUs(proxy)) return;
  override(
    proxy,
    'setDelegate',
    (base) =>
      function (provider) {
        base.setDelegate.call(this, provider);
        followSdk(provider);
      },
  );
  if (proxy.getDelegateTracer?.('hitrace') !== undefined) followSdk(proxy.getDelegate());
}

/**
 * Calls `listener` with the property's value, now and whenever it is set.
 *
 * @param {any} object
 * @param {string | symbol} key
 * @param {(value: any) => void} listener
 */
function watchProperty(object, key, listener) {
  if (Object.getOwnPropertyDescriptor(object, key)?.set !== undefined) return;
  let value = object[key];
  Reflect.defineProperty(object, key, {
    configurable: true,
    get: () => value,
    set(next) {
      value = next;
      listener(value);
    },
  });
  listener(value);
}

function watchRegistry() {
  if (!isSwitchedOn('HITRACE_OTEL')) return;
  state.isWatched = true;
  watchProperty(globalThis, REGISTRY, (parts) => {
    watched.parts = parts;
    if (Object(parts) !== parts) return;
    watchProperty(parts, 'context', (manager) => {
      state.manager = manager;
      if (manager) follow().followManager(manager);
    });
    watchProperty(parts, 'trace', followProxy);
    watched.onRegistration();
  });
}

function install() {
  state.isRepeat = require('./libraries/disabled').repeatsOurSlices;
  watchRegistry();
}

/** @param {() => void} listener Called when the API begins to register any part. */
function watchRegistrations(listener) {
  watched.onRegistration = listener;
}

/** Whether the app has registered a tracer provider of its own. */
const hasSdk = () => state.sdk !== undefined;

/** @param {() => void} listener Called when it does. */
function watchSdk(listener) {
  watched.sdkListeners.push(listener);
}

/** Whether another context manager than ours is registered. */
function isPresent() {
  const manager = watched.parts?.context;
  return manager !== undefined && !isOurs(manager);
}

/** Whether the app uses OpenTelemetry's API with us behind it, so that baggage is ours to carry. */
const isServing = () => state.api !== undefined && !hasSdk() && !isPresent();

/**
 * @param {Context} context What an incoming request's trace headers gave.
 * @param {unknown} [baggage] Its header of that name.
 * @returns {Context} What its slice begins in: under the span that an SDK made for the request,
 *   or with the baggage.
 */
function agreeWith(context, baggage) {
  if (isPresent()) {
    const span = watched.parts.context.active().getValue(SPAN);
    // Any other kind is left over from where the server was made.
    if (span?.kind !== SERVER_KIND) return context;
    return follow().contextIn(span, context, state.copies.has(span));
  }
  if (baggage === undefined || !isServing()) return context;
  const theirs = require('./otel/baggage').readBaggage(state.api.ROOT_CONTEXT, baggage);
  return deriveContext(context, context.slice, { theirs, slice: undefined, chainLow: 0 });
}

/**
 * @param {Context} context
 * @returns {string | undefined} The `baggage` header for a call that is made under it.
 */
function baggageOf(context) {
  const local = /** @type {import('./otel/manager').Local | undefined} */ (context.local);
  if (local === undefined) return undefined;
  try {
    return require('./otel/baggage').writeBaggage(local.theirs);
  } catch {
    // The app's baggage could not be read.
    return undefined;
  }
}

module.exports = {
  agreeWith,
  baggageOf,
  hasSdk,
  install,
  isPresent,
  watchRegistrations,
  watchRegistry,
  watchSdk,
};
