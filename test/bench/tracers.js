'use strict';

// Sets up each JS tracer as its docs advise, times some work, and checks that all of it arrived.

const assert = require('node:assert/strict');
const { assertRecorded } = require('./measure');

/**
 * Calls `measure(hitrace)` inside a chain while recording in the default mode. It returns
 * { ns, total }, and each of those operations must have left two events.
 */
async function withHitrace(dir, measure) {
  const hitrace = require('../..');
  hitrace.recorder.start({ dir });
  const { ns, total } = await hitrace.hiTraceChain.run('bench', () => measure(hitrace));
  hitrace.recorder.stop();
  assertRecorded(dir, 2 * total + 2, ({ chainId }) => chainId !== 0n);
  return ns;
}

/** With a batch processor, and an exporter that only counts. */
function startOpenTelemetry() {
  const { BatchSpanProcessor, NodeTracerProvider } = require('@opentelemetry/sdk-trace-node');
  let exported = 0;
  const exporter = {
    export(spans, done) {
      exported += spans.length;
      done({ code: 0 });
    },
    shutdown: async () => {},
  };
  const provider = new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporter)] });
  provider.register();
  return {
    tracer: provider.getTracer('bench'),
    async assertExported(expected) {
      await provider.forceFlush();
      assert.equal(exported, expected, 'spans exported');
    },
  };
}

/** As withHitrace, inside an active span. */
async function withOpenTelemetry(measure) {
  const { tracer, assertExported } = startOpenTelemetry();
  const { ns, total } = await tracer.startActiveSpan('bench', () => measure(tracer));
  await assertExported(total);
  return ns;
}

/** The hooks that hitrace installs, with nothing in them: the least that it could cost. */
function installEmptyHooks() {
  const { createHook, executionAsyncResource } = require('node:async_hooks');
  const { promiseHooks } = require('node:v8');
  const callbacks = { init() {}, before() {}, after() {} };
  const hookPromises = promiseHooks.createHook;
  // As in js/context/mechanisms/resources.js, this declines Node's own tracking of promises.
  promiseHooks.createHook = () => () => {};
  createHook({
    ...callbacks,
    before: () => executionAsyncResource(),
    trackPromises: false,
  }).enable();
  hookPromises(callbacks);
}

module.exports = { installEmptyHooks, startOpenTelemetry, withHitrace, withOpenTelemetry };
