'use strict';

// `report` from bin/hitrace, against the npm command of the earlier checkout in TEST_BENCH_BASE.

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const os = require('node:os');
const path = require('node:path');
const { Missing } = require('../measure');

const root = path.join(__dirname, '../../..');
const build = path.join(root, '.cache/c-command');
const REQUESTS = 100_000;
const EVENTS_A_REQUEST = 10;

/** Each request is a chain of its own, on one of 50 routes. */
function serve(entry, requests) {
  const { hiTraceChain, hiTraceMeter: meter } = require(entry);
  for (let request = 0; request < requests; request++) {
    hiTraceChain.run(`GET /route/${request % 50}`, () => {
      meter.trace('auth', () => meter.trace('session', () => {}));
      meter.trace('query', () => {});
      meter.trace('render', () => {});
    });
  }
}

function prepare({ dir, scale }) {
  const cmake = (...args) => execFileSync('cmake', args, { cwd: root });
  cmake('-S', 'native', '-B', build);
  cmake('--build', build, '--target', 'hitrace_command', '-j', String(os.availableParallelism()));
  const source = `(${serve})(${JSON.stringify(root)}, ${REQUESTS * scale})`;
  execFileSync(process.execPath, ['-e', source], {
    env: { HITRACE_DIR: dir, HITRACE_CONTROL: 'off' },
  });
}

function timeReport([program, ...args], { shared, scale }) {
  const start = performance.now();
  const printed = execFileSync(program, [...args, 'report', shared, '--json']);
  const ms = performance.now() - start;
  const { events, slowest } = JSON.parse(printed);
  assert.deepEqual(
    [events / EVENTS_A_REQUEST, slowest.count],
    [REQUESTS * scale, REQUESTS * scale],
  );
  return ms;
}

module.exports = [
  {
    name: 'c-report',
    title: 'report from the C command, with routes and causes, on a million events',
    unit: 'ms',
    prepare,
    sides: {
      C: (job) => timeReport([path.join(build, 'hitrace')], job),
      'npm, before'(job) {
        const base = process.env.TEST_BENCH_BASE;
        if (!base) throw new Missing('TEST_BENCH_BASE names no built checkout to compare with');
        return timeReport([process.execPath, path.join(base, 'js/cli/main.js')], job);
      },
    },
    targets: [{ of: 'C / npm, before', ratio: (m) => m.C / m['npm, before'], atMost: 1 }],
  },
];
