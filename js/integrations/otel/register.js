'use strict';

// Registers hitrace with @opentelemetry/api, and steps aside if the app then registers an SDK.

const { warnOnce } = require('../../support/warn');
const { watchRegistrations, watchRegistry } = require('../otel');
const { isOurs, loadApi, registry } = require('./api');

const PARTS = ['trace', 'context', 'propagation'];

/** @param {any} part */
const isOurPart = (part) => isOurs(part) || isOurs(part?.getDelegate?.());

/**
 * The API refuses a second registration. To register, it stores its registry anew, reads the
 * part, and then reads the version. Between the first and the last, a part of ours reads as free.
 *
 * @param {any} parts The registry.
 */
function giveWay(parts) {
  let isRegistering = false;
  watchRegistrations(() => (isRegistering = true));
  const { version } = parts;
  Object.defineProperty(parts, 'version', {
    get() {
      isRegistering = false;
      return version;
    },
  });
  for (const name of PARTS) {
    const { get, set } = Object.getOwnPropertyDescriptor(parts, name) ?? {};
    let value = parts[name];
    const read = get ?? (() => value);
    const write = set ?? ((/** @type {unknown} */ next) => void (value = next));
    Object.defineProperty(parts, name, {
      get: () => (isRegistering && isOurPart(read()) ? undefined : read()),
      set(next) {
        write(next);
        if (name !== 'trace') return;
        // The SDK's spans must get no parent, and no header, that they would not have had.
        for (const other of PARTS) if (isOurs(parts[other])) parts[other] = undefined;
      },
    });
  }
}

function register() {
  let api;
  try {
    api = loadApi();
  } catch {
    return warnOnce('otel api', 'hitrace/otel does nothing: @opentelemetry/api is not installed');
  }
  watchRegistry();
  if (registry()?.trace !== undefined) return;
  const provider = require('./provider').tracerProvider();
  if (!api.trace.setGlobalTracerProvider(provider)) {
    return warnOnce('otel api', 'hitrace/otel does nothing: two versions of the API are in use');
  }
  const parts = registry();
  parts.context ??= require('./manager').manager;
  parts.propagation ??= require('./propagator').propagator;
  giveWay(parts);
}

module.exports = { register };
