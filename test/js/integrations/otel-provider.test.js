'use strict';

// hitrace behind OpenTelemetry's API, and beside its SDK.

const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { startBackend } = require('../../support/backend');
const { REGISTER, traced } = require('../../support/http');
const programs = require('../../support/programs');
const { send } = require('../../support/sending');

const { fixture, node, recorded, recordedScript, succeeds } = programs;

const OTEL = ['--require', 'hitrace/otel'];
const SDK = ['--require', fixture('otel/sdk.js')];
const SEED = Number(process.env.TEST_SEED ?? 1);
const PROGRAM = [fixture('otel/random-program.js'), SEED * 1000, 60];

/** In events and links, the SDK sends a key with no value for a null, which we leave out. */
const valuesOf = (attributes = {}) =>
  Object.entries(attributes)
    .filter(([key, value]) => value !== null && !key.startsWith('hitrace.cause.'))
    .sort();

/** Each span by its path, with the paths of other spans for their ids. */
function shapeOf(spans) {
  const paths = new Map(spans.map(({ trace, id, attributes }) => [trace + id, attributes.path]));
  assert.equal(new Set(paths.values()).size, spans.length, 'each span arrives once');
  const pathOf = (trace, id) => id && (paths.get(trace + id) ?? trace + id);
  const entries = spans.map(({ trace, parent, attributes, events, links, ...span }) => [
    attributes.path,
    {
      ...{ name: span.name, kind: span.kind, scope: span.scope, status: span.status },
      parent: pathOf(trace, parent),
      attributes: valuesOf(attributes),
      events: events.map(({ name, attributes, time }) => [
        name,
        valuesOf(attributes),
        name === 'timed' && time,
      ]),
      links: links.map((link) => [pathOf(link.trace, link.id), valuesOf(link.attributes)]),
    },
  ]);
  return Object.fromEntries(entries);
}

function assertSameSpans(actual, expected) {
  const [ours, theirs] = [actual, expected].map(shapeOf);
  assert.deepEqual(Object.keys(ours).sort(), Object.keys(theirs).sort());
  for (const path of Object.keys(theirs))
    assert.deepEqual([path, ours[path]], [path, theirs[path]]);
}

async function spansIn(t, dir, args) {
  const backend = await startBackend(t);
  await succeeds(send(dir, backend, args));
  return backend.spans;
}

/** Each slice's end by its name, with `parent` as a name too. */
function treeOf(events) {
  const ends = events.filter(({ type }) => type === 'asyncEnd');
  const nameOf = (id) => ends.find(({ sliceId }) => sliceId === id)?.name;
  assert.equal(new Set(ends.map(({ name }) => name)).size, ends.length, 'each is there once');
  return Object.fromEntries(
    ends.map((end) => [end.name, { ...end, parent: nameOf(end.parentSliceId) }]),
  );
}

const parentsIn = (events) =>
  Object.fromEntries(Object.values(treeOf(events)).map(({ name, parent }) => [name, parent]));

async function mixed() {
  const { trace } = require('@opentelemetry/api');
  const { hiTraceMeter } = require('hitrace');
  const tracer = trace.getTracer('test');
  await tracer.startActiveSpan('span', async (span) => {
    await hiTraceMeter.trace('slice', async () => {
      await new Promise(setImmediate);
      tracer.startSpan('inner span').end();
    });
    hiTraceMeter.activeSlice().setAttribute('tenant', 'acme');
    span.end();
  });
}
const MIXED = { span: undefined, slice: 'span', 'inner span': 'slice' };

describe("OpenTelemetry's API", { concurrency: 2 }, () => {
  test(`random programs give a receiver the spans that the SDK does (seed ${SEED})`, async (t) => {
    const theirs = await startBackend(t);
    await succeeds(
      node([...SDK, ...PROGRAM], { env: { OTEL_EXPORTER_OTLP_ENDPOINT: theirs.url } }),
    );
    assert.ok(theirs.spans.length > 300);
    const { dir } = await recorded(process.execPath, [...OTEL, ...PROGRAM]);
    assertSameSpans(await spansIn(t, dir), theirs.spans);
    assertSameSpans(await spansIn(t, dir, ['--json']), theirs.spans);

    // An app that has an SDK keeps it, and the recording gets each span under the same ids.
    const beside = await startBackend(t);
    const env = { OTEL_EXPORTER_OTLP_ENDPOINT: beside.url };
    const both = await recorded(process.execPath, [...REGISTER, ...SDK, ...PROGRAM], { env });
    assertSameSpans(beside.spans, theirs.spans);
    const copies = (await spansIn(t, both.dir)).filter(({ scope }) => scope !== 'hitrace');
    assertSameSpans(copies, theirs.spans);
    const idsOf = (spans) =>
      spans.map(({ trace, id, start, end }) => [trace, id, start, end]).sort();
    assert.deepEqual(idsOf(copies), idsOf(beside.spans));
  });

  const register = (parts) => `
    const { trace } = require('@opentelemetry/api');
    const { HitraceSpanProcessor, HitraceTracerProvider } = require('hitrace/otel-sdk');
    const { NodeTracerProvider } = require('@opentelemetry/sdk-trace-node');
    ${parts}; (${mixed})();`;
  const WITH_PROCESSOR = 'new NodeTracerProvider({ spanProcessors: [new HitraceSpanProcessor()] })';
  for (const [how, nodeArgs, source] of [
    ['under hitrace/otel', OTEL, mixed],
    ['under hitrace/register, with no SDK', REGISTER, mixed],
    [
      'with our provider by hand',
      [],
      register('trace.setGlobalTracerProvider(new HitraceTracerProvider())'),
    ],
    ['with an SDK and our processor', [], register(`${WITH_PROCESSOR}.register()`)],
    ['with both, and hitrace/register', REGISTER, register(`${WITH_PROCESSOR}.register()`)],
  ]) {
    test(`spans and slices make one tree ${how}`, async () => {
      const { events, stderr } = await recordedScript(source, { nodeArgs });
      assert.deepEqual([parentsIn(events), stderr], [MIXED, '']);
      assert.deepEqual(treeOf(events).span.attributes, { tenant: 'acme' });
    });
  }

  for (const nodeArgs of [OTEL, REGISTER]) {
    test(`an SDK that is registered late takes over from ${nodeArgs[1]}`, async () => {
      const program = () => {
        const { context, trace } = require('@opentelemetry/api');
        const sdk = require('@opentelemetry/sdk-trace-node');
        const tracer = trace.getTracer('early');
        tracer.startSpan('before').end();
        const exporter = new sdk.InMemorySpanExporter();
        const spanProcessors = [new sdk.SimpleSpanProcessor(exporter)];
        const isTaken = trace.setGlobalTracerProvider(
          new sdk.NodeTracerProvider({ spanProcessors }),
        );
        // With no context manager, the SDK's spans have no parent.
        tracer.startActiveSpan('after', (span) => {
          console.log(isTaken, trace.getSpan(context.active()));
          span.end();
        });
        setImmediate(() => console.log(exporter.getFinishedSpans().map(({ name }) => name)));
      };
      const { events, stdout } = await recordedScript(program, { nodeArgs });
      assert.equal(stdout, "true undefined\n[ 'after' ]\n");
      assert.deepEqual(parentsIn(events), { before: undefined, after: undefined });
    });
  }

  test("a request's slice is the active span, and baggage travels over HTTP", async () => {
    const program = async ({ serve }) => {
      const { context, propagation, trace } = require('@opentelemetry/api');
      const { url } = await serve(async (_request, response) => {
        await new Promise(setImmediate);
        trace.getActiveSpan().setAttribute('tenant', 'acme').end();
        const entries = propagation.getActiveBaggage().getAllEntries();
        response.end(JSON.stringify(entries.map(([key, { value }]) => [key, value])));
      });
      const baggage = propagation.createBaggage({ user: { value: 'a, b;é' } });
      return context.with(propagation.setBaggage(context.active(), baggage), () =>
        trace.getTracer('test').startActiveSpan('job', async () => (await fetch(url)).json()),
      );
    };
    const { result, servers } = await traced(program);
    assert.deepEqual(result, [['user', 'a, b;é']]);
    assert.deepEqual([servers[0].attributes.tenant, servers[0].status], ['acme', 200]);
  });

  test('the propagator agrees with the W3C ones of the SDK, on bad headers too', async () => {
    const program = () => {
      const assert = require('node:assert/strict');
      const api = require('@opentelemetry/api');
      const core = require('@opentelemetry/core');
      const propagators = [new core.W3CTraceContextPropagator(), new core.W3CBaggagePropagator()];
      const theirs = new core.CompositePropagator({ propagators });
      const traceparent = `00-${'ab'.repeat(16)}-${'cd'.repeat(8)}-01`;
      const relay = (propagator, headers) => {
        const sent = {};
        const got = propagator.extract(api.ROOT_CONTEXT, headers, api.defaultTextMapGetter);
        propagator.inject(got, sent, api.defaultTextMapSetter);
        return sent;
      };
      for (const headers of [
        { traceparent, tracestate: 'a=1,b=2', baggage: 'k=v%2C1;p=1, other = x' },
        { traceparent: traceparent.replace(/01$/, '00'), baggage: '=v,,k' },
        { traceparent: traceparent.replaceAll('ab', '00'), tracestate: 'a=1' },
        { traceparent: 'nonsense' },
      ]) {
        assert.deepEqual(relay(api.propagation, headers), relay(theirs, headers));
      }
      assert.deepEqual(api.propagation.fields(), theirs.fields());
      assert.equal(api.context.active(), api.ROOT_CONTEXT);
    };
    await succeeds(node([...OTEL, programs.script(program)]));
  });

  test("an interval that a consumer's span started loses the chain when that ends", async () => {
    const consume = () => {
      const { SpanKind, trace } = require('@opentelemetry/api');
      const tracer = trace.getTracer('test');
      tracer.startActiveSpan('job', { kind: SpanKind.CONSUMER }, (job) => {
        const interval = setInterval(() => {
          if (!job.isRecording()) clearInterval(interval);
          tracer.startSpan(job.isRecording() ? 'during' : 'after').end();
          job.end();
        }, 1);
      });
    };
    const { events } = await recordedScript(consume, { nodeArgs: REGISTER });
    assert.deepEqual(parentsIn(events), { job: undefined, during: 'job', after: undefined });
  });

  test('no argument makes it throw', async () => {
    const program = () => {
      const { trace } = require('@opentelemetry/api');
      const { proxy, revoke } = Proxy.revocable({}, {});
      revoke();
      const values = [undefined, null, 1, 1n, 'a', Symbol('s'), proxy, [proxy], { code: 2 }];
      const tracer = trace.getTracer('test');
      const span = tracer.startSpan('abused');
      const methods = 'setAttribute setAttributes addEvent addLink addLinks setStatus updateName';
      for (const a of values) {
        for (const b of values) {
          for (const method of [...methods.split(' '), 'recordException']) span[method](a, b, a);
          tracer.startSpan(a, b, a).end(b);
        }
      }
      tracer.startSpan('whole', { attributes: { a: 1 } }).end();
    };
    const { events } = await recordedScript(program, { nodeArgs: OTEL });
    assert.deepEqual(events.findLast(({ name }) => name === 'whole').attributes, { a: 1 });
  });

  test("require('hitrace') and hitrace/register do not load it", async () => {
    const program = () => {
      require('hitrace').hiTraceMeter.startSlice('work').end();
      console.log(Object.keys(require.cache).filter((file) => file.includes('@opentelemetry')));
    };
    assert.equal((await recordedScript(program, { nodeArgs: REGISTER })).stdout, '[]\n');
  });
});
