'use strict';

const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { runPeers } = require('../../../support/peers');

describe('pools other than piscina', { concurrency: 2 }, () => {
  for (const KIND of ['thread', 'process']) {
    test(`jest-worker runs no task in another's chain (${KIND})`, async () => {
      const { printed, events } = await runPeers({
        env: { KIND },
        async main({ chain, inChain, peer, print }) {
          const { Worker } = require('jest-worker');
          const enableWorkerThreads = process.env.KIND === 'thread';
          const pool = inChain('A', () => new Worker(peer, { numWorkers: 1, enableWorkerThreads }));
          const run = (letter) => inChain(letter, async () => (await pool.task()) + chain());
          print(await Promise.all([...'AB-B'].map(run)));
          await pool.end();
        },
        peer({ chain }) {
          const atStart = chain();
          exports.task = () => atStart + chain();
        },
      });
      assert.deepEqual(printed, ['--A', '--B', '---', '--B']);
      // The chain that started the worker is done with it before any task runs.
      const ours = events.filter(({ name }) => !name.startsWith('saw '));
      const life = KIND === 'thread' ? 'worker threadChild.js' : 'spawn node';
      const slices = ours.filter(({ type }) => type.startsWith('async'));
      assert.deepEqual(
        slices.map(({ type, name }) => `${type} ${name}`),
        [`asyncBegin ${life}`, `asyncEnd ${life}`],
      );
      assert.ok(slices[1].time < events.find(({ name }) => name === 'saw -').time);
    });
  }

  test("a pool's message is known by its shape, and others like it keep their chain", async () => {
    const { printed } = await runPeers({
      async main({ chain, inChain, print }) {
        const { port1, port2 } = new MessageChannel();
        const messages = [
          { id: 1, method: 'run', params: [] },
          { taskId: 1, task: {}, filename: 'task.js' },
          { type: 'run', uid: 1, args: [] },
          { jsonrpc: '2.0', id: 1, method: 'run', params: [] },
          { taskId: 1 },
          [1, false, 'run'],
        ];
        inChain('A', () => messages.forEach((message) => port1.postMessage(message)));
        let seen = '';
        port2.on('message', () => {
          if ((seen += chain()).length === messages.length) port2.close(print(seen));
        });
      },
    });
    assert.equal(printed, '---AAA');
  });
});
