'use strict';

// The tracer provider of the instrumentations that we turn on. They report SQL as it was written,
// so this takes the literals out, as our own integrations do.

const { tracerProvider } = require('../otel/provider');
const { override } = require('../patch');
const { describeQuery } = require('./databases/database');

const QUERY_KEYS = ['db.query.text', 'db.statement'];

/**
 * @param {'mysql' | 'postgresql'} dialect
 * @param {any} attributes
 */
function redacted(dialect, attributes) {
  const copy = { ...attributes };
  for (const key of QUERY_KEYS) {
    if (typeof copy[key] === 'string') copy[key] = describeQuery(dialect, copy[key])[1];
  }
  return copy;
}

/**
 * @param {any} tracer
 * @param {string} name
 * @param {any} [options]
 * @param {unknown} [context]
 */
function startSpan(tracer, name, options, context) {
  const system = options?.attributes?.['db.system.name'] ?? options?.attributes?.['db.system'];
  if (system === undefined) return tracer.startSpan(name, options, context);
  // Other databases quote as the standard does, and so as PostgreSQL does.
  const dialect = /mysql|maria/.test(system) ? 'mysql' : 'postgresql';
  const attributes = redacted(dialect, options.attributes);
  const span = tracer.startSpan(name, { ...options, attributes }, context);
  override(
    span,
    'setAttributes',
    (base) => (later) => base.setAttributes.call(span, redacted(dialect, later)),
  );
  override(
    span,
    'setAttribute',
    (base) => (key, value) =>
      base.setAttribute.call(span, key, redacted(dialect, { [key]: value })[key]),
  );
  return span;
}

const provider = {
  /** @type {(name: string, version?: string) => object} */
  getTracer(name, version) {
    const tracer = tracerProvider().getTracer(name, version);
    return {
      startSpan: startSpan.bind(undefined, tracer),
      startActiveSpan: tracer.startActiveSpan.bind(tracer),
    };
  },
};

module.exports = { provider };
