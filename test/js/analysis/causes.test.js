'use strict';

// The rules for causes, on recordings with exact times.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const made = require('../../support/handmade');
const { hitrace, node, scratchPath, script, succeeds } = require('../../support/programs');
const { seededRandom } = require('../../support/random');
const { idOf, jsonOf, sliceEvents, writeProcess } = require('../../support/scenes');

const { begin, busy, caughtUp, end, gc, link, log, sample, stall } = made;
const [chain, other] = [0xa1n, 0xb2n];
const [server, client] = [{ kind: 'server' }, { kind: 'client' }];
const [ONGOING, LATE, EXCUSED, LINK_PARENT] = [1, 2, 4, 3];
const frames = ['sort node:internal/sort:3', 'price /app/basket.js:41', 'handle /app/server.js:9'];

const request = (from, to, ...children) =>
  sliceEvents(chain, ['GET /cart', from, to, server, ...children]);
const query = (from, to, more) => ['query', from, to, { ...client, ...more }];

/** Another request holds the loop, which has caught up a millisecond later unless `until` says. */
const held = (from, to, { until = to + 1, ...more } = {}) => [
  ...sliceEvents(other, ['POST /pay', from, to, server]),
  stall(from, to, { chain: other, frames, ...more }),
  caughtUp(until),
];

const describe = ({ kind, name, ns }) => `${ns / 1e6} ${kind} ${name}`.trim();

/** Each process is a list of events. */
function record(...processes) {
  const dir = scratchPath();
  for (const [at, events] of processes.entries()) writeProcess(dir, events, { pid: 100 + at });
  return dir;
}

const explained = (dir) => jsonOf('chain', idOf(chain), dir);

const SCENES = {
  'repeats add up, and brief gaps between them are the handler’s own code': [
    request(0, 11.5, query(0.5, 5.5), query(6, 11)),
    ['10 slice query', '1.5 cpu'],
  ],
  'a handler’s longer gaps are waits': [
    request(0, 50, query(40, 50)),
    ['40 wait GET /cart', '10 slice query'],
  ],
  'of parallel calls, only the last to finish counts': [
    request(0, 30, ['cache', 0, 12, client], query(0, 30)),
    ['30 slice query'],
  ],
  'a hedged call that was cancelled is not what the chain waited for': [
    request(0, 20.5, ['replica', 0, 20.25, { ...client, cancelled: 'abort' }], query(0, 20)),
    ['20 slice query', '0.5 cpu'],
  ],
  'a call counts although the work that it started goes on long after it': [
    request(0, 100, ['audit', 0, 10, client, ['store', 2, 90]], query(10, 100)),
    ['90 slice query', '10 slice audit'],
  ],
  'the time between a message and its handler is a wait': [
    sliceEvents(chain, ['send', 0, 1, ['receive', 30, 40]]),
    ['29 wait before receive began', '10 slice receive', '1 slice send'],
  ],
  'a wait for a pool names the pool and its occupant': [
    request(0, 90, [
      'fs.readFile (waiting)',
      0,
      90,
      { attributes: { 'hitrace.pool': 'libuv', 'hitrace.pool.occupied_by': 'crypto.pbkdf2' } },
    ]),
    ['90 pool libuv, occupied by crypto.pbkdf2'],
  ],
  'a chain’s own stall is named after the app’s innermost function': [
    [...request(0, 100), stall(0, 70, { chain, frames }), caughtUp(71)],
    ['70 cpu price', '30 wait GET /cart'],
  ],
  'a stall counts against a chain that resumed right after it': [
    [...request(0, 120.5, query(0, 120.5)), ...held(20, 120)],
    ['100 blocked price', '20.5 slice query'],
  ],
  'a stall counts against a chain that queued behind many others after it': [
    [...request(0, 190, query(0, 190)), ...held(20, 120, { until: 200 })],
    ['100 blocked price', '90 slice query'],
  ],
  'a stall counts against a call that had just begun, and needed a few more turns': [
    [...request(18, 124, query(18, 124)), ...held(20, 120)],
    ['100 blocked price', '6 slice query'],
  ],
  'a long stall does not count against a query that outlasted it by more than a few turns': [
    [...request(18, 1050, query(18, 1050)), ...held(20, 1020)],
    ['1032 slice query'],
  ],
  'a stall that passed during a long query does not count': [
    [...request(0, 123, query(0, 123)), ...held(20, 120)],
    ['123 slice query'],
  ],
  'nor does the chain’s own, if the query outlasted it': [
    [...request(0, 200, query(0, 200)), stall(0, 120, { chain, frames }), caughtUp(121)],
    ['200 slice query'],
  ],
  'a log line shows that a chain resumed': [
    [...request(0, 200), log(120.5, 'app', 'woke', { chain }), ...held(20, 120)],
    ['100 blocked price', '100 wait GET /cart'],
  ],
  'a chain that came just as a stall ended was not delayed by it': [
    [...request(118, 120.5, query(118, 120.5)), ...held(20, 120)],
    ['2.5 slice query'],
  ],
  'a stall with no chain and no stack may have been the chain’s own': [
    [...request(0, 100), stall(0, 100), caughtUp(101)],
    ['100 wait for a stall of unknown code'],
  ],
  'a stall that was withdrawn blames nobody': [
    [
      ...request(0, 120.5, query(0, 120.5)),
      stall(20, 60, { chain: other, frames, detail: ONGOING }),
      ...held(20, 120, { detail: EXCUSED }),
    ],
    ['120.5 slice query'],
  ],
  'code is not blamed for the time that its process was stopped': [
    [...request(0, 100), stall(0, 100, { chain, frames, away: 75 }), caughtUp(101)],
    ['75 wait for a CPU', '25 cpu price'],
  ],
  'collections are taken out of the stall that they fall in': [
    [...request(0, 100), stall(0, 100, { chain, frames }), ...gc(10, 80, 'GC: mark-compact')],
    ['70 gc mark-compact', '30 cpu price'],
  ],
  'a collection counts only if the chain was running or ready': [
    [...request(0, 50, query(0, 50)), ...gc(10, 18, 'GC: scavenge'), ...gc(45, 50, 'GC: scavenge')],
    ['45 slice query', '5 gc scavenge'],
  ],
  'samples name code that is too brief to stall, and only the chain’s own': [
    [...request(0, 50), sample(0, 10, { chain, frames }), sample(20, 30, { chain: other, frames })],
    ['40 wait GET /cart', '10 cpu price'],
  ],
  'a handler that has one turn of the loop to itself is running its own code': [
    [...request(1, 13), busy(0, 14)],
    ['12 cpu'],
  ],
  'a handler that shares that turn may have been waiting': [
    [...request(1, 13), ...sliceEvents(other, ['POST /pay', 2, 12, server]), busy(0, 14)],
    ['12 wait GET /cart'],
  ],
};

for (const [title, [events, wanted]] of Object.entries(SCENES)) {
  test(title, async () => {
    const { causes } = await explained(record(events));
    assert.deepEqual(causes.map(describe).sort(), wanted.toSorted());
    const times = causes.map(({ ns }) => ns);
    assert.deepEqual(
      times,
      times.toSorted((a, b) => b - a),
    );
  });
}

test('a blocked chain names its culprit, and a stall counts those that it delayed', async () => {
  const dir = record([
    ...request(0, 60, query(0, 60)),
    ...sliceEvents(0xc3n, ['GET /late', 50, 150.5, server]),
    ...sliceEvents(0xd4n, ['GET /long', 0, 400, server]),
    ...held(70, 150, { until: 151 }),
    ...sliceEvents(0xe5n, ['GET /quick', 69, 150.75, server]),
  ]);
  const { causes } = await jsonOf('chain', idOf(0xc3n), dir);
  assert.deepEqual(
    [describe(causes[0]), causes[0].count, causes[0].byChainId, causes[0].stack[1]],
    ['80 blocked price', 1, idOf(other), { function: 'price', file: '/app/basket.js', line: 41 }],
  );
  const { stdout } = await succeeds(hitrace(['chain', idOf(0xc3n), dir]));
  assert.match(stdout, /blocked by price \(basket\.js:41\), in POST \/pay 0+b2/);
  const [{ delayedChains, delayedNs }] = (await jsonOf('report', dir)).stalls.list;
  assert.deepEqual([delayedChains, delayedNs], [2, 160e6]);
});

test('a stack that was taken late names only a caller', async () => {
  const dir = record([...request(0, 120.5, query(0, 120.5)), ...held(20, 120, { detail: LATE })]);
  const { stdout } = await succeeds(hitrace(['chain', idOf(chain), dir]));
  assert.match(stdout, /blocked by a native call under price /);
});

test('on a busy machine the culprit is still shown, and its wait for a CPU too', async () => {
  const inLibrary = ['hash /app/node_modules/.pnpm/a@1/node_modules/@b/c/index.js:7', ...frames];
  const dir = record([
    ...request(0, 120.5, query(0, 120.5)),
    ...held(20, 120, { frames: inLibrary, away: 70 }),
  ]);
  const shown = async (...args) => (await succeeds(hitrace([...args, dir]))).stdout;
  const [one, all] = await Promise.all([shown('chain', idOf(chain)), shown('report')]);
  assert.match(one, /for a CPU\n.*blocked by price.*\n +at hash \(@b\/c\/index\.js:7\)/);
  assert.match(one, /Next\n +hitrace chain 0+b2 /);
  assert.match(all, /price \(basket\.js:41\) .*\n +70\.0 ms of that was waiting for a CPU/);
});

test('a worker or child with no slices explains the wait for it', async () => {
  const worker = [stall(10, 95, { chain, frames }), caughtUp(96)];
  const aside = [stall(1, 25, { chain, frames: ['warm /app/cache.js:1'] }), caughtUp(26)];
  const { causes } = await explained(record(request(0, 100), worker, aside));
  assert.deepEqual(causes.map(describe), ['85 cpu price', '15 wait GET /cart']);
});

test('the path follows a call into another service, and the stall that kept it out', async () => {
  const dir = record(request(0, 130, ['GET stock', 0, 130, client]));
  const call = (await explained(dir)).slices[1].sliceId;
  const handler = sliceEvents(chain, ['GET /stock', 100, 129, server, query(100, 129)]);
  const { span } = handler[0];
  const arrival = link(100, LINK_PARENT, BigInt(`0x${call}`), { chain, span });
  writeProcess(dir, [...held(2, 100), arrival, ...handler], { pid: 200 });
  const { causes } = await explained(dir);
  assert.deepEqual(causes.map(describe), [
    '98 blocked price',
    '29 slice query',
    '3 slice GET stock',
  ]);
});

/** Events for `count` chains, each with a name of its own, among random stalls and pauses. */
function randomEvents({ below, pick }, firstChain, count) {
  const time = () => below(20_000) / 100;
  const anyChain = () => BigInt(firstChain + below(count));
  const slice = (name, from, depth) => {
    const more = { kind: pick(['internal', 'server', 'client']), failed: below(9) === 0 };
    if (below(9) === 0) more.attributes = { 'hitrace.pool': 'db' };
    if (below(9) === 0) more.cancelled = 'abort';
    const children = Array.from({ length: depth > 0 ? below(4) : 0 }, () =>
      slice(`step ${below(6)}`, from + time() / 8, depth - 1),
    );
    return [name, from, below(30) === 0 ? undefined : from + time() / 4, more, ...children];
  };
  const events = [];
  for (let at = firstChain; at < firstChain + count; at++) {
    const [from, id] = [time(), { chain: BigInt(at) }];
    events.push(...sliceEvents(id.chain, slice(`job ${at}`, from, 3)));
    events.push(
      begin(from + 1, 'sync', id),
      end(from + 1 + time() / 50),
      log(from + 2, '', '', id),
    );
  }
  for (let at = 0; at < 12; at++) {
    const [from, ms] = [time(), time() / 5];
    const more = { chain: anyChain(), frames: frames.slice(below(4)) };
    events.push(
      stall(from, from + ms, { ...more, away: pick([0, ms * 0.8]), detail: pick([0, 0, 1, 4]) }),
      ...pick([[caughtUp(from + ms + below(9))], [busy(from, from + 2 * ms)], []]),
      ...pick([gc(from + 1, from + 1 + ms / 3, 'GC: scavenge'), [sample(from, from + 10, more)]]),
    );
  }
  return events;
}

test('causes are positive and add up exactly, in random recordings whole or cut off', async () => {
  const random = seededRandom(17);
  const dir = scratchPath();
  for (let at = 0; at < 24; at++) {
    // Neighbours share chains, as services do.
    const events = randomEvents(random, 1 + at * 8, 12).sort((a, b) => a.at - b.at);
    const cut = random.below(events.length);
    const [kept, options] = random.pick([
      [events, {}],
      [events.slice(0, cut + 1), { state: 'killed' }],
      [events.slice(cut), { overwritten: cut, overwrittenAt: events[cut].at }],
      [events.filter(() => random.below(10) > 0), { dropped: 9 }],
    ]);
    writeProcess(dir, kept, { pid: 100 + at, ...options });
  }
  // With one chain to a name, a route's slowest twentieth is that chain.
  const { routes } = await jsonOf('report', dir, '--name', '*');
  const chains = routes.filter(({ count }) => count === 1);
  assert.ok(chains.length > 100, `${chains.length} chains`);
  for (const { name, causes, maxNs } of chains) {
    assert.ok(causes.every(({ slowNs }) => slowNs > 0 && slowNs <= maxNs));
    assert.equal(
      causes.reduce((sum, { slowNs }) => sum + slowNs, 0),
      maxNs,
      name,
    );
  }
  const kinds = new Set(chains.flatMap(({ causes }) => causes.map(({ kind }) => kind)));
  assert.deepEqual([...kinds].sort(), ['blocked', 'cpu', 'gc', 'pool', 'slice', 'wait']);
});

test('a chain too large to hold whole, with too many names to list, still adds up', async () => {
  const dir = scratchPath();
  const program = script(() => {
    const { hiTraceChain, hiTraceMeter } = require('hitrace');
    hiTraceChain.run('import', () => {
      for (let row = 0; row < 250_000; row++) {
        hiTraceMeter.startSyncTrace(3, row % 100 === 0 ? `row ${row}` : 'insert');
        hiTraceMeter.finishSyncTrace(3);
      }
    });
  });
  await succeeds(node([program], { env: { HITRACE_DIR: dir } }));
  const [{ chainId, durationNs }] = (await jsonOf('report', dir)).slowest.list;
  const { causes } = await jsonOf('chain', chainId, dir);
  assert.equal(
    causes.reduce((sum, { ns }) => sum + ns, 0),
    durationNs,
  );
  assert.ok(causes.length <= 100 && causes.some(({ name }) => name === '(other causes)'));
  assert.ok(causes.every(({ kind }) => kind === 'slice'));
  assert.ok(causes.find(({ name }) => name === 'insert').count > 200_000);
});
