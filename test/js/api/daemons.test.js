'use strict';

// A C program is recorded through what daemons do as they start.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { after, describe, it } = require('node:test');
const { readRecording } = require('../../..');
const { buildProgram } = require('../../support/addons');
const { exec, fixture, hitrace } = require('../../support/programs');

const NOBODY = 65534;
const REQUESTS = 20_000;
const daemon = buildProgram(fixture('recorder/daemon.c'));
// Not in the tests' own scratch directory, which no other user can enter.
const top = fs.mkdtempSync(path.join(os.tmpdir(), 'hitrace-daemons-'));
fs.chmodSync(top, 0o711);
after(() => fs.rmSync(top, { recursive: true }));

function needsRoot() {
  if (process.geteuid() === 0) return {};
  const reason = 'only root can change its user and its root directory';
  if (process.env.TEST_SKIP_LOG) fs.appendFileSync(process.env.TEST_SKIP_LOG, `${reason}\n`);
  return { skip: reason };
}

/** It returns when the last of its processes has closed stdout. */
async function run(steps, { owner } = {}) {
  const cwd = fs.mkdtempSync(path.join(top, 'run-'));
  const dir = path.join(cwd, 'trace');
  fs.chmodSync(cwd, 0o711);
  fs.mkdirSync(path.join(cwd, 'jail'));
  if (owner !== undefined) {
    fs.mkdirSync(dir, 0o700);
    fs.chownSync(dir, owner, owner);
  }
  const env = { HITRACE_DIR: 'trace', HITRACE_CONTROL: 'off' };
  const { stderr } = await exec(daemon, steps.split(' '), { cwd, env });
  const recording = readRecording(dir);
  const ends = [...recording].filter(({ type }) => type === 'end');
  const states = [...new Set(recording.processes.map(({ state }) => state))].sort();
  return { cwd, dir, stderr, ends, states, served: ends.length / REQUESTS };
}

const assertServed = ({ stderr, served, states }, times, expectedStates = ['exited']) =>
  assert.deepEqual(
    { stderr, served, states },
    { stderr: '', served: times, states: expectedStates },
  );

it('goes on after its descriptor is closed, and never writes to what reuses it', async () => {
  const result = await run('close serve reuse serve');
  assertServed(result, 2);
  assert.equal(fs.statSync(path.join(result.cwd, 'own')).size, 0);
});

it('follows daemon() and forked workers, and takes no parent for killed', async () => {
  assertServed(await run('serve close daemon daemon workers serve'), 3);
});

it('has `record` say that a daemon has left, and not that it has no markers', async () => {
  const dir = path.join(top, 'left');
  const { stderr } = await hitrace(['record', '-o', dir, '--', daemon, 'daemon']);
  assert.match(stderr, /^hitrace: the program forked and left, as a daemon does; /m);
  assert.doesNotMatch(stderr, /may have no markers/);
});

it('still takes a process for killed that went on after a fork', async () => {
  assertServed(await run('exec serve kill'), 1, ['killed']);
});

it('leaves no file of a child that only runs another program', async () => {
  assert.equal(fs.readdirSync((await run('exec exec serve')).dir).length, 1);
});

it('gives a thread the name that it takes after it has started', async () => {
  const { dir } = await run('thread');
  const { stdout } = await hitrace(['export', dir, '--format', 'json']);
  const threads = JSON.parse(stdout).traceEvents.filter(({ name }) => name === 'thread_name');
  const others = threads.filter(({ pid, tid }) => pid !== tid);
  assert.deepEqual(
    others.map(({ args }) => args.name),
    ['resizer'],
  );
});

describe('a daemon that drops root', needsRoot(), () => {
  for (const [steps, times] of [
    ['close daemon setuid serve', 1],
    ['chroot setuid serve', 1],
    ['daemon workers setuid serve', 2],
    ['workers chroot setuid serve', 2],
  ]) {
    it(`is recorded, for root alone to read, through: ${steps}`, async () => {
      const result = await run(steps);
      assertServed(result, times);
      for (const name of ['.', ...fs.readdirSync(result.dir)]) {
        const { uid, mode } = fs.statSync(path.join(result.dir, name));
        assert.deepEqual([uid, mode & 0o077], [0, 0]);
      }
    });
  }

  it('is told the fix, while it has a stderr, if it forks only afterwards', async () => {
    const { dir, stderr } = await run('setuid daemon mute serve');
    assert.match(
      stderr,
      /^hitrace: cannot record into \S+ after changing to user 65534;.*chown.*\n$/,
    );
    const { stdout } = await hitrace(['report', dir]);
    assert.match(stdout, /forked a child that could not write here; give its user the directory/);
    assert.doesNotMatch(stdout, /may have no markers/);
  });

  it('is recorded in any order once the directory is its own', async () => {
    assertServed(await run('setuid daemon workers serve', { owner: NOBODY }), 2);
    assertServed(await run('close setuid serve', { owner: NOBODY }), 1, ['exited', 'stopped']);
  });

  it('stops with the fix, and writes nothing in a new root, if it loses its file', async () => {
    const { cwd, stderr, states } = await run('close chroot serve');
    assert.match(stderr, /^hitrace: cannot record into \S+ after chroot: .*bind-mount.*\n$/);
    assert.deepEqual([states, fs.readdirSync(path.join(cwd, 'jail'))], [['failed'], []]);
  });

  it('is told where the children that it forks inside a new root record', async () => {
    const { cwd, dir, stderr } = await run('chroot workers serve');
    assert.match(stderr, /^hitrace: after chroot, children record into \S+ inside the new root\n$/);
    assert.equal(readRecording(path.join(cwd, 'jail', dir)).processes.length, 2);
  });
});
