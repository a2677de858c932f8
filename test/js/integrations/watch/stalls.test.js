'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { before, describe, it } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { chainIdOf } = require('../../../fixtures/watch/caller');
const { buildAddon } = require('../../../support/addons');
const {
  allEventsIn,
  fixture,
  hitrace,
  scratchPath,
  script,
  start,
} = require('../../../support/programs');
const {
  functionIn,
  reportOf,
  reportWhen,
  startRecorded,
  startWatched,
  watched,
} = require('../../../support/watching');

const holds = fixture('watch/holds.js');
const totalMs = (stalls) => stalls.reduce((sum, { durationNs }) => sum + durationNs / 1e6, 0);
const longest = (stalls) => stalls.toSorted((a, b) => b.durationNs - a.durationNs)[0];

describe('a server with no tracing code', () => {
  const STALLING = ['spin', 'backtrack', 'parse', 'hash', 'child', 'microtasks', 'ticks'];
  let requests, report, dir;
  const stallsOf = (route) =>
    report.stalls.list.filter(({ chainId }) => chainId === requests[route].chainId);

  before(async () => {
    const result = await watched([holds, 'nap', ...STALLING, 'parseLast', 'crowd']);
    assert.equal(result.stderr, '');
    ({ report, dir } = result);
    requests = JSON.parse(result.stdout);
  });

  for (const route of STALLING) {
    it(`has the chain, function and length of a stall: ${route}`, () => {
      const stalls = stallsOf(route);
      const { stack, ongoing } = longest(stalls);
      assert.equal(functionIn('holds.js', stack), route === 'ticks' ? 'again' : route);
      assert.equal(ongoing, false);
      const { ms } = requests[route];
      assert.ok(Math.abs(totalMs(stalls) - ms) < ms / 2, `${totalMs(stalls)} against ${ms}`);
    });
  }

  it('has the chain of a built-in that ran just before an await', () => {
    assert.ok(totalMs(stallsOf('parseLast')) > requests.parseLast.ms / 2);
  });

  it('blames neither the next function, a wait, nor many short callbacks', () => {
    const names = report.stalls.list.flatMap(({ stack }) => stack.map((frame) => frame.function));
    assert.ok(!names.includes('innocent'));
    assert.deepEqual([...stallsOf('nap'), ...stallsOf('crowd')], []);
  });

  it('leaves its own frames out of stacks', () => {
    const files = report.stalls.list.flatMap(({ stack }) => stack.map(({ file }) => file));
    assert.ok(files.includes(holds));
    assert.ok(!files.some((file) => file.includes('/js/integrations/')));
  });

  it('has collections as slices of no chain, and the counters', () => {
    const pauses = allEventsIn(dir).filter(({ name, duration }) => /^GC: /.test(name) && duration);
    assert.ok(pauses.length > 0 && pauses.every(({ chainId }) => chainId === 0n));
    const most = Object.fromEntries(report.counters.map(({ name, max }) => [name, max]));
    assert.ok(most['event loop delay (ms)'] >= 150);
    assert.ok(most['heap used (bytes)'] > 10e6);
    assert.ok(most['resident memory (bytes)'] > most['heap used (bytes)']);
  });
});

it('an endless loop is named while it runs, and after kill -9', async () => {
  const { child, dir, printed, reported } = startWatched([holds, 'forever']);
  await printed(/stuck/);
  await reportWhen(dir, ({ stalls }) => stalls.list.some(({ ongoing }) => ongoing));
  child.kill('SIGKILL');
  const { report } = await reported();
  const [stall] = report.stalls.list;
  assert.deepEqual(
    [stall.ongoing, stall.chainId, functionIn('holds.js', stall.stack)],
    [true, chainIdOf(0), 'forever'],
  );
  const [death] = report.deaths;
  assert.deepEqual(
    [death.reason, death.chainId, functionIn('holds.js', death.stack)],
    ['unknown', chainIdOf(0), 'forever'],
  );
});

it('a native call that does not return is a stall, which gets its stack when it does', async () => {
  const { child, dir, printed, reported } = startWatched([holds, 'deadlock']);
  await printed(/stuck/);
  const { stalls } = await reportWhen(dir, (so) => so.stalls.list.some(({ ongoing }) => ongoing));
  assert.deepEqual([stalls.list[0].ongoing, stalls.list[0].stack], [true, []]);
  child.stdin.end();
  const { list } = (await reported()).report.stalls;
  const long = list.filter(({ durationNs }) => durationNs >= stalls.list[0].durationNs);
  assert.deepEqual(
    long.map(({ ongoing, stack }) => [ongoing, functionIn('holds.js', stack)]),
    [[false, 'deadlock']],
  );
});

it('a callback in which the process was stopped is no stall', async () => {
  const { child, printed, reported } = startWatched([holds, 'nap', 'stop']);
  await printed(/stopping/);
  while (!/\) T /.test(fs.readFileSync(`/proc/${child.pid}/stat`, 'utf8'))) await sleep(5);
  await sleep(200);
  child.kill('SIGCONT');
  const { report, stdout } = await reported();
  assert.ok(JSON.parse(stdout.split('\n')[1]).stop.ms >= 200);
  assert.deepEqual(
    report.stalls.list.filter(({ durationNs }) => durationNs >= 200e6),
    [],
  );
});

it('a brief callback that a busy machine draws out is no stall', async () => {
  const [, cpu] = /^Cpus_allowed_list:\s*(\d+)/m.exec(fs.readFileSync('/proc/self/status', 'utf8'));
  const args = ['-c', cpu, process.execPath, '-r', 'hitrace/register', holds, 'nap', 'starved'];
  const rival = start('taskset', ['-c', cpu, 'sh', '-c', 'while :; do :; done']).child;
  const { report, stdout } = await startRecorded('taskset', args)
    .reported()
    .finally(() => rival.kill());
  const { starved } = JSON.parse(stdout);
  assert.ok(starved.ms > 20, `${starved.ms}`);
  assert.deepEqual(
    report.stalls.list.filter(({ chainId }) => chainId === starved.chainId),
    [],
  );
});

it('HITRACE_STALL_MS moves the threshold, and 0 turns watching off', async () => {
  const run = (value) => watched([holds, 'spin'], { env: { HITRACE_STALL_MS: value } });
  const [high, off] = await Promise.all([run('30s'), run('0')]);
  assert.deepEqual([high.report.stalls.count, high.report.counters.length], [0, 3]);
  assert.deepEqual([off.report.stalls.count, off.report.counters], [0, []]);
  assert.ok(!off.report.slices.some(({ name }) => name.startsWith('GC: ')));
});

it('a worker is watched, and its wait for work is no stall', async () => {
  const program = script(() => {
    const { Worker, isMainThread, workerData } = require('node:worker_threads');
    if (isMainThread) {
      const flag = new Int32Array(new SharedArrayBuffer(4));
      new Worker(__filename, { workerData: flag }).on('message', () => {
        setTimeout(() => Atomics.notify(flag.fill(1), 0), 200);
      });
      return;
    }
    setTimeout(function awaitWork() {
      require('node:worker_threads').parentPort.postMessage('ready');
      Atomics.wait(workerData, 0, 0);
      (function resize() {
        for (let sum = 0; sum < 1e7;) sum += Math.random();
      })();
    });
  });
  const { report } = await watched([program]);
  const stalls = report.stalls.list.filter(({ pid, tid }) => tid !== pid);
  assert.deepEqual([...new Set(stalls.map(({ stack }) => functionIn(program, stack)))], ['resize']);
  assert.ok(report.counters.some(({ name }) => /^heap used \(bytes\), worker \d+$/.test(name)));
});

it('stacks go through source maps, also for a module in a folder with a blank', async () => {
  const dir = scratchPath(' app');
  fs.mkdirSync(dir);
  const source = `// A comment.
    interface Basket { items: number }
    type Price = number;

    function priceBasket(basket: Basket): Price {
      let sum = 0; while (sum < basket.items) sum += Math.random(); return sum;
    }
    setTimeout(() => priceBasket({ items: 1e7 }));`;
  const ts = require('typescript');
  const { outputText } = ts.transpileModule(source, {
    fileName: 'basket.ts',
    compilerOptions: { inlineSourceMap: true, target: ts.ScriptTarget.ES2022 },
  });
  fs.writeFileSync(path.join(dir, 'basket.mjs'), outputText);
  const { report } = await watched(['--enable-source-maps', path.join(dir, 'basket.mjs')]);
  const { function: name, file, line } = longest(report.stalls.list).stack[0];
  assert.deepEqual([name, file], ['priceBasket', path.join(fs.realpathSync(dir), 'basket.ts')]);
  assert.equal(line, 6);
});

it('samples carry their chain, and fold into stacks for flame graphs', async () => {
  const { dir } = await watched([holds, 'spin', 'nap', 'hash'], { env: { HITRACE_PROFILE: '1' } });
  const samplesOf = async (name, ...options) => {
    const { stdout } = await hitrace(['export', dir, '--format', 'folded', ...options]);
    const lines = stdout.split('\n').slice(0, -1);
    assert.ok(
      lines.every((line) => /^[^;]+(;[^;]+)+ \d+$/.test(line)),
      stdout,
    );
    assert.equal(new Set(lines.map((line) => line.replace(/ \d+$/, ''))).size, lines.length);
    return lines
      .filter((line) => line.includes(`;handle (holds.js);`) && line.includes(`;${name} (`))
      .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  };
  assert.ok((await samplesOf('spin', '--chain', chainIdOf(0))) > 0);
  assert.ok((await samplesOf('hash')) > 0);
  assert.equal(await samplesOf('hash', '--chain', chainIdOf(0)), 0);
});

it('an idle process records nothing, and the watcher sleeps', async () => {
  const idle = script(() => {
    process.stdin.resume();
    setTimeout(() => console.log('idle'), 20);
  });
  const { child, dir, printed, exited } = startWatched([idle], { env: { HITRACE_PROFILE: '1' } });
  await printed(/idle/);
  const tasks = `/proc/${child.pid}/task`;
  const statusOf = (task) => fs.readFileSync(`${tasks}/${task}/status`, 'utf8');
  const watcher = fs.readdirSync(tasks).find((task) => statusOf(task).includes('hitrace-loops'));
  const look = () => [/^voluntary.*/m.exec(statusOf(watcher))[0], allEventsIn(dir).length];
  await sleep(300);
  const first = look();
  await sleep(600);
  assert.deepEqual(look(), first);
  child.stdin.end();
  assert.equal((await exited).status, 0);
});

it('--cpu-prof and the inspector work while stalls are recorded', async () => {
  const cwd = scratchPath();
  fs.mkdirSync(cwd);
  const program = script(() => {
    const session = new (require('node:inspector').Session)();
    session.connect();
    session.on('Debugger.paused', ({ params }) => console.log(params.callFrames[1].functionName));
    session.post('Debugger.enable');
    setTimeout(function busy() {
      for (let sum = 0; sum < 5e6;) sum += Math.random();
      eval('debugger');
    });
  });
  const { status, stdout, report } = await watched(
    ['--cpu-prof', '--cpu-prof-name=profile', program],
    { cwd, env: { HITRACE_STALL_MS: '4' } },
  );
  assert.deepEqual([status, stdout], [0, 'busy\n']);
  assert.match(fs.readFileSync(path.join(cwd, 'profile'), 'utf8'), /"functionName":"busy"/);
  assert.ok(report.stalls.list.some(({ stack }) => functionIn(program, stack) === 'busy'));
});

it('a capture names a loop that was stuck before it began', async () => {
  const env = { HITRACE_DIR: '', HITRACE_CONTROL: scratchPath() };
  const { child, dir, printed } = startWatched([holds, 'forever'], { env });
  await printed(/stuck/);
  await hitrace(['-t', '1', '--raw', '-o', dir, 'app'], { env });
  child.kill('SIGKILL');
  const [{ ongoing, chainId, stack }] = (await reportOf(dir)).stalls.list;
  assert.deepEqual(
    [ongoing, chainId, functionIn('holds.js', stack)],
    [true, chainIdOf(0), 'forever'],
  );
});

it('a runtime that has no stacks to give still has stalls, and says so once', async () => {
  const hider = buildAddon(fixture('watch/hide-stacks.c'), { withCore: false, flags: ['-ldl'] });
  const { stderr, report } = await watched([holds, 'spin', 'spin'], { env: { LD_PRELOAD: hider } });
  assert.match(stderr, /^hitrace: [^\n]*without a stack\n$/);
  const stall = report.stalls.list.find(({ chainId }) => chainId === chainIdOf(0));
  assert.deepEqual(stall.stack, []);
});
