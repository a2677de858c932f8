'use strict';

// `hitrace/otel`: makes hitrace the provider, context manager and propagator of @opentelemetry/api.

const { perThread } = require('./support/per-thread');

if (require('./core/binding').unavailable === undefined) {
  perThread('otel register', () => require('./integrations/otel/register').register());
}
