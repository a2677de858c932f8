'use strict';

// --slower-than, --failed and --sample.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { describe, test } = require('node:test');
const { assertResolves, startBackend, until } = require('../../../support/backend');
const { scratchPath, succeeds } = require('../../../support/programs');
const { names, record, send, startApp, startFollower } = require('../../../support/sending');

const has = (backend, name) => backend.spans.some((span) => span.name === name);

function chainsOf(spans) {
  const chains = new Map();
  for (const span of spans) chains.set(span.trace, [...(chains.get(span.trace) ?? []), span]);
  return [...chains.values()].map((chain) => names(chain).join(' ')).sort();
}

describe('choosing chains', { concurrency: 2 }, () => {
  test('of 10,000 chains, the 10 slow and the 10 failed arrive, whole', async (t) => {
    // The threshold is beyond any pause of a loaded machine. No one slice of a slow chain is slow.
    const dir = await record(`
      const step = (name) => meter.trace(name, () => {});
      const late = () => sleep(2100).then(() => step('late'));
      each(10000, (i) => chain.run('root', () => {
        step('first');
        if (i % 1000 === 1) late();
        if (i % 1000 === 2) chain.run('middle', () => fail('broken'));
        step('second');
      }));`);
    const failed = Array(10).fill('broken first middle root second');
    const slow = Array(10).fill('first late root second');
    const both = ['--slower-than', '2s', '--failed'];
    for (const [args, expected] of [
      [both, [...failed, ...slow]],
      [['--failed'], failed],
      [['--slower-than', '2000ms'], slow],
    ]) {
      const backend = await startBackend(t);
      await succeeds(send(dir, backend, args));
      assert.deepEqual(chainsOf(backend.spans), expected);
      assertResolves(backend.spans);
    }

    const backend = await startBackend(t);
    const follower = startFollower(t, dir, backend, [...both, '--idle', '60s']);
    await until(() => backend.spans.length >= 90);
    await succeeds(follower.kill('SIGTERM'));
    assert.deepEqual(chainsOf(backend.spans), [...failed, ...slow]);
    assertResolves(backend.spans);
    assert.equal(backend.spans.filter(({ parent }) => parent === undefined).length, 20);
  });

  test('--sample goes by trace id, so hosts agree, and adds to the other choices', async (t) => {
    const traces = Array.from({ length: 2000 }, (_, i) =>
      require('node:crypto').createHash('md5').update(`${i}`).digest('hex'),
    );
    const host = (work) =>
      record(`${JSON.stringify(traces)}.forEach((trace, i) => chain.runWith(
        chain.extract({ traceparent: '00-' + trace + '-00f067aa0ba902b7-01' }), () => ${work}));`);
    const dirs = [
      await host(`chain.run('a', () => {})`),
      await host(`i ? meter.trace('b', () => {}) : fail('b')`),
    ];
    const tracesSent = async (dir, ...args) => {
      const backend = await startBackend(t);
      await succeeds(send(dir, backend, args));
      return backend.spans.map(({ trace }) => trace);
    };
    // OpenTelemetry's rule: the last 14 digits are at least the threshold.
    const sampled = traces.filter((trace) => trace.slice(-14) >= 'f0000000000000');
    assert.ok(sampled.length > 90 && sampled.length < 160 && !sampled.includes(traces[0]));
    for (const dir of dirs) assert.deepEqual(await tracesSent(dir, '--sample', '0.0625'), sampled);
    const withFailed = await tracesSent(dirs[1], '--sample=0.0625', '--failed');
    assert.deepEqual(withFailed, [traces[0], ...sampled]);
    assert.deepEqual(await tracesSent(dirs[0], '--sample', '0'), []);
    assert.deepEqual(await tracesSent(dirs[0], '--sample', '1'), traces);
  });

  test('an open slice keeps a chain undecided, across a kill -9 of the sender', async (t) => {
    const [dir, backend] = [scratchPath(), await startBackend(t)];
    const app = startApp(t, dir);
    const args = ['--failed', '--idle', '50ms'];
    const follower = startFollower(t, dir, backend, args);
    await app.run(`
      for (const name of ['rejects', 'resolves', 'crashes']) {
        chain.run(name, () => new Promise((resolve, reject) => {
          global[name] = name === 'rejects' ? reject : resolve;
          meter.trace('early', () => {});
        })).catch(() => {});
      }
      await sleep(200);
      fail('marker');`);
    await until(() => has(backend, 'marker'));
    await app.run(`fail('second marker');`);
    await until(() => has(backend, 'second marker'));
    await follower.kill();
    startFollower(t, dir, backend, args);
    await app.run(`rejects(); resolves(); await sleep(1);`);
    await app.kill();
    await until(() => has(backend, 'crashes'));
    const spans = backend.spans.filter(({ name }) => name !== 'second marker');
    assert.deepEqual(chainsOf(spans), ['crashes early', 'early rejects', 'marker']);
    assertResolves(spans);
  });

  test('what follows a verdict goes with a kept chain, and names no dropped parent', async (t) => {
    const dir = await record(`
      chain.run('dropped', () => void sleep(300).then(() => fail('late failure')));
      chain.run('kept', () => {
        fail('early failure');
        sleep(300).then(() => meter.trace('late work', () => {}));
      });`);
    const backend = await startBackend(t);
    startFollower(t, dir, backend, ['--failed', '--idle', '100ms']);
    await until(() => has(backend, 'late work') && has(backend, 'late failure'));
    assert.deepEqual(chainsOf(backend.spans), ['early failure kept late work', 'late failure']);
    assertResolves(backend.spans);
    assert.ok(backend.spans.find(({ name }) => name === 'late work').parent);
  });

  test('chains that never end take bounded memory, and the loss is reported', async (t) => {
    // Held in full, these spans would take over 350 MB.
    const dir = await record(`
      const name = 'n'.repeat(1000);
      each(10, () => chain.run('endless', () => new Promise(() => {
        each(30000, () => { meter.startSyncTrace(3, name); meter.finishSyncTrace(3); });
      })));
      fail('after');
      hitrace.recorder.stop();`);
    const backend = await startBackend(t);
    const follower = startFollower(t, dir, backend, ['--failed']);
    await until(() => has(backend, 'after') && /for lack of room/.test(follower.said()));
    const status = fs.readFileSync(`/proc/${follower.child.pid}/status`, 'utf8');
    // A sanitizer keeps freed memory.
    if (!process.env.LD_PRELOAD) assert.ok(/VmHWM:\s*(\d+)/.exec(status)[1] < 220_000, status);
    assert.deepEqual(names(backend.spans), ['after']);
  });
});
