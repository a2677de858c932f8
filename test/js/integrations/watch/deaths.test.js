'use strict';

const assert = require('node:assert/strict');
const { describe, it } = require('node:test');
const { chainIdOf } = require('../../../fixtures/watch/caller');
const { buildAddon } = require('../../../support/addons');
const { exec, fixture, hitrace, scratchPath, script } = require('../../../support/programs');
const { findTool, needs } = require('../../../support/tools');
const watching = require('../../../support/watching');

const { functionIn, reportOf, startRecorded, startWatched, watched } = watching;
const dying = fixture('watch/dying.js');
const addon = buildAddon(fixture('watch/native.c'), { withCore: false, flags: ['-g'] });
const error = 'RangeError: too many rows';

const DEATHS = {
  throw: { reason: 'exception', exitCode: 1, error, function: 'buildRows' },
  throwLater: { reason: 'exception', exitCode: 1, error, function: 'buildRows' },
  reject: { reason: 'exception', exitCode: 1, error, function: 'buildRows' },
  throwInWorker: { reason: 'exception', exitCode: 1, error, function: 'buildRows' },
  exit: { reason: 'exit', exitCode: 3, function: 'giveUp' },
  exitFromHandler: { reason: 'exit', exitCode: 4, error, function: 'giveUp' },
  exitSoonAfterHandler: { reason: 'exit', exitCode: 4, error, function: 'giveUp' },
  exitOnRejection: { reason: 'exit', exitCode: 4, error, function: 'giveUp' },
  throwOnRejection: { reason: 'exception', exitCode: 1, error, function: 'buildRows' },
  throwFromHandler: { reason: 'exception', exitCode: 7, error, function: 'buildRows' },
  abort: { reason: 'signal', signal: 'SIGABRT', function: 'giveUp' },
  fillHeap: { reason: 'oom', function: 'hoard' },
  crashNow: { reason: 'signal', signal: 'SIGSEGV', function: 'decode_image' },
  abortNow: { reason: 'signal', signal: 'SIGABRT', function: 'check_header' },
  crashLater: { reason: 'signal', signal: 'SIGSEGV', function: 'decode_image', slice: 'decode' },
};

const COMPARED = ['throw', 'reject', 'exitFromHandler', 'abort', 'crashNow'];

/** Leaves out what differs from run to run, and frames, as the HTTP integration has some. */
const steadyPart = (stderr) =>
  stderr.replace(/^(\s+at |\[\d+:0x|\d+: ).*\n/gm, '').replace(/0x[\da-f]+|\[\d+\]/g, '');

function describeDeaths(title, options, execPath) {
  describe(title, { ...options, concurrency: 2 }, () => {
    for (const [ending, expected] of Object.entries(DEATHS)) {
      it(`${ending} is blamed on its request and function`, async () => {
        const args = ['--max-old-space-size=40', dying, ending, addon];
        const traced = await watched(args, { execPath });
        const [death, ...others] = traced.report.deaths;
        const { reason, signal, exitCode, error, chainId, slice, stack, waiting } = death;
        const name = functionIn('dying.js', stack) ?? functionIn('native.c', stack);
        assert.deepEqual(
          JSON.parse(
            JSON.stringify({ reason, signal, exitCode, error, chainId, slice, function: name }),
          ),
          { chainId: chainIdOf(0), slice: 'GET', ...expected },
        );
        assert.deepEqual([waiting, others], [12, []]);
        if (reason === 'exit') assert.equal(stack[0].function, 'giveUp');

        if (ending === 'fillHeap') {
          // V8's account of its last collections is never the same twice.
          assert.equal(traced.signal, 'SIGABRT');
          assert.match(traced.stderr, /JavaScript heap out of memory/);
          assert.doesNotMatch(traced.stderr, /libhitrace/);
        }
        if (!COMPARED.includes(ending)) return;
        const plain = await exec(execPath, args);
        assert.deepEqual(
          [traced.status, traced.signal, steadyPart(traced.stderr)],
          [plain.status, plain.signal, steadyPart(plain.stderr)],
        );
      });
    }
  });
}

describeDeaths('among 12 waiting requests', {}, process.execPath);
describeDeaths('the same on the newest Node', needs('node26'), findTool('node26'));

for (const [signal, reason] of [
  ['SIGKILL', 'unknown'],
  ['SIGABRT', 'signal'],
]) {
  it(`${signal} from outside is blamed on no request`, async () => {
    const { child, printed, reported } = startWatched([dying, 'waitForKill']);
    await printed(/waiting/);
    child.kill(signal);
    const { report, signal: received } = await reported();
    assert.equal(received, signal);
    assert.deepEqual(
      report.deaths.map((death) => [death.reason, death.chainId, death.slice, death.stack]),
      [[reason, undefined, undefined, undefined]],
    );
    assert.equal(report.deaths[0].waiting, 13);
  });
}

it('handled errors, WebAssembly traps and process.exit(0) are no death', async () => {
  const program = script(async () => {
    const { once } = require('node:events');
    const { Worker } = require('node:worker_threads');
    await once(new Worker('throw new Error("in a worker")', { eval: true }), 'error');
    setTimeout(() => assert.missing());
    await once(process, 'uncaughtException');
    Promise.reject(new Error('unheard'));
    await once(process, 'unhandledRejection');

    // (module (memory 1) (func (export "f") (drop (i32.load (i32.const 65536)))))
    const hex =
      '0061736d01000000010401600000030201000503010001070501016600000a0c010a00418080042802001a0b';
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(hex, 'hex')));
    try {
      exports.f();
    } catch ({ message }) {
      console.log(message);
    }
    process.exit(0);
  });
  const { status, stdout, stderr, report } = await watched([program]);
  assert.deepEqual([status, stdout, stderr], [0, 'memory access out of bounds\n', '']);
  assert.deepEqual(report.deaths, []);
});

it('a status that was only set blames nobody', async () => {
  const program = script(() => {
    // As signal-exit does.
    const { emit } = process;
    process.emit = (...args) => emit.apply(process, args);
    process.exitCode = 2;
  });
  const { report } = await watched([program]);
  assert.deepEqual(
    report.deaths.map(({ reason, exitCode, stack }) => [reason, exitCode, stack]),
    [['exit', 2, undefined]],
  );
});

it('without hitrace/register, an exception names the slices that it failed', async () => {
  const program = script(() => {
    const { hiTraceChain, hiTraceMeter } = require('hitrace');
    hiTraceChain.run('import', () =>
      hiTraceMeter.trace('parse', function parse() {
        throw new TypeError('no such column\n    at decoy (/decoy.js:1:1)\nin the header');
      }),
    );
  });
  const { report } = await startRecorded(process.execPath, [program]).reported();
  const [{ reason, request, slice, stack }] = report.deaths;
  assert.deepEqual([reason, request, slice], ['exception', 'import', 'parse']);
  assert.deepEqual(stack[0], { function: 'parse', file: program, line: 5 });
});

it('hitrace record notes any signal, and prints the death', async () => {
  const dir = scratchPath();
  const program = script('process.kill(process.pid, "SIGKILL")');
  const { stderr } = await hitrace(['record', '-o', dir, '--', process.execPath, program]);
  assert.match(stderr, /died of SIGKILL/);
  const { deaths } = await reportOf(dir);
  assert.deepEqual(
    deaths.map(({ reason, signal, chainId }) => [reason, signal, chainId]),
    [['signal', 'SIGKILL', undefined]],
  );
});
