'use strict';

// The whole command, start-up included, on recordings of two sizes.

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const path = require('node:path');

const root = path.join(__dirname, '../../..');
const SIZES = { '1 million events': 1e6, '10 million events': 1e7 };
const [SMALL, LARGE] = Object.keys(SIZES);
const EVENTS_A_REQUEST = 10;

/** Each request is a chain of its own, with sync and async slices and counters. */
function serve(entry, requests) {
  const { hiTraceChain, hiTraceMeter: meter } = require(entry);
  for (let request = 0; request < requests; request++) {
    hiTraceChain.run(`GET /route/${request % 50}`, () => {
      meter.traceByValue('in flight', 1);
      meter.startTrace('query', request);
      meter.startSyncTrace(1, 'render');
      meter.startSyncTrace(1, 'template');
      meter.finishSyncTrace(1);
      meter.finishSyncTrace(1);
      meter.finishTrace('query', request);
      meter.traceByValue('in flight', 0);
    });
  }
}

function prepare({ dir, scale }) {
  for (const [size, events] of Object.entries(SIZES)) {
    const source = `(${serve})(${JSON.stringify(root)}, ${(events * scale) / EVENTS_A_REQUEST})`;
    const env = { HITRACE_DIR: path.join(dir, size), HITRACE_CONTROL: 'off' };
    assert.equal(spawnSync(process.execPath, ['-e', source], { env, stdio: 'inherit' }).status, 0);
  }
}

const TELL_PEAK = `import fs from 'node:fs';
  process.on('exit', () => fs.writeSync(3, String(process.resourceUsage().maxRSS)));`;

/** Runs the command with its output piped through `filter`. */
function run(args, filter) {
  const preload = `--import=data:text/javascript,${encodeURIComponent(TELL_PEAK)}`;
  const command = [process.execPath, preload, path.join(root, 'js/cli/main.js'), ...args];
  const start = performance.now();
  const { output } = spawnSync('sh', ['-c', `"$@" | ${filter}`, 'sh', ...command], {
    stdio: ['ignore', 'pipe', 'inherit', 'pipe'],
    encoding: 'utf8',
  });
  return { ms: performance.now() - start, mb: Number(output[3]) / 1024, printed: output[1] };
}

const COMMANDS = {
  text(dir, events) {
    const result = run(['export', dir, '--format', 'text'], 'wc -l');
    const headerLines = Number(result.printed) - events;
    assert.ok(headerLines >= 0 && headerLines < 20, `${result.printed} lines for ${events} events`);
    return result;
  },
  report(dir, events) {
    const result = run(['report', dir, '--json'], 'cat');
    const report = JSON.parse(result.printed);
    assert.deepEqual([report.events, report.slowest.count], [events, events / EVENTS_A_REQUEST]);
    return result;
  },
};

function side(command, size, figure) {
  return ({ shared, scale }) =>
    COMMANDS[command](path.join(shared, size), SIZES[size] * scale)[figure];
}

function speedRow(command, title) {
  const rate = (size) => ({
    of: `million events a second, on ${size}`,
    ratio: (m) => SIZES[size] / m[size] / 1000,
    atLeast: 2,
  });
  return {
    name: `read-${command}`,
    title,
    unit: 'ms',
    rounds: 3,
    prepare,
    sides: { [SMALL]: side(command, SMALL, 'ms'), [LARGE]: side(command, LARGE, 'ms') },
    targets: [
      rate(SMALL),
      rate(LARGE),
      { of: 'time on 10 million / on 1 million', ratio: (m) => m[LARGE] / m[SMALL], atMost: 12 },
    ],
  };
}

const memorySides = Object.keys(COMMANDS).flatMap((command) =>
  [SMALL, LARGE].map((size) => [`${command}, ${size}`, side(command, size, 'mb')]),
);

module.exports = [
  speedRow('text', 'hitrace export --format text, into a pipe'),
  speedRow('report', 'hitrace report'),
  {
    name: 'read-memory',
    title: 'Peak resident memory of text export and report',
    unit: 'MB',
    rounds: 1,
    prepare,
    sides: Object.fromEntries(memorySides),
    targets: [{ of: 'the most, in MB', ratio: (m) => Math.max(...Object.values(m)), atMost: 256 }],
  },
];
