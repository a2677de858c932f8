'use strict';

// What `hitrace send` costs. The receiver is another process, whose own work is not counted.

const assert = require('node:assert/strict');
const { execFileSync, fork } = require('node:child_process');
const { once } = require('node:events');
const path = require('node:path');
const { sizeOfRecording } = require('../measure');

const root = path.join(__dirname, '../../..');
const fixture = (name) => path.join(root, 'test/fixtures/send', name);

const SPANS_PER_REQUEST = 4;
const BATCH_SPANS = 2048;
const spanCount = (spans, scale) => Math.ceil((spans * scale) / 4) * SPANS_PER_REQUEST;

function record(dir, kind, spans) {
  const preload = kind === 'http' ? ['--require', path.join(root, 'js/register.js')] : [];
  const args = [...preload, fixture('workload.js'), kind, `${spans / SPANS_PER_REQUEST}`];
  const env = { HITRACE_DIR: dir, HITRACE_CONTROL: 'off', OTEL_SERVICE_NAME: 'shop' };
  execFileSync(process.execPath, args, { env });
}

/** Adds the bytes that arrived to what `work(url)` gives, after checking that every span did. */
async function withSink(spans, work) {
  const sink = fork(fixture('sink.js'));
  const [port] = await once(sink, 'message');
  const result = await work(`http://127.0.0.1:${port}/v1/traces`);
  sink.send('totals');
  const [totals] = await once(sink, 'message');
  sink.disconnect();
  assert.equal(totals.spans, spans, 'spans that arrived');
  return { ...result, bytes: totals.bytes };
}

/** The whole command is measured: Node's start, reading, encoding and sending. */
function send(dir, spans, ...flags) {
  return withSink(spans, (url) => {
    const command = [path.join(root, 'js/cli/main.js'), 'send', dir, '--otlp', url, ...flags];
    const args = ['--require', fixture('usage.js'), ...command];
    return JSON.parse(execFileSync(process.execPath, args, { stdio: 'pipe' }));
  });
}

/** One batch of finished spans, with the names and attributes that ours have. */
function sdkSpans(count) {
  const { ROOT_CONTEXT, trace } = require('@opentelemetry/api');
  const { BasicTracerProvider } = require('@opentelemetry/sdk-trace-base');
  const tracer = new BasicTracerProvider().getTracer('shop');
  const options = { attributes: { 'thread.id': process.pid, 'thread.name': 'node' } };
  const spans = [];
  while (spans.length < count) {
    const request = tracer.startSpan('request', options);
    const context = trace.setSpan(ROOT_CONTEXT, request);
    const steps = ['authorise', 'query', 'render'];
    spans.push(...steps.map((name) => tracer.startSpan(name, options, context)), request);
  }
  for (const span of spans) span.end();
  return spans;
}

/** Only the exporter is measured, once warm: not loading the SDK, nor making the spans. */
async function exportWithSdk(spans) {
  const { OTLPTraceExporter } = require('@opentelemetry/exporter-trace-otlp-proto');
  const batch = sdkSpans(Math.min(spans, BATCH_SPANS));
  const batches = Math.ceil(spans / batch.length);
  const warmUps = Math.ceil(batches / 10);
  const { cpuUs } = await withSink((warmUps + batches) * batch.length, async (url) => {
    const exporter = new OTLPTraceExporter({ url });
    let start;
    for (let index = -warmUps; index < batches; index++) {
      if (index === 0) start = process.cpuUsage();
      await new Promise((resolve) => exporter.export(batch, resolve));
    }
    const { user, system } = process.cpuUsage(start);
    return { cpuUs: user + system };
  });
  return (cpuUs * 1000) / (batches * batch.length);
}

const CPU_SPANS = 1_000_000;
const MEMORY_SPANS = { '400,000 spans': 400_000, '4,000,000 spans': 4_000_000 };
const HTTP_SPANS = 40_000;

async function cpuPerSpan({ shared, scale }, ...flags) {
  const spans = spanCount(CPU_SPANS, scale);
  return ((await send(shared, spans, ...flags)).cpuUs * 1000) / spans;
}

async function wireBytesPerSpan({ shared, scale }, ...flags) {
  const spans = spanCount(HTTP_SPANS, scale);
  return (await send(shared, spans, ...flags)).bytes / spans;
}

module.exports = [
  {
    name: 'send-cpu',
    title: 'CPU to export a span as OTLP protobuf',
    unit: 'ns',
    rounds: 3,
    prepare: ({ dir, scale }) => record(dir, 'plain', spanCount(CPU_SPANS, scale)),
    sides: {
      hitrace: (context) => cpuPerSpan(context),
      'hitrace, --gzip': (context) => cpuPerSpan(context, '--gzip'),
      OpenTelemetry: ({ scale }) => exportWithSdk(spanCount(CPU_SPANS / 4, scale)),
    },
    targets: [
      { of: 'OpenTelemetry / hitrace', ratio: (m) => m.OpenTelemetry / m.hitrace, atLeast: 1 },
    ],
  },
  {
    name: 'send-memory',
    title: 'Peak memory of hitrace send',
    unit: 'MiB',
    rounds: 3,
    prepare({ dir, scale }) {
      for (const spans of Object.values(MEMORY_SPANS)) {
        record(path.join(dir, `${spans}`), 'plain', spanCount(spans, scale));
      }
    },
    sides: Object.fromEntries(
      Object.entries(MEMORY_SPANS).map(([side, spans]) => [
        side,
        async ({ shared, scale }) =>
          (await send(path.join(shared, `${spans}`), spanCount(spans, scale))).peakMb,
      ]),
    ),
    targets: [
      {
        of: 'ten times the spans / one',
        ratio: (m) => m['4,000,000 spans'] / m['400,000 spans'],
        atMost: 1.1,
      },
    ],
  },
  {
    name: 'send-bytes',
    title: 'Size of a span, in HTTP requests of four',
    unit: 'bytes',
    rounds: 1,
    prepare: ({ dir, scale }) => record(dir, 'http', spanCount(HTTP_SPANS, scale)),
    sides: {
      'on disk': ({ shared, scale }) => sizeOfRecording(shared) / spanCount(HTTP_SPANS, scale),
      'OTLP protobuf': (context) => wireBytesPerSpan(context),
      'OTLP protobuf, --gzip': (context) => wireBytesPerSpan(context, '--gzip'),
    },
  },
];
