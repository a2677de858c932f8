'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, it } = require('node:test');
const { eventsIn, scratchPath } = require('../../../support/programs');
const { WAYS, runWithAddon, slicesNamed, workAddon } = require('../../../support/traced-addons');

for (const [way, setUp] of Object.entries(WAYS)) {
  const run = (main, options) => runWithAddon({ ...setUp(), ...options }, main);

  describe(`async work, traced by ${way}`, () => {
    it('100 chains on one thread, some cancelled, among untraced jobs', async () => {
      const { events } = await run(async ({ addon, assert, blockPool, chain, submit, Work }) => {
        const unblock = blockPool();
        const all = [];
        for (let index = 0; index < 100; index++) {
          const traced = async () => {
            const { chainId, spanId } = chain.getId();
            const work = submit(`job ${index}`, Work.DELETES_ITSELF | Work.LEAVES_A_CHAIN);
            if (index % 4 === 0) assert.equal(addon.cancel(work.handle), 0);
            const { isCancelled, execute, complete, js } = await work.done;
            assert.equal(isCancelled, index % 4 === 0);
            assert.deepEqual([complete.chainId, complete.parentSpanId], [chainId, spanId]);
            assert.deepEqual({ ...js }, complete);
            if (!isCancelled) assert.deepEqual(execute, complete);
            assert.equal(chain.getId().chainId, chainId);
          };
          const untraced = async () => {
            const { execute, complete, js } = await submit('untraced').done;
            assert.deepEqual([execute.chainId, complete.chainId, js.chainId], [0n, 0n, 0n]);
          };
          all.push(chain.run(`chain ${index}`, traced), untraced());
        }
        unblock();
        await Promise.all(all);
      });

      const [blocker] = slicesNamed(events, 'blocker');
      const inside = slicesNamed(events, 'inside');
      for (let index = 0; index < 100; index++) {
        const [submitter] = slicesNamed(events, `chain ${index}`);
        const [wait, ...otherWaits] = slicesNamed(events, `job ${index} (waiting)`);
        const runs = slicesNamed(events, `job ${index}`);
        const links = events.filter((e) => e.type === 'link' && e.chainId === submitter.chainId);
        assert.deepEqual(otherWaits, []);
        assert.equal(wait.chainId, submitter.chainId);
        assert.equal(wait.parentSliceId, submitter.sliceId);
        assert.deepEqual(
          links.map(({ kind, tid, spanId }) => [kind, tid, spanId]),
          [
            ['submit', submitter.tid, wait.spanId],
            ...(index % 4 === 0 ? [] : [['run', blocker.tid, wait.spanId]]),
          ],
        );
        if (index % 4 === 0) {
          assert.deepEqual([runs, wait.end.attributes.outcome], [[], 'cancelled']);
          continue;
        }
        assert.equal(runs.length, 1);
        assert.deepEqual([runs[0].tid, runs[0].parentSliceId], [blocker.tid, submitter.sliceId]);
        assert.ok(wait.time < blocker.end.time && blocker.end.time <= wait.end.time);
        assert.ok(wait.end.time <= runs[0].time && runs[0].time <= runs[0].end.time);
        const own = inside.filter(({ chainId }) => chainId === submitter.chainId);
        assert.deepEqual(
          own.map(({ parentSliceId }) => parentSliceId),
          [runs[0].sliceId],
        );
      }
      assert.deepEqual(
        slicesNamed(events, 'untraced').map(({ chainId }) => chainId),
        Array(100).fill(0n),
      );
    });

    it('carries the chain whatever its flags, even after its end, recording or not', async () => {
      const main = async ({ assert, chain, HiTraceFlag, submit }) => {
        for (const flag of [0, HiTraceFlag.INCLUDE_ASYNC, HiTraceFlag.DONOT_CREATE_SPAN]) {
          const id = chain.begin('short', HiTraceFlag.NO_BE_INFO | flag);
          const work = submit('job');
          chain.end(id);
          const { execute, js } = await work.done;
          assert.deepEqual([execute.chainId, execute.flags], [id.chainId, id.flags]);
          assert.equal(execute.spanId === 0, flag === HiTraceFlag.DONOT_CREATE_SPAN);
          assert.deepEqual({ ...js }, execute);
          assert.equal(chain.getId().chainId, 0n);
        }
      };
      await Promise.all([run(main), run(main, { records: false })]);
    });

    it('belongs to its creator at first, and then to whoever queues it again', () =>
      run(async ({ addon, assert, chain }) => {
        const newId = () => chain.run('any', chain.getId);
        const [creator, first, second] = [newId(), newId(), newId()];
        let onDone;
        const handle = chain.runWith(creator, () =>
          addon.create('reused', 0, (_, execute) => onDone([execute, chain.getId()])),
        );
        const chainsSeen = async (id) => {
          chain.runWith(id, () => addon.queue(handle));
          const ids = await new Promise((resolve) => (onDone = resolve));
          return ids.map(({ chainId }) => chainId);
        };
        assert.deepEqual(await chainsSeen(first), [creator.chainId, creator.chainId]);
        assert.deepEqual(await chainsSeen(second), [second.chainId, second.chainId]);
        assert.deepEqual(await chainsSeen(undefined), [0n, 0n]);

        chain.runWith(first, () => addon.queue(handle));
        const [again] = await new Promise((resolve) => {
          onDone = () => {
            onDone = resolve;
            addon.queue(handle);
          };
        });
        assert.equal(again.chainId, first.chainId);
      }));

    it('runs and is cancelled without a complete callback', async () => {
      const { events } = await run(async ({ addon, blockPool, chain, submit }) => {
        const unblock = blockPool();
        const [kept, dropped] = chain.run('submitter', () =>
          ['kept', 'dropped'].map((name) => addon.create(name, 0)),
        );
        [kept, dropped].forEach((handle) => addon.queue(handle));
        addon.cancel(dropped);
        unblock();
        await submit('last').done;
        [kept, dropped].forEach((handle) => addon.destroy(handle));
      });
      const [{ chainId }] = slicesNamed(events, 'submitter');
      assert.equal(slicesNamed(events, 'kept')[0].chainId, chainId);
      assert.equal(slicesNamed(events, 'dropped (waiting)')[0].end.attributes.outcome, 'cancelled');
      assert.deepEqual(slicesNamed(events, 'dropped'), []);
    });

    it('works in worker threads, and when they are terminated with work pending', async () => {
      const { events } = await run(async ({ assert }) => {
        const { once } = require('node:events');
        const { Worker } = require('node:worker_threads');
        const kit = Object.keys(require.cache).find((file) => file.endsWith('kit.js'));
        const source = `
          const { chain, submit } = require(${JSON.stringify(kit)});
          chain.runWith(undefined, () => chain.run('in worker', async () => {
            const { execute } = await submit('first').done;
            for (let count = 0; count < 200; count++) submit('pending');
            const isRight = execute.chainId === chain.getId().chainId;
            require('node:worker_threads').parentPort.postMessage(isRight);
          }));`;
        const useWorker = async () => {
          const worker = new Worker(source, { eval: true });
          assert.deepEqual(await once(worker, 'message'), [true]);
          await worker.terminate();
        };
        await Promise.all([useWorker(), useWorker()]);
      });
      const chainsOf = (name) => new Set(slicesNamed(events, name).map(({ chainId }) => chainId));
      assert.equal(chainsOf('in worker').size, 2);
      assert.deepEqual(chainsOf('pending'), chainsOf('in worker'));
    });
  });
}

describe('async work', () => {
  const run = (main, options) => runWithAddon({ ...WAYS.patching(), ...options }, main);

  it('leaks nothing when it is cancelled, queued again, or deleted unused', () =>
    run(
      async ({ addon, assert, blockPool, chain, submit, until }) => {
        // Long names make a leak stand out from what V8 allocates.
        const name = 'n'.repeat(1000);
        const round = async () => {
          const unblock = blockPool();
          let completions = 0;
          for (let count = 0; count < 2000; count++) {
            addon.destroy(addon.create(name, 0));
            addon.cancel(submit(name).handle);
            let isFirst = true;
            const handle = addon.create(name, 0, () => {
              if (isFirst) addon.queue(handle);
              else addon.destroy(handle);
              isFirst = false;
              completions++;
            });
            addon.queue(handle);
          }
          unblock();
          await until(() => completions === 4000);
          globalThis.gc();
          await new Promise(setImmediate);
          return addon.heapBytes();
        };
        const sizes = [];
        while (sizes.length < 8) sizes.push(await chain.run('round', round));
        assert.ok(sizes[7] - sizes[2] < 3e6, `any one leak would take 10 MB: ${sizes}`);
      },
      { records: false, nodeArgs: [...WAYS.patching().nodeArgs, '--expose-gc'] },
    ));

  it('is named after its resource, or else its addon', async () => {
    const { events } = await run(async ({ submit }) => {
      for (const name of ['resize', '', 'generic', 7, '€'.repeat(500)]) await submit(name).done;
    });
    const file = path.basename(workAddon(), '.node');
    const names = (type) => events.filter((e) => e.type === type && e.name !== 'inside');
    const expected = ['resize', file, file, file, '€'.repeat(338)];
    assert.deepEqual(
      names('begin').map(({ name }) => name),
      expected,
    );
    assert.deepEqual(
      names('asyncBegin').map(({ name }) => name),
      expected.map((name) => `${name} (waiting)`),
    );
  });

  it("takes its addon's name from the package, or else from the file", async () => {
    const names = {
      'node_modules/.pnpm/a@1/node_modules/@scope/package/build/file.node': '@scope/package',
      'node_modules/.cache/tool/file.node': 'file',
    };
    for (const [file, name] of Object.entries(names)) {
      const addon = path.join(scratchPath(), file);
      fs.cpSync(workAddon(), addon);
      const { events } = await run(({ submit }) => submit('').done, { addon });
      assert.equal(events.find(({ type }) => type === 'begin').name, name);
    }
  });

  it('leaves no end without a begin in a recording that starts while it is under way', async () => {
    const dir = scratchPath('-late');
    await run(
      async ({ blockPool, recorder, submit }) => {
        const unblock = blockPool();
        const work = submit('job');
        recorder.start({ dir: process.env.LATE_DIR });
        unblock();
        await work.done;
      },
      { records: false, env: { LATE_DIR: dir } },
    );
    assert.deepEqual(
      eventsIn(dir)
        .filter(({ type }) => type !== 'counter')
        .map(({ type, name }) => `${type} ${name}`),
      ['begin job', 'begin inside', 'end inside', 'end job'],
    );
  });

  it('gets the statuses that Node gives for bad arguments', async () => {
    const main = ({ addon }) => console.log(addon.misuse('name').join());
    const [traced, untraced] = await Promise.all([run(main), run(main, { nodeArgs: [] })]);
    assert.equal(untraced.stdout, '1,1,1,1,1,1,1,1\n');
    assert.equal(traced.stdout, untraced.stdout);
  });
});
