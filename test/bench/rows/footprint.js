'use strict';

const assert = require('node:assert/strict');
const { assertRecorded, sizeOfRecording } = require('../measure');

const WITH_TEXT = 'with a category and two arguments';

function timeRequire(name) {
  const { execFileSync } = require('node:child_process');
  const program = `
    const start = process.hrtime.bigint();
    require(${JSON.stringify(require.resolve(name))});
    console.log(Number(process.hrtime.bigint() - start) / 1e6);`;
  // A process of its own, as this one has loaded modules that either side may need.
  return Number(execFileSync(process.execPath, ['-e', program]));
}

/** `record(hitrace, count)` makes `count` markers. */
async function bytesPerMarker({ dir, scale }, record) {
  const hitrace = require('../../..');
  const count = 1e6 * scale;
  hitrace.recorder.start({ dir });
  await record(hitrace, count);
  hitrace.recorder.stop();
  assertRecorded(dir, count, ({ chainId }) => chainId !== 0n);
  return sizeOfRecording(dir) / count;
}

function residentAfter(dir, count) {
  const { hiTraceMeter, readRecording, recorder } = require('../../..');
  recorder.start({ dir, mode: 'ring' });
  for (let index = 0; index < count; index++) hiTraceMeter.traceByValue('count', index);
  const megabytes = process.memoryUsage.rss() / 1e6;
  const [{ events, overwritten }] = readRecording(dir).processes;
  assert.equal(events + overwritten, count);
  return megabytes;
}

module.exports = [
  {
    name: 'load',
    title: 'require()',
    unit: 'ms',
    sides: {
      hitrace: () => timeRequire('../../..'),
      OpenTelemetry: () => timeRequire('@opentelemetry/sdk-node'),
    },
    targets: [
      { of: 'hitrace / OpenTelemetry', ratio: (m) => m.hitrace / m.OpenTelemetry, atMost: 0.1 },
    ],
  },
  {
    name: 'disk',
    title: 'Disk space for a marker in a chain',
    unit: 'bytes',
    rounds: 1,
    sides: {
      'one span': (context) =>
        bytesPerMarker(context, ({ hiTraceChain, hiTraceMeter }, count) => {
          hiTraceChain.begin('bench', hiTraceChain.HiTraceFlag.NO_BE_INFO);
          for (let index = 0; index < count / 2; index++) {
            hiTraceMeter.startTrace('load user', index);
            hiTraceMeter.finishTrace('load user', index);
          }
        }),
      'a chain for each slice': (context) =>
        bytesPerMarker(context, ({ hiTraceChain }, count) => {
          for (let index = 0; index < count / 2; index++) hiTraceChain.run('request', () => {});
        }),
      'a span for each marker': (context) =>
        bytesPerMarker(context, async ({ hiTraceChain, hiTraceMeter }, count) => {
          hiTraceChain.begin('bench', 9);
          for (let index = 0; index < count / 2; index++) {
            await hiTraceMeter.startTrace('load user', index);
            await hiTraceMeter.finishTrace('load user', index);
          }
        }),
      [WITH_TEXT]: (context) =>
        bytesPerMarker(context, ({ hiTraceChain, hiTraceMeter }, count) => {
          hiTraceChain.begin('bench', hiTraceChain.HiTraceFlag.NO_BE_INFO);
          for (let index = 0; index < count / 2; index++) {
            hiTraceMeter.startAsyncTrace(1, 'load user', index, 'db', `table=users,id=${index}`);
            hiTraceMeter.finishAsyncTrace(1, 'load user', index);
          }
        }),
    },
    targets: [
      {
        of: 'the largest without arguments, in bytes',
        ratio: (m) => Math.max(...Object.values({ ...m, [WITH_TEXT]: 0 })),
        atMost: 32,
      },
    ],
  },
  {
    name: 'ring-memory',
    title: 'Resident memory in ring mode',
    unit: 'MB',
    rounds: 3,
    sides: {
      '1 million events': ({ dir, scale }) => residentAfter(dir, 1e6 * scale),
      '10 million events': ({ dir, scale }) => residentAfter(dir, 1e7 * scale),
    },
    targets: [
      {
        of: '10 million / 1 million',
        ratio: (m) => m['10 million events'] / m['1 million events'],
        atMost: 1.05,
      },
    ],
  },
];
