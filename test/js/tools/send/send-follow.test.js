'use strict';

// `hitrace send --follow`: live directories, restarts and rings.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { assertResolves, startBackend, until } = require('../../../support/backend');
const { scratchPath, succeeds } = require('../../../support/programs');
const { names, record, send, startApp, startFollower } = require('../../../support/sending');

const RING = { HITRACE_MODE: 'ring', HITRACE_SIZE_KB: '64' };
const has = (backend, name) => backend.spans.some((span) => span.name === name);
const numbersIn = (text, pattern) =>
  [...text.matchAll(pattern)].reduce((sum, [, count]) => sum + +count.replaceAll(',', ''), 0);

describe('hitrace send --follow', { concurrency: 3 }, () => {
  test('waits for the directory, and takes in new and dying processes', async (t) => {
    const [dir, backend] = [scratchPath(), await startBackend(t)];
    const follower = startFollower(t, dir, backend);
    await until(follower.checkpoint);
    const [first, second] = [startApp(t, dir), startApp(t, dir)];
    await first.run(`chain.run('open', () => new Promise(() => chain.run('one', () => {})));`);
    await until(() => has(backend, 'one'));
    assert.deepEqual(names(backend.spans), ['one']);
    await first.kill();
    await until(() => has(backend, 'open'));
    await second.run(`chain.run('just before the end', () => {});`);
    await succeeds(follower.kill('SIGTERM'));
    assert.deepEqual(names(backend.spans), ['just before the end', 'one', 'open']);
    assertResolves(backend.spans);
    assert.ok(fs.readdirSync(dir).every((name) => name.endsWith('.hitrace')));
  });

  test('after a clean stop nothing is repeated, and open slices still arrive', async (t) => {
    const [dir, backend] = [scratchPath(), await startBackend(t)];
    const app = startApp(t, dir);
    await app.run(`chain.run('long', () => new Promise((done) => {
      global.done = done;
      hitrace.hilog.info(1, 'app', 'said early');
      chain.run('early', () => {});
    }));`);
    const follower = startFollower(t, dir, backend);
    await until(() => has(backend, 'early'));
    await succeeds(follower.kill('SIGINT'));
    await app.run(`done(); await sleep(1);`);
    startFollower(t, dir, backend);
    await until(() => has(backend, 'long'));
    assert.deepEqual(names(backend.spans), ['early', 'long']);
    assert.deepEqual(names(backend.spans[1].events), ['said early']);
    assertResolves(backend.spans);
  });

  for (const args of [[], ['--failed']]) {
    test(`each kill -9 loses nothing and repeats at most a batch ${args}`, async (t) => {
      // One chain far larger than a batch, many small ones, and many slices left unfinished.
      const dir = await record(`
        chain.run('big', () => { each(198, () => meter.trace('part', () => {})); fail('end'); });
        each(200, () => fail('small'));
        each(200, () => chain.run('unfinished', () => new Promise(() => {})));`);
      let follower;
      const backend = await startBackend(t, async (_, index) => {
        if (index % 5 === 4) await follower.kill();
      });
      const distinct = () => new Set(backend.spans.map(({ id }) => id)).size;
      let kills = 0;
      for (; distinct() < 600; kills++) {
        const before = backend.requests.length;
        follower = startFollower(t, dir, backend, args, { OTEL_BSP_MAX_EXPORT_BATCH_SIZE: '30' });
        await until(() => distinct() === 600 || follower.child.signalCode);
        await until(() => backend.spans.length === 30 * backend.requests.length);
        assert.ok(backend.requests.length > before);
      }
      assert.ok(kills >= 4);
      assert.ok(backend.spans.length <= 600 + 30 * (kills - 1), `${backend.spans.length} spans`);
    });
  }

  test('rides out an outage, and a restart in the middle of it', async (t) => {
    let isDown = true;
    const backend = await startBackend(t, () =>
      isDown ? { status: 503, headers: { 'retry-after': '0' } } : undefined,
    );
    const dir = scratchPath();
    const app = startApp(t, dir);
    await app.run(`chain.run('before', () => {});`);
    const follower = startFollower(t, dir, backend);
    await until(() => backend.requests.length > 8);
    assert.match((await succeeds(follower.kill('SIGTERM'))).stderr, /stopped with spans unsent/);
    await app.run(`chain.run('during', () => {});`);
    const attempts = backend.requests.length;
    startFollower(t, dir, backend);
    await until(() => backend.requests.length > attempts);
    isDown = false;
    await until(() => has(backend, 'during'));
    assert.deepEqual(names(backend.spans), ['before', 'during']);
  });

  test('follows a ring as it wraps, and counts what it overwrote first', async (t) => {
    const [dir, backend] = [scratchPath(), await startBackend(t)];
    const app = startApp(t, dir, RING);
    const burst = (count) => app.run(`each(${count}, () => chain.run('work', () => {}));`);
    const first = startFollower(t, dir, backend, [], { OTEL_BSP_MAX_EXPORT_BATCH_SIZE: '300' });
    for (let sent = 300; sent <= 2400; sent += 300) {
      await burst(300);
      await until(() => backend.spans.length === sent);
    }
    assert.doesNotMatch((await succeeds(first.kill('SIGTERM'))).stderr, /overw/);

    await burst(5000);
    await app.run(`chain.run('last', () => {});`);
    const second = startFollower(t, dir, backend);
    await until(() => has(backend, 'last'));
    const { stderr } = await succeeds(second.kill('SIGTERM'));
    const missed = numbersIn(stderr, /overwrote ([\d,]+) unsent event/g);
    const halves = numbersIn(stderr, /left out ([\d,]+) slice/g);
    assert.ok(missed > 5000, stderr);
    assert.equal(backend.spans.length * 2 + missed + halves, 7401 * 2, stderr);
    assertResolves(backend.spans);

    const third = startFollower(t, dir, backend);
    await until(third.said);
    assert.match(
      (await succeeds(third.kill('SIGTERM'))).stderr,
      /^.*following.*\n.*sent 0 spans.*\n$/,
    );
  });

  test('a log line waits for its slice, across a restart and a turn of the ring', async (t) => {
    const [dir, backend] = [scratchPath(), await startBackend(t)];
    const app = startApp(t, dir, RING);
    const noise = (count) => `each(${count}, (i) => meter.traceByValue('noise', i));`;
    await app.run(`chain.run('long', () => new Promise((resolve) => {
      global.release = resolve;
      ${noise(20000)}
      hitrace.hilog.info(1, 'app', 'still here');
      chain.run('marker', () => {});
    }));`);
    const follower = startFollower(t, dir, backend);
    await until(() => has(backend, 'marker'));
    await succeeds(follower.kill('SIGTERM'));
    await app.run('release()');
    startFollower(t, dir, backend);
    await until(() => has(backend, 'long'));
    assert.deepEqual(names(backend.spans), ['long', 'marker']);
    assert.deepEqual(names(backend.spans[1].events), ['still here']);
  });

  test('a chain that was chosen stays so when the reason is overwritten', async (t) => {
    const [dir, backend] = [scratchPath(), await startBackend(t)];
    const app = startApp(t, dir, RING);
    await app.run(`chain.run('root', () => { global.id = chain.getId(); fail('reason'); });`);
    const follower = startFollower(t, dir, backend, ['--failed']);
    await until(() => has(backend, 'root'));
    await succeeds(follower.kill('SIGTERM'));
    await app.run(`each(3000, () => chain.run('noise', () => {}));
      chain.runWith(id, () => meter.trace('sequel', () => {}));`);
    startFollower(t, dir, backend, ['--failed']);
    await until(() => has(backend, 'sequel'));
    assert.deepEqual(names(backend.spans), ['reason', 'root', 'sequel']);
  });

  test('each destination has a checkpoint, which has one user and no secret', async (t) => {
    const dir = await record(`chain.run('work', () => {});`);
    const backends = [await startBackend(t), await startBackend(t)];
    const env = { OTEL_EXPORTER_OTLP_HEADERS: 'x-key=SECRET' };
    const followers = backends.map(({ url }) =>
      startFollower(t, dir, { url: url.replace('//', '//me:SECRET@') }, [], env),
    );
    await until(() => backends.every((backend) => has(backend, 'work')));
    const rival = await startFollower(t, dir, backends[0]).exited;
    assert.deepEqual([rival.status, /already following/.test(rival.stderr)], [1, true]);
    for (const { kill } of followers) assert.doesNotMatch((await kill('SIGTERM')).stderr, /SECRET/);
    assert.doesNotMatch(followers[0].checkpoint(), /SECRET/);

    for (const name of fs.readdirSync(`${dir}-state`)) {
      fs.truncateSync(path.join(`${dir}-state`, name));
    }
    const afresh = startFollower(t, dir, backends[0]);
    await until(() => backends[0].spans.length === 2 && /is damaged/.test(afresh.said()));
  });

  test('a wrong key loses nothing, and a refused batch is not sent again', async (t) => {
    const dir = await record(`chain.run('work', () => {});`);
    const backend = await startBackend(t, (_, index) => ({ status: [401, 400][index] }));
    assert.equal((await startFollower(t, dir, backend).exited).status, 1);
    const refused = startFollower(t, dir, backend);
    await until(() => backend.requests.length === 2);
    assert.equal((await refused.kill('SIGTERM')).status, 1);
    const last = startFollower(t, dir, backend);
    await until(last.said);
    await succeeds(last.kill('SIGTERM'));
    assert.equal(backend.requests.length, 2);
  });

  test('a checkpoint that cannot be written stops it before it sends', async (t) => {
    const [dir, backend] = [await record(`chain.run('work', () => {});`), await startBackend(t)];
    const file = scratchPath();
    fs.writeFileSync(file, '');
    const { status, stderr } = await send(dir, backend, ['--follow'], { XDG_STATE_HOME: file });
    assert.deepEqual([status, backend.requests.length], [1, 0]);
    assert.match(stderr, /cannot keep a checkpoint .*--checkpoint DIR/);
  });
});
