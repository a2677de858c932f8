'use strict';

// How a chain is judged: cancelled, recovered, failed or stuck.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { begin, stall } = require('../../support/handmade');
const { hitrace, scratchPath, succeeds } = require('../../support/programs');
const { idOf, jsonOf, sliceEvents, writeProcess } = require('../../support/scenes');

const server = { kind: 'server' };
const failing = (error, more) => ({ failed: true, error, ...more });
const miss = ['cache', 1, 2, failing('miss')];

/** Each has its root slices, and then its status, the slice that failed and the error. */
const CHAINS = {
  'a caught error': [[['a', 0, 9, server, miss, ['db', 3, 8]]], 'recovered cache miss'],
  'a caught error, and then the one that ends the request': [
    [['b', 0, 9, failing('boom', server), miss]],
    'failed b boom',
  ],
  'an error on its way up': [
    [
      [
        'c',
        0,
        9,
        failing('boom'),
        miss,
        ['load', 3, 8, failing('boom'), ['db', 4, 7, failing('boom')]],
      ],
    ],
    'failed db boom',
  ],
  'an error status right after a failure': [
    [['d', 0, 9, failing('HTTP 500', server), miss, ['db', 3, 8, failing('refused')]]],
    'failed db refused',
  ],
  'an error status after a failure that was got over': [
    [['e', 0, 9, failing('HTTP 500', server), miss, ['db', 3, 8]]],
    'failed e HTTP 500',
  ],
  'a failure in the background of a failed request': [
    [['f', 0, 9, failing('boom'), ['audit', 1, 20, failing('late')]]],
    'failed f boom',
  ],
  'a second try that works': [
    [
      ['g', 0, 3, failing('boom')],
      ['g', 4, 9],
    ],
    'recovered g boom',
  ],
  'a cancelled call': [[['h', 0, 9, ['hedge', 1, 8, { cancelled: 'abort' }]]], 'ok'],
  'a cancelled request': [[['i', 0, 9, { ...server, cancelled: 'client left' }]], 'cancelled'],
};

test('cancelled, recovered and failed are three things, each with its own error', async () => {
  const cases = Object.entries(CHAINS).map(([title, [roots, wanted]], at) => {
    return { title, wanted, chain: BigInt(at + 1), roots };
  });
  const dir = scratchPath();
  writeProcess(
    dir,
    cases.flatMap(({ chain, roots }) => roots.flatMap((root) => sliceEvents(chain, root))),
  );
  const { slowest, failed } = await jsonOf('report', dir);
  for (const { title, wanted, chain } of cases) {
    const row = slowest.list.find(({ chainId }) => chainId === idOf(chain));
    assert.equal([row.status, row.failedSlice, row.error].join(' ').trim(), wanted, title);
  }
  const order = failed.list.map(({ status }) => status);
  assert.deepEqual(order, [...Array(5).fill('failed'), 'recovered', 'recovered']);
  const chosen = await jsonOf('report', dir, '--failed');
  assert.deepEqual(chosen.slowest.list.map(({ name }) => name).sort(), [...'abcdefg']);
});

test('a request that never answered is not shown as recovered', async () => {
  const dir = scratchPath();
  writeProcess(dir, sliceEvents(1n, ['GET /hang', 0, undefined, server, miss]), {
    state: 'killed',
  });
  const { stdout } = await succeeds(hitrace(['report', dir]));
  assert.match(stdout, /GET \/hang +unfinished +cache: miss/);
  assert.doesNotMatch(stdout, /recovered/);
});

test('a chain stuck in a killed process lasts until the process was last heard', async () => {
  const [stuck, waiting] = [0xa1n, 0xb2n];
  const frames = ['spin /app/server.js:7'];
  const dir = scratchPath();
  writeProcess(
    dir,
    [
      ...sliceEvents(waiting, ['GET /wait', 0, undefined, server]),
      ...sliceEvents(stuck, ['GET /spin', 100, undefined, server]),
      begin(100, 'parse', { chain: stuck }),
      ...[120, 1100, 3100].map((at) => stall(100, at, { chain: stuck, frames, detail: 1 })),
    ],
    { state: 'killed' },
  );
  const explained = await jsonOf('chain', idOf(stuck), dir);
  assert.deepEqual(
    [explained.outcome, explained.durationNs, explained.causes.map(({ name }) => name)],
    ['unfinished', 3000e6, ['spin']],
  );
  const { causes } = await jsonOf('chain', idOf(waiting), dir);
  assert.deepEqual(
    causes.map(({ kind }) => kind),
    ['wait'],
  );
});
