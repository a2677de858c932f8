'use strict';

// What a recording holds after its process was killed, forked, starved or restarted.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, it } = require('node:test');
const { readRecording } = require('../../..');
const { buildProgram, probeAddon } = require('../../support/addons');
const { needsNamespaces } = require('../../support/namespaces');
const programs = require('../../support/programs');

const { eventsIn, exec, fixture, hitrace, node, recorded, recordedScript } = programs;
const { scratchPath, script, start, succeeds } = programs;

const countBy = (items, keyOf) =>
  items.reduce(
    (counts, item) => counts.set(keyOf(item), (counts.get(keyOf(item)) ?? 0) + 1),
    new Map(),
  );

it('records a C program with four threads, built with `hitrace config`', async () => {
  const { stdout: flags } = await succeeds(hitrace(['config', '--cflags', '--libs']));
  const program = scratchPath();
  const compile = `cc -pthread -o "$0" "$1" ${flags}`;
  await succeeds(exec('sh', ['-c', compile, program, fixture('recorder/threads.c')]));
  const { stdout, events, dir } = await recorded(program, []);
  const expected = stdout
    .trim()
    .split('\n')
    .map((chain) => [BigInt(chain), 2000]);
  assert.deepEqual(
    countBy(events, ({ chainId }) => chainId),
    new Map(expected),
  );
  assert.equal(countBy(events, ({ chainId, tid }) => `${chainId} ${tid}`).size, 4);
  const modes = [dir, path.join(dir, fs.readdirSync(dir)[0])].map(
    (name) => fs.statSync(name).mode & 0o777,
  );
  assert.deepEqual(modes, [0o700, 0o600]);
});

describe('1,000 markers and an open slice survive', () => {
  const program = script(() => {
    const { hiTraceMeter: meter } = require('hitrace');
    meter.startTrace('open', 1);
    for (let index = 0; index < 1000; index++) meter.traceByValue('count', index);
    const how = process.argv[2];
    if (how === 'exit') process.exit(7);
    if (how === 'abort') process.abort();
    process.kill(process.pid, how);
    setInterval(() => {}, 1000);
  });
  const endings = {
    SIGINT: 'SIGINT',
    SIGTERM: 'SIGTERM',
    SIGKILL: 'SIGKILL',
    abort: 'SIGABRT',
    exit: 7,
  };
  for (const [how, ending] of Object.entries(endings)) {
    it(how, async () => {
      const dir = scratchPath();
      const { status, signal } = await node([program, how], { env: { HITRACE_DIR: dir } });
      assert.equal(signal ?? status, ending);
      const [first, ...counts] = eventsIn(dir);
      assert.deepEqual([first.type, first.name], ['asyncBegin', 'open']);
      assert.deepEqual(
        counts.map(({ value }) => value),
        [...Array(1000).keys()],
      );
      assert.equal(readRecording(dir).processes[0].state, how === 'exit' ? 'exited' : 'killed');
    });
  }
});

describe('the app goes on, with one message, when the recording', () => {
  const program = script(() => {
    const { hiTraceMeter: meter } = require('hitrace');
    if (process.argv[2] === 'remove')
      require('node:fs').rmSync(process.env.HITRACE_DIR, { recursive: true });
    for (let index = 0; index < 300_000; index++) meter.traceByValue('count', index);
    console.log('done', meter.isTraceEnabled());
  });
  async function assertGoesOn(exited, cause) {
    const { stdout, stderr } = await succeeds(exited);
    assert.equal(stdout, 'done false\n');
    assert.match(stderr, /^hitrace: [^\n]*\n$/);
    assert.match(stderr, cause);
  }
  const onTmpfs = (options) => {
    const dir = scratchPath();
    fs.mkdirSync(dir);
    const commands = `mount -t tmpfs -o ${options} none "$HITRACE_DIR" && exec "$@"`;
    return exec('unshare', ['-rm', 'sh', '-c', commands, 'sh', process.execPath, program], {
      env: { HITRACE_DIR: dir },
    });
  };

  it('fills a 1 MB disk', needsNamespaces('-rm'), () =>
    assertGoesOn(onTmpfs('size=1m'), /No space left/),
  );
  it('fills a 3 MB disk, which its growing thread meets first', needsNamespaces('-rm'), () =>
    assertGoesOn(onTmpfs('size=3m'), /No space left/),
  );
  it('is on a read-only disk', needsNamespaces('-rm'), () =>
    assertGoesOn(onTmpfs('ro'), /Read-only/),
  );
  it('is removed', () =>
    assertGoesOn(
      node([program, 'remove'], { env: { HITRACE_DIR: scratchPath() } }),
      /was removed/,
    ));

  it('passes the limit on file size, and keeps what came before', async () => {
    const dir = scratchPath();
    const args = ['-c', 'ulimit -f 1024; exec "$@"', 'sh', process.execPath, program];
    await assertGoesOn(exec('sh', args, { env: { HITRACE_DIR: dir } }), /File too large/);
    assert.ok(eventsIn(dir).length > 20_000);
    assert.equal(readRecording(dir).processes[0].state, 'failed');
  });
});

for (const ending of ['recorder.stop()', 'process.exit()', '']) {
  it(`a busy file ends at its last chunk after ${ending || 'a natural exit'}`, async () => {
    const { dir, events } = await recordedScript(`
      const { hiTraceMeter, recorder } = require('hitrace');
      for (let count = 0; count < 100_000; count++) hiTraceMeter.traceByValue('count', count);
      ${ending}`);
    assert.equal(events.length, 100_000);
    const bytes = fs.readFileSync(path.join(dir, fs.readdirSync(dir)[0]));
    assert.ok(bytes.length > 2 ** 20);
    assert.ok(bytes.length - bytes.findLastIndex(Boolean) < 64 * 1024, `${bytes.length} bytes`);
  });
}

it('warns of wrong settings, and records with the defaults', async () => {
  const program = () => require('hitrace').hiTraceMeter.traceByValue(0, 'debug', 1);
  const wrong = { HITRACE_MODE: 'rng', HITRACE_SIZE_KB: '1X', HITRACE_LEVEL: 'all' };
  const { stderr, events } = await recordedScript(program, { env: wrong });
  assert.deepEqual(events, []);
  assert.deepEqual(stderr.match(/HITRACE_\w+=\w+: expected \w+/g).sort(), [
    'HITRACE_LEVEL=all: expected debug',
    'HITRACE_MODE=rng: expected full',
    'HITRACE_SIZE_KB=1X: expected a',
  ]);
  const right = await recordedScript(program, {
    env: { HITRACE_MODE: 'Ring', HITRACE_LEVEL: 'DEBUG' },
  });
  assert.deepEqual([right.stderr, right.events.length], ['', 1]);
});

it('children of a fork get ids and files of their own', async () => {
  const { events, dir } = await recorded(buildProgram(fixture('recorder/forks.c')), []);
  assert.equal(new Set(events.map(({ chainId }) => chainId)).size, events.length);
  assert.ok(events.every(({ pid, value }) => pid === value));
  const perChild = countBy(
    events.filter(({ name }) => name === 'child'),
    ({ pid }) => pid,
  );
  assert.deepEqual([...perChild.values()], Array(20).fill(1000));
  assert.equal(fs.readdirSync(dir).length, 21);
});

it('a JS slice holds its C slice, however short they are', async () => {
  const program = () => {
    const { hiTraceMeter: meter } = require('hitrace');
    const probe = require(process.argv[2]);
    for (let index = 0; index < 5000; index++) {
      meter.startSyncTrace(1, 'js');
      probe.slice('c');
      meter.finishSyncTrace(1);
    }
  };
  const { events } = await recordedScript(program, { args: [probeAddon()] });
  assert.equal(
    events.map(({ type, name }) => `${type} ${name},`).join(''),
    'begin js,begin c,end c,end js,'.repeat(5000),
  );
  assert.ok(events.every(({ time }, index) => index === 0 || time >= events[index - 1].time));
});

it('keeps time across a silence that is longer than a record can count', async () => {
  const { events } = await recordedScript(() => {
    const mark = () => require('hitrace').hiTraceMeter.traceByValue('now', process.hrtime.bigint());
    mark();
    setTimeout(() => [mark(), mark()], 4400);
  });
  const [first, , last] = events.map(({ time, value }) =>
    Number(time - BigInt(value) - events[0].time),
  );
  assert.ok(Math.abs(last - first) < 1e9 && events[1].time - events[0].time > 2 ** 32);
});

it('100 workers, and not the main thread, trace and exit or are terminated', async () => {
  const { events, dir } = await recordedScript(async () => {
    const { Worker } = require('node:worker_threads');
    const { once } = require('node:events');
    const source = `
      const { hiTraceChain, hiTraceMeter } = require('hitrace');
      const { parentPort, workerData } = require('node:worker_threads');
      hiTraceMeter.registerTraceListener(() => {});
      hiTraceChain.run('job', async () => {
        await hiTraceMeter.traceByValue('worker', workerData);
        parentPort.postMessage('done');
        while (workerData % 2) await hiTraceChain.getId();
      });`;
    const runOne = async (workerData) => {
      const worker = new Worker(source, { eval: true, workerData });
      const exited = once(worker, 'exit');
      await once(worker, 'message');
      if (workerData % 2) worker.terminate();
      await exited;
    };
    for (let index = 0; index < 100; index += 2) await Promise.all([index, index + 1].map(runOne));
  });
  const counts = events.filter(({ name }) => name === 'worker');
  assert.deepEqual(
    counts.map(({ value }) => value).sort((a, b) => a - b),
    [...Array(100).keys()],
  );
  assert.equal(new Set(counts.map(({ chainId }) => chainId)).size, 100);
  assert.ok(fs.statSync(path.join(dir, fs.readdirSync(dir)[0])).size < 512 * 1024);
});

describe('processes that share a directory', () => {
  const ticker = buildProgram(fixture('recorder/ticker.c'));
  const startTicker = async (env, wrapper = []) => {
    const [command, ...args] = [...wrapper, ticker];
    const running = start(command, args, { env });
    await running.printed(/1/);
    return () => (running.child.kill('SIGKILL'), running.exited);
  };

  it('stay apart when both are pid 1', needsNamespaces('-rpf'), async () => {
    const env = { HITRACE_DIR: scratchPath(), HITRACE_CONTROL: 'off' };
    const wrapper = ['unshare', '-rpf', '--kill-child'];
    for (const kill of [await startTicker(env, wrapper), await startTicker(env, wrapper)])
      await kill();
    assert.deepEqual(
      readRecording(env.HITRACE_DIR).processes.map(({ pid }) => pid),
      [1, 1],
    );
    const { stdout } = await succeeds(hitrace(['export', env.HITRACE_DIR, '--format', 'json']));
    const counters = JSON.parse(stdout).traceEvents.filter(({ ph }) => ph === 'C');
    assert.equal(countBy(counters, ({ pid }) => pid).size, 2);
  });

  it('leave 21 rings after 200 kills, and never remove a live one or a full one', async () => {
    const dir = scratchPath();
    const killLive = await startTicker({ HITRACE_DIR: dir, HITRACE_MODE: 'ring' });
    await (
      await startTicker({ HITRACE_DIR: dir })
    )();
    const kept = fs.readdirSync(dir);
    for (let cycle = 0; cycle < 200; cycle++)
      await (
        await startTicker({ HITRACE_DIR: dir, HITRACE_MODE: 'ring' })
      )();
    await killLive();
    assert.equal(fs.readdirSync(dir).filter((name) => !kept.includes(name)).length, 21);
    assert.ok(kept.every((name) => fs.existsSync(path.join(dir, name))));
  });
});

for (const mode of ['full', 'ring']) {
  it(`a snapshot in ${mode} mode is whole while a worker goes on writing`, async () => {
    const snapshots = scratchPath();
    const program = async () => {
      const { recorder } = require('hitrace');
      const source = `
        const { hiTraceMeter } = require('hitrace');
        for (let count = 0; count < 300000; count++) {
          hiTraceMeter.traceByValue('count', count);
          if (count % 50000 === 20000) require('node:worker_threads').parentPort.postMessage(count);
        }`;
      const worker = new (require('node:worker_threads').Worker)(source, { eval: true });
      worker.on('message', (count) => recorder.snapshot(`${process.argv[2]}/${count}`));
    };
    const env = { HITRACE_MODE: mode, HITRACE_SIZE_KB: mode === 'ring' ? '256' : '65536' };
    const { events } = await recordedScript(program, { args: [snapshots], env });
    assert.equal(events.at(-1).value, 299_999);
    assert.equal(fs.readdirSync(snapshots).length, 6);
    for (const name of fs.readdirSync(snapshots)) {
      const recording = readRecording(path.join(snapshots, name));
      const [{ state, overwritten }] = recording.processes;
      let next = overwritten;
      for (const { value } of recording) assert.equal(value, next++);
      assert.deepEqual([state, next > Number(name), recording.problems], ['snapshot', true, []]);
    }
  });
}
