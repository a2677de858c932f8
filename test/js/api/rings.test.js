'use strict';

// What a ring keeps when it turns, and which rings a directory keeps.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, it } = require('node:test');
const { readRecording } = require('../../..');
const { buildProgram } = require('../../support/addons');
const { needsNamespaces } = require('../../support/namespaces');
const programs = require('../../support/programs');

const { eventsIn, exec, fixture, hitrace, node, recordedScript } = programs;
const { scratchPath, script, succeeds } = programs;

const ring = (size, dir) => ({
  HITRACE_MODE: 'ring',
  HITRACE_SIZE_KB: size,
  ...(dir && { HITRACE_DIR: dir }),
});
const reportOf = async (...args) =>
  JSON.parse((await succeeds(hitrace(['report', '--json', ...args]))).stdout);

describe('when the ring has turned', () => {
  const recorded = recordedScript(
    async () => {
      const { hiTraceChain: chain, hiTraceMeter: meter } = require('hitrace');
      const turn = () => {
        for (let count = 0; count < 30_000; count++) chain.run('quick', () => {});
      };
      let hung;
      chain.run('hung', () => {
        hung = meter.activeSlice();
        return new Promise(() => {});
      });
      hung.setAttribute('user', 'ann');
      const before = process.hrtime.bigint();
      const inside = await chain.run('slow', async () => {
        const start = process.hrtime.bigint();
        turn();
        hung.setName('GET /export');
        for (let rows = 1; rows <= 20_000; rows++) hung.setAttribute('rows', rows);
        turn();
        return process.hrtime.bigint() - start;
      });
      console.log(`[${inside}, ${process.hrtime.bigint() - before}]`);
    },
    { env: ring('512') },
  );

  it('a hung slice still has its latest name and attributes', async () => {
    const { unfinished } = await reportOf((await recorded).dir);
    assert.deepEqual(
      unfinished.list.map(({ name }) => name),
      ['GET /export'],
    );
    const notes = (await recorded).events.filter(({ type }) => type === 'annotation');
    assert.deepEqual(Object.assign({}, ...notes.map(({ attributes }) => attributes)), {
      user: 'ann',
      rows: 20_000,
    });
    assert.ok(notes.length <= 3, `${notes.length} annotations`);
  });

  it('a slice that outlasted it has its true duration', async () => {
    const { dir, stdout } = await recorded;
    const { durationNs } = (await reportOf(dir)).slowest.list.find(({ name }) => name === 'slow');
    const [least, most] = JSON.parse(stdout);
    assert.ok(durationNs > least * 0.99 && durationNs < most * 1.01, `${durationNs}: ${stdout}`);
  });
});

it('more idle threads than chunks lose no event, and stay in their slices', async () => {
  const dir = scratchPath();
  await exec(buildProgram(fixture('recorder/crowd.c')), [], { env: ring('1M', dir) });
  const [{ dropped, overwritten }] = readRecording(dir).processes;
  assert.deepEqual([dropped, overwritten > 300_000], [0, true]);
  assert.equal((await reportOf(dir)).unfinished.count, 256);
  const begins = eventsIn(dir).filter(({ type, name }) => type === 'begin' && name !== 'turn');
  assert.equal(begins.filter(({ args }) => args === 'for=work').length, 255);
  assert.match(begins.at(-1).attributes['code.file.path'], /crowd\.c$/);
});

it('a dropped event hides only the slice that it belongs to', async () => {
  const { dir } = await recordedScript(
    () => {
      const { hiTraceMeter: meter } = require('hitrace');
      meter.startTrace('hung', 1);
      meter.startTrace('done', 2);
      meter.startSyncTrace(1, 'spinning');
      for (let count = 0; count < 10_000; count++) meter.traceByValue('count', count);
      meter.finishTrace('done', 2);
    },
    { env: { HITRACE_SIZE_KB: '64' } },
  );
  const { unfinished } = await reportOf(dir);
  assert.deepEqual(unfinished.list.map(({ name }) => name).sort(), ['hung', 'spinning']);
});

it('no open slice is lost, whatever share of each chunk they take', async () => {
  const { stdout } = await succeeds(
    node([
      script(() => {
        const { hiTraceChain, hiTraceMeter: meter, readRecording, recorder } = require('hitrace');
        const pass = (count) => {
          while (count-- > 0) meter.traceByValue('count', count);
        };
        hiTraceChain.begin('chain', hiTraceChain.HiTraceFlag.NO_BE_INFO);
        const cases = [1, 2, 3, 4, 5, 6, 8].map((between) => [1500, 1, between]);
        for (const [count, length, between] of [...cases, [100, 500, 0], [100, 500, 20]]) {
          const dir = `${process.argv[2]}-${length}-${between}`;
          recorder.start({ dir, mode: 'ring', sizeKb: 500 });
          pass(35_000);
          for (let task = 0; task < count; task++) {
            meter.startAsyncTrace(1, 'hung', task, '', 'a'.repeat(length));
            pass(between);
          }
          pass(35_000);
          recorder.stop();
          const found = [...readRecording(dir)].filter(({ name }) => name === 'hung').length;
          if (found !== count) console.log(`${found} of ${count}, with ${between} events between`);
        }
      }),
      scratchPath(),
    ]),
  );
  assert.equal(stdout, '');
});

it('past its limit, a ring forgets the oldest open slices and keeps the newest', async () => {
  const { events } = await recordedScript(
    () => {
      const { hiTraceMeter: meter } = require('hitrace');
      for (let task = 0; task < 20_000; task++) {
        meter.startTrace('leak', task);
        for (let count = 0; count < 10; count++) meter.traceByValue('count', count);
      }
      for (let count = 0; count < 30_000; count++) meter.traceByValue('count', count);
    },
    { env: ring('256') },
  );
  const tasks = events.filter(({ name }) => name === 'leak').map(({ taskId }) => Number(taskId));
  assert.ok(tasks.length > 2000 && tasks.length < 5000, `${tasks.length} kept`);
  assert.deepEqual(
    tasks,
    tasks.map((_, index) => 20_000 - tasks.length + index),
  );
});

it('memory and disk stay flat with 10,000 requests hung', async () => {
  const args = ['--expose-gc', fixture('recorder/hung.js'), '150000', '300000'];
  const dir = scratchPath();
  const { stdout } = await succeeds(node(args, { env: ring('6M', dir) }));
  const [early, late] = JSON.parse(stdout);
  assert.ok(late.memory < early.memory + 8 * 2 ** 20, stdout);
  assert.ok(late.disk === early.disk && late.disk <= 6 * 2 ** 20, stdout);
  assert.equal((await reportOf(dir)).unfinished.count, 10_000);
});

it('two snapshots of one ring give the events of both, once each', async () => {
  const [first, second, both] = [scratchPath(), scratchPath(), scratchPath()];
  await recordedScript(
    () => {
      const { hiTraceMeter: meter, recorder } = require('hitrace');
      for (let count = 1; count <= 30_000; count++) {
        meter.traceByValue('count', count);
        if (count === 20_000) recorder.snapshot(process.argv[2]);
      }
      recorder.snapshot(process.argv[3]);
    },
    { env: ring('256'), args: [first, second] },
  );
  fs.mkdirSync(both);
  for (const [name, dir] of Object.entries({ a: first, b: second })) {
    fs.copyFileSync(path.join(dir, fs.readdirSync(dir)[0]), path.join(both, `${name}.hitrace`));
  }
  const recording = readRecording(both);
  let next = eventsIn(first)[0].value;
  assert.equal(recording.processes[0].overwritten, next - 1);
  for (const { value } of recording) assert.equal(value, next++);
  assert.deepEqual([next, recording.problems], [30_001, []]);
});

describe('a directory of rings', () => {
  const service = script(() => {
    const { hiTraceMeter: meter } = require('hitrace');
    const [name, ending] = process.argv.slice(2);
    for (let count = 0; count < 20_000; count++) meter.traceByValue(name, count);
    if (ending === 'throw') throw new Error('boom');
    if (ending === 'kill') process.kill(process.pid, 'SIGKILL');
  });
  const namesIn = (dir) => [...new Set(eventsIn(dir).map(({ name }) => name))];

  it('stays within its budget, and keeps crashes longest', async () => {
    const env = { ...ring('256', scratchPath()), HITRACE_DIR_SIZE_KB: '0.75M' };
    const run = (...args) => node([service, ...args], { env });
    for (const args of [['thrown', 'throw'], ['clean'], ['killed', 'kill'], ['last']])
      await run(...args);
    assert.deepEqual(namesIn(env.HITRACE_DIR), ['thrown', 'killed', 'last']);
    await run('again', 'kill');
    await run('at last');
    assert.deepEqual(namesIn(env.HITRACE_DIR), ['killed', 'again', 'at last']);
  });

  it('makes room for a live process when the disk is full', needsNamespaces('-rm'), async () => {
    const [dir, copy] = [scratchPath(), scratchPath()];
    fs.mkdirSync(dir);
    const commands = `mount -t tmpfs -o size=600k none "$HITRACE_DIR" || exit
      for name in a b c d; do "$1" "$2" $name kill 2>&1; done; cp -r "$HITRACE_DIR" "$3"`;
    const args = ['-rm', 'sh', '-c', commands, 'sh', process.execPath, service, copy];
    const { stdout } = await succeeds(exec('unshare', args, { env: ring('256', dir) }));
    assert.doesNotMatch(stdout, /hitrace:/);
    assert.deepEqual(namesIn(copy), ['c', 'd']);
  });
});
