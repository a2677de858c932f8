'use strict';

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const path = require('node:path');
const { median, timeEach } = require('../measure');
const { withHitrace, withOpenTelemetry } = require('../tracers');

const INFO = 1;

const fasterBy = (atLeast) => ({
  of: 'OpenTelemetry / hitrace',
  ratio: (m) => m.OpenTelemetry / m.hitrace,
  atLeast,
});

const shareOfPeer = (atMost) => ({
  of: 'hitrace / OpenTelemetry',
  ratio: (m) => m.hitrace / m.OpenTelemetry,
  atMost,
});

/** Times `operation(number)`, where no number comes twice. */
function timeCalls(count, operation, batch) {
  let next = 0;
  const work = (size) => {
    const end = next + size;
    for (let number = next; number < end; number++) operation(number);
    next = end;
  };
  return timeEach(count, work, batch);
}

/** The two sides of a row, from functions that make each tracer's operation. */
function sides(ours, theirs, time = timeCalls) {
  return {
    hitrace: ({ dir, scale }) => withHitrace(dir, (hitrace) => time(1e6 * scale, ours(hitrace))),
    OpenTelemetry: ({ scale }) => withOpenTelemetry((tracer) => time(3e5 * scale, theirs(tracer))),
  };
}

const ourPair =
  ({ hiTraceMeter }) =>
  (number) => {
    hiTraceMeter.startTrace('load user', number);
    hiTraceMeter.finishTrace('load user', number);
  };
const theirPair = (tracer) => () => tracer.startSpan('load user').end();

async function timeUserTiming({ scale }) {
  let measures = 0;
  let checkingMs = 0;
  const { ns, total } = await timeEach(2e5 * scale, (size) => {
    for (let index = 0; index < size; index++) {
      performance.mark('start');
      performance.measure('load user', 'start');
    }
    const start = performance.now();
    measures += performance.getEntriesByType('measure').length;
    checkingMs += performance.now() - start;
    performance.clearMarks();
    performance.clearMeasures();
  });
  assert.equal(measures, total);
  return ns - (checkingMs * 1e6) / total;
}

/** Gives as `ns` the median, in microseconds, of the slowest operation in each 10,000. */
async function timeSlowest(count, operation) {
  const slowestOfBatch = [];
  const { total } = await timeEach(Math.max(count, 1e4), (size) => {
    let slowest = 0;
    for (let number = 0, before = performance.now(); number < size; number++) {
      operation(number);
      const after = performance.now();
      slowest = Math.max(slowest, after - before);
      before = after;
    }
    slowestOfBatch.push(slowest * 1000);
  });
  const slowestOfWindow = [];
  for (let end = slowestOfBatch.length; end - 5 >= slowestOfBatch.length / 6; end -= 5) {
    slowestOfWindow.push(Math.max(...slowestOfBatch.slice(end - 5, end)));
  }
  return { ns: median(slowestOfWindow), total };
}

const annotated = (slice, number) => {
  slice.setAttribute('tenant', 'acme');
  slice.setAttribute('order', number);
  slice.setAttribute('cached', true);
  slice.end();
};
const annotatedSpan = (tracer) => (number) => annotated(tracer.startSpan('load user'), number);
const activeSpan = (tracer) => () => tracer.startActiveSpan('load user', (span) => span.end());

/** The same operation of OpenTelemetry's API, with hitrace or the SDK behind it. */
function apiSides(operationOf) {
  return {
    hitrace({ dir, scale }) {
      require('../../../js/otel');
      const tracer = require('@opentelemetry/api').trace.getTracer('bench');
      return withHitrace(dir, () => timeCalls(5e5 * scale, operationOf(tracer)));
    },
    OpenTelemetry: sides(undefined, operationOf).OpenTelemetry,
  };
}

function timeC({ dir, scale }, kind, mode = 'full') {
  const { buildProgram } = require('../../support/addons');
  const program = buildProgram(path.join(__dirname, '../../fixtures/slices/pairs.c'), ['-O2']);
  const count = 2e6 * scale;
  const env = { ...process.env, HITRACE_DIR: dir, HITRACE_MODE: mode };
  const ns = Number(execFileSync(program, [kind, count], { env }));
  const [{ events, overwritten, dropped }] = require('../../..').readRecording(dir).processes;
  assert.deepEqual([events + overwritten, dropped], [count * 1.25 * 2, 0]);
  return ns;
}

module.exports = [
  {
    name: 'marker',
    title: 'JS start and finish, recording, in a chain',
    unit: 'ns',
    sides: { ...sides(ourPair, theirPair), 'performance.mark and measure': timeUserTiming },
    targets: [fasterBy(20)],
  },
  {
    name: 'marker-names',
    title: 'JS start and finish, with a new name each call',
    unit: 'ns',
    sides: sides(
      ({ hiTraceMeter }) =>
        (number) => {
          const name = `load user ${number}`;
          hiTraceMeter.startTrace(name, number);
          hiTraceMeter.finishTrace(name, number);
        },
      (tracer) => (number) => tracer.startSpan(`load user ${number}`).end(),
    ),
    targets: [fasterBy(6)],
  },
  {
    name: 'marker-args',
    title: 'JS start and finish, with a category and two arguments',
    unit: 'ns',
    sides: sides(
      ({ hiTraceMeter }) =>
        (number) => {
          hiTraceMeter.startAsyncTrace(INFO, 'load user', number, 'db', `table=users,id=${number}`);
          hiTraceMeter.finishAsyncTrace(INFO, 'load user', number);
        },
      (tracer) => (number) =>
        tracer
          .startSpan('load user', { attributes: { category: 'db', table: 'users', id: number } })
          .end(),
    ),
    targets: [fasterBy(6)],
  },
  {
    name: 'marker-off',
    title: 'JS start and finish, not recording',
    unit: 'ns',
    sides: {
      async hitrace({ scale }) {
        return (await timeCalls(1e8 * scale, ourPair(require('../../..')), 1e5)).ns;
      },
      async OpenTelemetry({ scale }) {
        const tracer = require('@opentelemetry/api').trace.getTracer('bench');
        return (await timeCalls(2e7 * scale, theirPair(tracer), 1e5)).ns;
      },
    },
    targets: [shareOfPeer(0.5)],
  },
  {
    name: 'run',
    title: 'hiTraceChain.run or startActiveSpan, recording',
    unit: 'ns',
    sides: sides(
      ({ hiTraceChain }) =>
        (number) =>
          hiTraceChain.run('load user', () => number),
      activeSpan,
    ),
    targets: [fasterBy(8)],
  },
  {
    name: 'slice',
    title: 'startSlice or startSpan, three attributes and the end, recording',
    unit: 'ns',
    sides: sides(
      ({ hiTraceMeter }) =>
        (number) =>
          annotated(hiTraceMeter.startSlice('load user'), number),
      annotatedSpan,
    ),
    targets: [fasterBy(8)],
  },
  {
    name: 'slice-given',
    title: 'The same, with the three attributes given at the start',
    unit: 'ns',
    sides: sides(
      ({ hiTraceMeter }) =>
        (order) =>
          hiTraceMeter.startSlice('load user', { tenant: 'acme', order, cached: true }).end(),
      (tracer) => (order) =>
        tracer
          .startSpan('load user', { attributes: { tenant: 'acme', order, cached: true } })
          .end(),
    ),
    targets: [fasterBy(8)],
  },
  {
    name: 'api-span',
    title: "startSpan, three attributes and the end, through OpenTelemetry's API",
    unit: 'ns',
    sides: apiSides(annotatedSpan),
    targets: [fasterBy(4)],
  },
  {
    name: 'api-active-span',
    title: "startActiveSpan, through OpenTelemetry's API",
    unit: 'ns',
    sides: apiSides(activeSpan),
    targets: [fasterBy(3)],
  },
  {
    name: 'attribute-off',
    title: 'An attribute on the active slice or span, not recording',
    unit: 'ns',
    sides: {
      async hitrace({ scale }) {
        const { hiTraceMeter } = require('../../..');
        const set = (number) => hiTraceMeter.activeSlice().setAttribute('order', number);
        return (await timeCalls(1e8 * scale, set, 1e5)).ns;
      },
      async OpenTelemetry({ scale }) {
        const { trace } = require('@opentelemetry/api');
        const set = (number) => trace.getActiveSpan()?.setAttribute('order', number);
        return (await timeCalls(2e7 * scale, set, 1e5)).ns;
      },
    },
    targets: [shareOfPeer(1)],
  },
  {
    name: 'c-slice',
    title: 'A C slice with no attributes, recording, in a chain',
    unit: 'ns',
    sides: {
      slice: (context) => timeC(context, 'slice'),
      markers: (context) => timeC(context, 'markers'),
      'slice, ring': (context) => timeC(context, 'slice', 'ring'),
      'markers, ring': (context) => timeC(context, 'markers', 'ring'),
    },
    targets: [
      { of: 'slice / markers', ratio: (m) => m.slice / m.markers, atMost: 1.5 },
      {
        of: 'the same in a ring',
        ratio: (m) => m['slice, ring'] / m['markers, ring'],
        atMost: 1.5,
      },
    ],
  },
  {
    name: 'slowest',
    title: 'The slowest start and finish in 10,000, while the file grows',
    unit: 'µs',
    sides: {
      ...sides(ourPair, theirPair, timeSlowest),
      'untraced, an empty loop': async ({ scale }) => (await timeSlowest(1e6 * scale, () => {})).ns,
    },
    targets: [shareOfPeer(0.1)],
  },
];
