'use strict';

// The whole command, start-up included, on recordings of two sizes. TEST_BENCH_BASE names a built
// checkout of an earlier release to compare with.

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { earlierCheckout } = require('../measure');

const root = path.join(__dirname, '../../..');
const SIZES = { '1 million events': 1e6, '10 million events': 1e7 };
const [SMALL, LARGE] = Object.keys(SIZES);
const EVENTS_A_REQUEST = 10;
const ROUTES = 50;

/** Each request is a chain of its own, with sync and async slices and counters. Prints an id. */
function serve(entry, requests, routes) {
  const { hiTraceChain, hiTraceMeter: meter } = require(entry);
  for (let request = 0; request < requests; request++) {
    hiTraceChain.run(`GET /route/${request % routes}`, () => {
      if (request === requests >> 1)
        process.stdout.write(hiTraceChain.getId().chainId.toString(16));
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

function prepare({ dir, scale }, sizes = Object.keys(SIZES)) {
  for (const size of sizes) {
    const requests = (SIZES[size] * scale) / EVENTS_A_REQUEST;
    const source = `(${serve})(${JSON.stringify(root)}, ${requests}, ${ROUTES})`;
    const env = { HITRACE_DIR: path.join(dir, size), HITRACE_CONTROL: 'off' };
    const { status, stdout, stderr } = spawnSync(process.execPath, ['-e', source], { env });
    assert.equal(status, 0, String(stderr));
    fs.writeFileSync(path.join(dir, `${size}.id`), stdout);
  }
}

const TELL_PEAK = `import fs from 'node:fs';
  process.on('exit', () => fs.writeSync(3, String(process.resourceUsage().maxRSS)));`;

/** Runs the command with its output piped through `filter`. */
function run(args, filter, checkout = root) {
  const preload = `--import=data:text/javascript,${encodeURIComponent(TELL_PEAK)}`;
  const command = [process.execPath, preload, path.join(checkout, 'js/cli/main.js'), ...args];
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
  report(dir, events, checkout) {
    const result = run(['report', dir, '--json'], 'cat', checkout);
    const report = JSON.parse(result.printed);
    assert.deepEqual([report.events, report.slowest.count], [events, events / EVENTS_A_REQUEST]);
    if (checkout !== undefined) return result;
    assert.equal(report.routes.length, ROUTES);
    assert.ok(report.slowest.list.every(({ cause }) => cause.ns > 0));
    return result;
  },
  chain(dir, events, checkout) {
    const result = run(['chain', fs.readFileSync(`${dir}.id`, 'utf8'), dir], 'cat', checkout);
    assert.match(result.printed, /template/);
    return result;
  },
};

function side(command, size, figure, checkoutOf = () => undefined) {
  return ({ shared, scale }) =>
    COMMANDS[command](path.join(shared, size), SIZES[size] * scale, checkoutOf())[figure];
}

function causesRow(command, size, title) {
  return {
    name: `${command}-causes`,
    title: `${title}, on ${size}`,
    unit: 'ms',
    rounds: 3,
    prepare: (job) => prepare(job, [size]),
    sides: {
      hitrace: side(command, size, 'ms'),
      earlier: side(command, size, 'ms', earlierCheckout),
    },
    targets: [{ of: 'hitrace / earlier', ratio: (m) => m.hitrace / m.earlier, atMost: 1.25 }],
  };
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

const memorySides = ['text', 'report'].flatMap((command) =>
  [SMALL, LARGE].map((size) => [`${command}, ${size}`, side(command, size, 'mb')]),
);

module.exports = [
  speedRow('text', 'hitrace export --format text, into a pipe'),
  speedRow('report', 'hitrace report'),
  causesRow('report', LARGE, 'hitrace report with routes and causes'),
  causesRow('chain', SMALL, 'hitrace chain with causes'),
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
