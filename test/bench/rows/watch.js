'use strict';

// What watching the event loop costs, on top of recording.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');

const SAMPLE_PERIOD_US = Math.round(1e6 / 99);

/** The server and load of the row `http`, under other settings. */
const serving = (settings) => (context) => {
  Object.assign(process.env, settings);
  return require('./http')[0].sides.hitrace(context);
};

/** The profiler that `node --cpu-prof` starts. */
async function withV8Profiler(context) {
  const session = new (require('node:inspector/promises').Session)();
  session.connect();
  await session.post('Profiler.enable');
  await session.post('Profiler.setSamplingInterval', { interval: SAMPLE_PERIOD_US });
  await session.post('Profiler.start');
  const micros = await serving({ HITRACE_STALL_MS: '0' })(context);
  const { profile } = await session.post('Profiler.stop');
  assert.ok(profile.samples.length > 0);
  return micros;
}

async function wakeUpsWhileIdle({ dir, scale }) {
  Object.assign(process.env, { HITRACE_DIR: dir, HITRACE_PROFILE: '1' });
  require('../../../js/register');
  await sleep(100);
  const ours = fs
    .readdirSync('/proc/self/task')
    .map((task) => `/proc/self/task/${task}/status`)
    .filter((file) => /^Name:\s+hitrace/.test(fs.readFileSync(file, 'utf8')));
  assert.ok(ours.length > 0);
  const sleepsOf = (file) => Number(/^voluntary\D+(\d+)/m.exec(fs.readFileSync(file, 'utf8'))[1]);
  const count = () => ours.reduce((sum, file) => sum + sleepsOf(file), 0);
  const seconds = 5 * scale;
  const before = count();
  await sleep(seconds * 1000);
  return (count() - before) / seconds;
}

module.exports = [
  {
    name: 'watch',
    title: 'CPU for a recorded HTTP request, by what watches the event loop',
    unit: 'µs',
    sides: {
      nothing: serving({ HITRACE_STALL_MS: '0' }),
      stalls: serving({}),
      'stalls and samples': serving({ HITRACE_PROFILE: '1' }),
      "V8's profiler": withV8Profiler,
    },
    targets: [
      { of: 'stalls / nothing', ratio: (m) => m.stalls / m.nothing, atMost: 1.02 },
      {
        of: 'stalls and samples / nothing',
        ratio: (m) => m['stalls and samples'] / m.nothing,
        atMost: 1.05,
      },
      {
        of: "stalls and samples / V8's profiler",
        ratio: (m) => m['stalls and samples'] / m["V8's profiler"],
        atMost: 1,
      },
    ],
  },
  {
    name: 'idle',
    title: "Wake-ups of hitrace's threads in an idle process that is being profiled",
    unit: 'a second',
    rounds: 1,
    sides: { hitrace: wakeUpsWhileIdle },
    targets: [{ of: 'wake-ups a second', ratio: (m) => m.hitrace, atMost: 2 }],
  },
];
