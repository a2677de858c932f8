'use strict';

const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { runPeers } = require('../../../support/peers');

const peer = ({ chain }) => {
  const { move } = require('piscina');
  module.exports = async (task) => {
    const before = chain();
    await new Promise((resolve) => setTimeout(resolve, 1));
    if (task === 'fail') throw new RangeError('as asked');
    if (task.bytes === undefined) return task + before + chain();
    return move(new Uint8Array([Object.keys(task).length, ...task.bytes]));
  };
};

const main = async ({ chain, inChain, peer, print }) => {
  const { Piscina } = await import('piscina');
  const options = { filename: peer, maxThreads: 1, ...JSON.parse(process.env.POOL ?? '{}') };
  const pool = inChain('A', () => new Piscina(options));
  const run = (letter, flags) =>
    inChain(letter, async () => (await pool.run(letter)) + chain(), flags);
  const seen = await Promise.all([...[...'AB-B-A'].map((letter) => run(letter)), run('C', 8)]);

  const bytes = new Uint8Array([7, 8]);
  const moved = await inChain('B', () => pool.run({ bytes }, { transferList: [bytes.buffer] }));
  const failure = await inChain('C', () => pool.run('fail').catch(String));
  print({ seen, moved: [bytes.length, ...moved], failure });
  await pool.destroy();
};

const unchanged = { moved: [0, 1, 7, 8], failure: 'RangeError: as asked' };

describe('piscina', { concurrency: 2 }, () => {
  const pools = [
    {},
    { atomics: 'async' },
    { atomics: 'disabled' },
    { concurrentTasksPerWorker: 3 },
    { minThreads: 0, maxThreads: 2 },
  ];
  for (const pool of pools) {
    const POOL = JSON.stringify(pool);
    test(`tasks from A, B and no chain run in A, B and none (${POOL})`, async () => {
      const { printed } = await runPeers({ main, peer, env: { POOL } });
      const seen = ['AAAA', 'BBBB', '----', 'BBBB', '----', 'AAAA', 'C--C'];
      assert.deepEqual(printed, { seen, ...unchanged });
    });
  }

  const apart = {
    'HITRACE_PISCINA=off': { HITRACE_PISCINA: 'off' },
    'workers without hitrace/register': { POOL: '{"execArgv":[]}' },
  };
  for (const [title, env] of Object.entries(apart)) {
    test(`with ${title}, tasks run in no chain`, async () => {
      const { printed, events } = await runPeers({ main, peer, env });
      const seen = ['A--A', 'B--B', '----', 'B--B', '----', 'A--A', 'C--C'];
      // Left alone, the pool would post in the wrong chains.
      const hasPosts = events.some(({ name }) => name === 'postMessage');
      assert.equal(hasPosts, env.HITRACE_PISCINA !== 'off');
      assert.deepEqual(printed, { seen, ...unchanged });
    });
  }
});
