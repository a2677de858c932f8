'use strict';

// Where the copies of @opentelemetry/api 1.x meet. They share one registry and these keys, so any
// copy can stand for all, and we need none of our own.

const { perThread } = require('../../support/per-thread');

const REGISTRY = Symbol.for('opentelemetry.js.api.1');
const SPAN = Symbol.for('OpenTelemetry Context Key SPAN');
const BAGGAGE = Symbol.for('OpenTelemetry Baggage Key');
const SUPPRESSED = Symbol.for('OpenTelemetry SDK Context Key SUPPRESS_TRACING');

/** Marks a provider, context manager or propagator of hitrace's, from any copy of this file. */
const OURS = Symbol.for('hitrace.otel');

const state = perThread('otel', () => ({
  /** @type {any} A copy of the API, once we serve one. */
  api: undefined,
  /** @type {any} The provider of the app's own SDK, once it has registered one. */
  sdk: undefined,
  /** Whether `manager` is kept up to date. The registry's accessors are slow to read. */
  isWatched: false,
  /** @type {any} The context manager that is registered. */
  manager: undefined,
  /** @type {WeakMap<object, import('../../context/slices').Slice>} Of that SDK's spans. */
  copies: new WeakMap(),
  /** @type {(scope: unknown) => boolean} Whether hitrace/register has that tracer's spans too. */
  isRepeat: () => false,
  /** @type {WeakSet<object>} */
  patched: new WeakSet(),
}));

/** @returns {any} */
const registry = () => /** @type {any} */ (globalThis)[REGISTRY];

/** @param {any} part */
const isOurs = (part) => part?.[OURS] === true;

/** @param {object} object Whether it can be patched, and this is the first time that we ask. */
function isNewToUs(object) {
  if (state.patched.has(object) || !Object.isExtensible(object)) return false;
  state.patched.add(object);
  return true;
}

/** The app's copy comes first: hitrace can be installed elsewhere, as `hitrace record` often is. */
function loadApi() {
  if (state.api !== undefined) return state.api;
  const main = process.argv[1] ?? '';
  const paths = [...(main.startsWith('/') ? [main] : []), process.cwd(), __dirname];
  state.api = require(require.resolve('@opentelemetry/api', { paths }));
  return state.api;
}

module.exports = {
  BAGGAGE,
  OURS,
  REGISTRY,
  SPAN,
  SUPPRESSED,
  isNewToUs,
  isOurs,
  loadApi,
  registry,
  state,
};
