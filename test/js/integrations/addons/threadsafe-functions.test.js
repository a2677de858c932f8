'use strict';

const assert = require('node:assert/strict');
const { describe, it } = require('node:test');
const { buildAddon } = require('../../../support/addons');
const { fixture } = require('../../../support/programs');
const { WAYS, runWithAddon, slicesNamed } = require('../../../support/traced-addons');

for (const [way, setUp] of Object.entries(WAYS)) {
  const run = (main) => runWithAddon(setUp(), main);

  describe(`a thread-safe function, traced by ${way}`, () => {
    it('runs each call under its caller: A, then B, then none', async () => {
      const { events } = await run(async ({ addon, assert, chain, until }) => {
        const { hiTraceMeter } = require('hitrace');
        const seen = [];
        const later = [];
        const onCall = (value, inC) => {
          hiTraceMeter.trace('called', () => {});
          assert.deepEqual({ ...chain.getId() }, inC);
          seen.push([value, inC]);
          setImmediate(() => later.push(chain.getId().chainId));
        };
        const channel = chain.run('creator', () => addon.open(onCall));
        const send = (value) => {
          assert.equal(addon.send(channel, value), 0);
          return [value, { ...chain.getId() }];
        };
        const sent = [chain.run('A', () => send(0)), chain.run('B', () => send(0)), send(7)];
        addon.close(channel);
        await until(() => later.length === 3 && addon.finalized() === 1);
        assert.deepEqual(seen, sent);
        assert.deepEqual(
          later,
          sent.map(([, id]) => id.chainId),
        );
        assert.equal(chain.getId().chainId, 0n);
      });
      const [a, b] = ['A', 'B'].map((name) => slicesNamed(events, name)[0]);
      assert.deepEqual(
        slicesNamed(events, 'called').map((slice) => [slice.chainId, slice.parentSliceId]),
        [
          [a.chainId, a.sliceId],
          [b.chainId, b.sliceId],
          [0n, undefined],
        ],
      );
      const links = events.filter((event) => event.type === 'link' && event.chainId === a.chainId);
      assert.deepEqual(
        links.map(({ kind, tid }) => `${kind} ${tid === a.tid ? 'in JS' : 'on a thread'}`),
        ['submit on a thread', 'run in JS'],
      );
    });

    // Not both at once: Node itself can fail to wake the second of two threads that block.
    it('keeps the ids of four threads apart, and of one that blocks on a short queue', () =>
      run(async ({ addon, assert, chain, until }) => {
        const calls = [];
        const onCall = (value) => calls.push([BigInt(value), chain.getId().chainId]);
        const [long, short] = [addon.open(onCall), addon.open(onCall, 2)];
        for (const channel of [long, long, long, long, short]) addon.flood(channel);
        await until(() => calls.length === 2500);
        [long, short].forEach((channel) => addon.close(channel));
        for (const [sent, seen] of calls) assert.equal(BigInt.asUintN(32, seen), sent);
        assert.equal(new Set(calls.map(([, seen]) => seen)).size, 2001);
      }));

    it('works without a callback of its own, and when the initialiser made it', () =>
      run(async ({ addon, assert, chain, Channel, until }) => {
        const seen = [];
        const onCall = (...args) => seen.push([args.length, chain.getId().chainId]);
        globalThis.onEarlyCall = onCall;
        const plain = addon.open(onCall, 0, Channel.HAS_NO_CALLBACK);
        const { chainId } = chain.run('caller', () => {
          [plain, addon.earlyChannel].forEach((channel) => addon.send(channel, 5));
          return chain.getId();
        });
        await until(() => seen.length === 2);
        addon.close(plain);
        assert.deepEqual(seen.sort(), [
          [0, chainId],
          [2, chainId],
        ]);
      }));

    it('reports a full or closing queue, and hands back the items left at teardown', () =>
      run(async ({ addon, assert, chain, until }) => {
        const [OK, QUEUE_FULL, CLOSING] = [0, 15, 16];
        const channel = addon.open(assert.fail, 2);
        const send = (value) => chain.run('caller', () => addon.send(channel, value));
        assert.deepEqual([send(1), addon.send(channel, 20), send(300)], [OK, OK, QUEUE_FULL]);
        addon.close(channel, 1);
        assert.equal(send(4000), CLOSING);
        await until(() => addon.finalized() === 1);
        assert.equal(addon.leftovers(), 21);
      }));

    it('passes on what the JS function throws, and leaves no id behind', () =>
      runWithAddon(
        {
          ...setUp(),
          nodeArgs: [...setUp().nodeArgs, '--force-node-api-uncaught-exceptions-policy=true'],
        },
        async ({ addon, assert, chain, Channel }) => {
          for (const flags of [0, Channel.HAS_NO_CALLBACK]) {
            const channel = addon.open(() => assert.fail('thrown'), 0, flags);
            chain.run('caller', () => addon.send(channel, 1));
            addon.close(channel);
            const error = await new Promise((done) => process.once('uncaughtException', done));
            assert.equal(error.message, 'thrown');
            assert.equal(chain.getId().chainId, 0n);
          }
        },
      ));
  });
}

it('past the limit on callbacks a call has no id, until an addon is unloaded', async () => {
  const env = { CROWD: buildAddon(fixture('addons/many-callbacks.c'), { withCore: false }) };
  const main = async ({ addon, assert, chain, Channel }) => {
    const { once } = require('node:events');
    const { Worker } = require('node:worker_threads');
    const caller = chain.run('caller', chain.getId);
    const chainOfCall = () =>
      new Promise((resolve) => {
        const onCall = () => resolve(chain.getId().chainId);
        const channel = chain.run('creator', () => addon.open(onCall, 0, Channel.HAS_NO_CALLBACK));
        chain.runWith(caller, () => addon.send(channel, 0));
        addon.close(channel);
      });
    const source = `
      require(process.env.CROWD);
      const { parentPort } = require('node:worker_threads');
      parentPort.once('message', () => {}).postMessage('loaded');`;
    const worker = new Worker(source, { eval: true });
    await once(worker, 'message');
    assert.equal(await chainOfCall(), 0n);
    worker.postMessage('end');
    await once(worker, 'exit');
    assert.equal(await chainOfCall(), caller.chainId);
  };
  const { stderr } = await runWithAddon({ ...WAYS.patching(), env }, main);
  assert.match(stderr, /^hitrace: thread-safe functions have over 512 distinct C callbacks.*\n$/);
});
