'use strict';

// `hitrace/otel-sdk`: the parts for a set-up by hand. It registers nothing.

exports.HitraceTracerProvider = require('./integrations/otel/provider').HitraceTracerProvider;
exports.HitraceSpanProcessor = require('./integrations/otel/copies').HitraceSpanProcessor;
