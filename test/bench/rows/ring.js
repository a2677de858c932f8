'use strict';

// What it costs that a ring keeps its open slices. The earlier release did not.

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const path = require('node:path');
const { earlierCheckout, timeEach } = require('../measure');

const root = path.join(__dirname, '../../..');

function assertAllWritten(dir, count) {
  const [{ events, overwritten, dropped }] = require(root).readRecording(dir).processes;
  assert.deepEqual([events + overwritten >= count, dropped], [true, 0]);
}

/** `makeOperation` gives one that writes two events. */
const inJs =
  (count, makeOperation) =>
  async (checkout, { dir, scale }) => {
    const hitrace = require(checkout);
    const operation = makeOperation(hitrace);
    hitrace.recorder.start({ dir, mode: 'ring' });
    const work = (size) => {
      for (let number = 0; number < size; number++) operation(number);
    };
    const { ns, total } = await hitrace.hiTraceChain.run('bench', () =>
      timeEach(count * scale, work),
    );
    hitrace.recorder.stop();
    if (checkout === root) assertAllWritten(dir, 2 * total);
    return ns;
  };

function inC(checkout, { dir, scale }) {
  const sources = path.join(root, 'test/bench/c');
  const flags = ['-O2', `-I${sources}`, `-I${root}/native`, '-Wl,--enable-new-dtags'];
  const program = require('../../support/addons').buildProgram(`${sources}/pairs.c`, flags);
  const env = {
    HITRACE_DIR: dir,
    HITRACE_MODE: 'ring',
    LD_LIBRARY_PATH: `${checkout}/build/Release`,
  };
  const { ns } = JSON.parse(
    execFileSync(program, ['1', `${8e6 * scale}`], { env, encoding: 'utf8' }),
  );
  assertAllWritten(dir, 16e6 * scale);
  return ns;
}

const rowOf = (name, title, time) => ({
  name,
  title,
  unit: 'ns',
  sides: {
    hitrace: (job) => time(root, job),
    'hitrace, earlier': (job) => time(earlierCheckout(), job),
  },
  targets: [
    { of: 'hitrace / earlier', ratio: (m) => m.hitrace / m['hitrace, earlier'], atMost: 1.05 },
  ],
});

const pair =
  ({ hiTraceMeter }) =>
  (number) => {
    hiTraceMeter.startTrace('load user', number);
    hiTraceMeter.finishTrace('load user', number);
  };

/** `what` is "memory" or "disk". */
const withHung =
  (what, passing) =>
  ({ dir, scale }) => {
    const run = (args, env) => JSON.parse(execFileSync(process.execPath, args, { env }));
    const program = path.join(root, 'test/fixtures/recorder/hung.js');
    const env = { ...process.env, HITRACE_DIR: dir, HITRACE_MODE: 'ring' };
    const [sizes] = run(['--expose-gc', program, `${passing * scale}`], env);
    const { unfinished } = run([path.join(root, 'js/cli/main.js'), 'report', dir, '--json']);
    assert.equal(unfinished.count, 10_000);
    return sizes[what] / 1e6;
  };

const flatRowOf = (what, title) => ({
  name: `hung-${what}`,
  title: `${title}, with 10,000 requests hung in a ring`,
  unit: 'MB',
  rounds: 1,
  sides: { '1 million pass': withHung(what, 1e6), '10 million pass': withHung(what, 1e7) },
  targets: [
    {
      of: '10 million / 1 million',
      ratio: (m) => m['10 million pass'] / m['1 million pass'],
      atMost: 1.05,
    },
  ],
});

module.exports = [
  rowOf('ring-js', 'JS start and finish in a ring that turns', inJs(4e6, pair)),
  rowOf('ring-c', 'C start and finish in a ring that turns', inC),
  flatRowOf('memory', 'Resident memory'),
  flatRowOf('disk', 'Disk space'),
];
