'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { runPeers } = require('../../../support/peers');
const { scratchPath } = require('../../../support/programs');

describe('pools other than piscina', { concurrency: 2 }, () => {
  for (const KIND of ['thread', 'process']) {
    test(`C8: jest-worker runs no task in another's chain (${KIND})`, async () => {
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
      const names = events.filter(({ type }) => type === 'asyncBegin').map(({ name }) => name);
      assert.deepEqual(
        names.filter((name) => !name.startsWith('saw ')),
        [],
      );
    });
  }

  test("a pool is known by its package's name, and stack traces stay as they were", async () => {
    const FROM = scratchPath();
    for (const name of ['@scope/a-pool', 'a-pool/node_modules/plain']) {
      const dir = path.join(FROM, 'node_modules', name);
      fs.mkdirSync(dir, { recursive: true });
      fs.writeFileSync(path.join(dir, 'index.js'), 'module.exports = () => new MessageChannel();');
    }
    const { printed } = await runPeers({
      env: { FROM },
      async main({ collect, inChain, print }) {
        const seen = [];
        Error.stackTraceLimit = 1;
        Error.prepareStackTrace = (_error, sites) => `${sites.length} frame`;
        for (const name of ['@scope/a-pool', 'a-pool/node_modules/plain']) {
          const { port1, port2 } = require(`${process.env.FROM}/node_modules/${name}`)();
          inChain('A', () => port1.postMessage('in '));
          seen.push(...(await collect(port2, 1)));
        }
        print([...seen, new Error().stack]);
      },
    });
    assert.deepEqual(printed, ['in -', 'in A', '1 frame']);
  });
});
