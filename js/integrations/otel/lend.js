'use strict';

// Serves a copy of @opentelemetry/api for as long as the app has registered no SDK. Nothing goes
// into the API's registry, where it would make the app's own registration fail.

const { isSwitchedOn } = require('../../support/settings');
const { override } = require('../patch');
const { isOurs, registry, state } = require('./api');

function hasSdk() {
  const proxy = registry()?.trace;
  return proxy !== undefined && !isOurs(proxy.getDelegate?.());
}

/**
 * Each part of the API has one method that finds what was registered, or else a no-op.
 *
 * @param {any} holder
 * @param {string} finder That method.
 * @param {(self: any, found: any) => any} choose
 */
function lend(holder, finder, choose) {
  if (typeof holder[finder] !== 'function') return;
  override(
    holder,
    finder,
    (base) =>
      function () {
        const found = base[finder].call(this);
        return hasSdk() ? found : choose(this, found);
      },
  );
}

/** @param {any} api */
function lendTo(api) {
  if (!isSwitchedOn('HITRACE_OTEL')) return;
  state.api ??= api;
  /** @type {any} */
  let parts;
  // Many packages load the API and never call it.
  const ours = () =>
    (parts ??= {
      provider: require('./provider').tracerProvider(),
      manager: require('./manager').manager,
      propagator: require('./propagator').propagator,
    });
  lend(api.context, '_getContextManager', (_, found) =>
    registry()?.context === undefined ? ours().manager : found,
  );
  lend(api.propagation, '_getGlobalPropagator', (_, found) =>
    registry()?.propagation === undefined ? ours().propagator : found,
  );

  const proxy = new api.ProxyTracerProvider().getTracer('');
  const noop = proxy._getTracer?.();
  /** @type {WeakMap<object, unknown>} */
  const tracers = new WeakMap();
  lend(Object.getPrototypeOf(proxy), '_getTracer', (self, found) => {
    if (found !== noop) return found;
    if (!tracers.has(self)) tracers.set(self, ours().provider.getTracer(self.name, self.version));
    return tracers.get(self);
  });
}

/** @type {import('../libraries').Integration} */
module.exports = {
  modules: {
    '@opentelemetry/api/build/src/index.js': lendTo,
    '@opentelemetry/api/dist/index.cjs': lendTo,
    '@opentelemetry/api/dist/index.mjs': lendTo,
  },
};
