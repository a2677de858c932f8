'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const { jsonSlices, textLines } = require('../../support/exported');
const { asyncBegin, asyncEnd, begin, counter, end, link, writeRecording } =
  require('../../support/handmade');
const { eventsIn, hitrace, node, recordedScript, scratchPath, script, succeeds } =
  require('../../support/programs');

const chain = 0xa92ab104a53adf0n;
const HOUR_MS = 3_600_000;
const LINK_PARENT = 3;

function recording(chunks, options) {
  const dir = scratchPath();
  writeRecording(dir, chunks, options);
  return dir;
}

const outcomes = async (dir) =>
  Object.fromEntries((await jsonSlices(dir)).map(({ name, ms, outcome }) => [name, outcome ?? ms]));

function parentsOf(events) {
  const begins = events.filter(({ type }) => type === 'begin' || type === 'asyncBegin');
  const names = new Map(begins.map(({ sliceId, name }) => [sliceId, name]));
  assert.equal(names.size, begins.length);
  return Object.fromEntries(
    begins.map(({ name, parentSliceId }) => [name, names.get(parentSliceId) ?? parentSliceId]),
  );
}

test('overlapping slices, and their task id in a process with the same pid', async () => {
  const dir = recording([
    [asyncBegin(0, 'a', 1), asyncBegin(3, 'a', 2), asyncEnd(5, 'a', 1), asyncEnd(7, 'a', 2)],
  ]);
  writeRecording(dir, [[asyncBegin(1, 'a', 1), asyncEnd(10, 'a', 1)]]);

  const ends = eventsIn(dir).filter(({ type }) => type === 'asyncEnd');
  assert.deepEqual(ends.map(({ duration }) => duration), [5e6, 4e6, 9e6]);
  assert.notEqual(ends[0].processKey, ends[2].processKey);
  assert.deepEqual(
    (await jsonSlices(dir)).map(({ pid, ms }) => [pid, ms]),
    [[100, 5], [10000100, 9], [100, 4]],
  );
  assert.deepEqual(
    (await textLines(dir)).map(({ us, marker }) => `${(us - 1e9) / 1000} ${marker}`),
    [
      '0 S|100|H:a|1|M62',
      '1 S|10000100|H:a|1|M62',
      '3 S|100|H:a|2|M62',
      '5 F|100|H:a|1|M62',
      '7 F|100|H:a|2|M62',
      '10 F|10000100|H:a|1|M62',
    ],
  );
});

for (const [loss, mark] of [['a lost chunk', { ordinal: 2 }], ['a drop', { followsDrop: 1 }]]) {
  test(`after ${loss}, an orphan end closes nothing else`, async () => {
    const after = { ...mark, events: [end(5), begin(6, 'later'), end(8)] };
    const dir = recording([[begin(0, 'before')], after]);
    assert.deepEqual(await outcomes(dir), { before: 'lost', later: 2 });
    const letters = (await textLines(dir)).map(({ marker }) => marker[0]);
    assert.deepEqual(letters, ['B', 'B', 'E']);
  });
}

test('a slice whose end may be lost is told from one that is certainly unfinished', async () => {
  const chunks = [[begin(0, 'sync'), asyncBegin(1, 'early', 1), asyncBegin(9, 'late', 1)]];
  assert.deepEqual(await outcomes(recording(chunks, { overwritten: 7, overwrittenAt: 5 })), {
    sync: 'unfinished',
    early: 'lost',
    late: 'unfinished',
  });
  const dropped = await outcomes(recording(chunks, { dropped: 1 }));
  assert.deepEqual(dropped, { sync: 'lost', early: 'lost', late: 'lost' });
});

test('a tiny ring pairs the slices of a noisy and a quiet thread', async () => {
  const program = () => {
    const { hiTraceMeter: meter } = require('hitrace');
    meter.startSyncTrace(1, 'quiet');
    const noise = `const { hiTraceMeter: meter } = require('hitrace');
      meter.startSyncTrace(1, 'wrapped');
      for (let i = 0; i < 100000; i++) meter.traceByValue('noise', i);
      meter.finishSyncTrace(1);`;
    const { Worker } = require('node:worker_threads');
    new Worker(noise, { eval: true }).on('exit', () => meter.finishSyncTrace(1));
  };
  const env = { HITRACE_MODE: 'ring', HITRACE_SIZE_KB: '256' };
  const { dir, events } = await recordedScript(program, { env });
  const ends = events.filter(({ type }) => type === 'end');
  const paired = ends.map(({ name, duration }) => [name, duration > 0]);
  assert.deepEqual(paired, [['wrapped', true], ['quiet', true]]);
  assert.ok(events.every(({ type, name }) => type !== 'counter' || name === 'noise'));
  const lost = (100_004 - events.length).toLocaleString('en-US');
  assert.match((await hitrace(['export', dir])).stderr, new RegExp(`oldest ${lost} events`));
});

test('a step of the wall clock changes no order and no duration', async () => {
  const dir = recording([
    [begin(0, 'outer'), begin(1, 'brief'), end(1.05)],
    { wallStepMs: -HOUR_MS, events: [end(4)] },
  ]);
  writeRecording(dir, [[counter(2, 'other', 1)]], { pid: 7, startedAt: 2, wallStepMs: -HOUR_MS });
  const events = eventsIn(dir);
  assert.deepEqual(
    events.map(({ name, time }) => `${name} ${time - events[0].time}`),
    ['outer 0', 'brief 1000000', 'brief 1050000', 'other 2000000', 'outer 4000000'],
  );
  assert.deepEqual(await outcomes(dir), { outer: 4, brief: 0.05 });
});

test('different boots merge by wall time', () => {
  const dir = recording([[counter(1, 'a', 1), counter(9, 'a', 3)]]);
  writeRecording(dir, [[counter(55, 'b', 2)]], { boot: 'second', wallStepMs: -50 });
  assert.deepEqual(eventsIn(dir).map(({ value }) => value), [1, 2, 3]);
});

test('an async slice pairs across two files of one process', async () => {
  const first = { processKey: 9, state: 'stopped', endedAt: 2 };
  const dir = recording([[asyncBegin(0, 'a', 1), asyncBegin(1, 'b', 1)]], first);
  writeRecording(dir, [[asyncEnd(6, 'a', 1)]], { processKey: 9, startedAt: 5 });
  assert.deepEqual(await outcomes(dir), { a: 6, b: 'lost' });
});

test('parents: owners outlast their end, plain slices do not, overlaps are siblings', () => {
  const id = (span, parent) => ({ chain, span, parent });
  const dir = recording([
    [
      asyncBegin(0, 'root', 1, { chain, own: true, ownsSpan: true }),
      asyncBegin(1, 'a', 1, id(1, 0)),
      asyncBegin(2, 'b', 1, id(1, 0)),
      asyncEnd(3, 'b', 1),
      id(2, 1),
      begin(4, 'in a', id(3, 2)),
      begin(5, 'nested', id(3, 2)),
      id(4, 3),
      end(6),
      end(7),
      asyncEnd(8, 'a', 1),
      asyncEnd(9, '', 1, { own: true }),
      asyncBegin(10, 'after a', 1, id(5, 2)),
      begin(11, 'no chain'),
    ],
    { writer: 1, events: [begin(12, 'handed over', id(4, 3))] },
  ]);
  const remote = { chain: 5n, span: 8, parent: 9 };
  writeRecording(dir, [[link(20, LINK_PARENT, 0x77, remote), begin(21, 'server', remote)]]);
  assert.deepEqual(parentsOf(eventsIn(dir)), {
    root: undefined,
    a: 'root',
    b: 'root',
    'in a': 'a',
    nested: 'in a',
    'after a': 'root',
    'no chain': undefined,
    'handed over': 'nested',
    server: '0000000000000077',
  });
  assert.deepEqual(eventsIn(dir), eventsIn(dir));
});

test('parents: two processes that share span 0 keep their own owners', () => {
  const owner = { chain, own: true, ownsSpan: true, idFlags: 2 };
  const dir = recording([[asyncBegin(0, 'client', 1, owner), begin(9, 'back', { chain })]]);
  const client = BigInt(`0x${eventsIn(dir)[0].sliceId}`);
  const server = [link(1, LINK_PARENT, client, { chain }), asyncBegin(2, 'server', 1, owner)];
  writeRecording(dir, [[...server, begin(3, 'work', { chain })]], { pid: 7 });
  assert.deepEqual(parentsOf(eventsIn(dir)), {
    client: undefined,
    server: 'client',
    work: 'server',
    back: 'client',
  });
});

test('an open slice stays a parent however many spans go by', async () => {
  const dir = scratchPath();
  const program = `const { hiTraceChain: chain, hiTraceMeter: meter } = require('hitrace');
    chain.run('long', () => {
      for (let i = 0; i < 200000; i++) chain.runWith(undefined, () => chain.run('other', () => {}));
      meter.trace('last', () => {});
      console.log(chain.getId().chainId.toString(16));
    });`;
  const { stdout } = await succeeds(node([script(program)], { env: { HITRACE_DIR: dir } }));
  const [long, last] = await jsonSlices(dir, '--chain', stdout.trim());
  assert.deepEqual([last.name, last.parentSliceId], ['last', long.sliceId]);
});

test('past the limit of open slices, the oldest are given up with a message', async () => {
  const dir = scratchPath();
  const program = `const { hiTraceMeter: meter } = require('hitrace');
    for (let i = 0; i < 250002; i++) meter.startTrace('a', i);
    for (const i of [0, 1, 2]) meter.finishTrace('a', i);`;
  await succeeds(node([script(program)], { env: { HITRACE_DIR: dir } }));
  const file = scratchPath('.txt');
  const { stderr } = await succeeds(hitrace(['export', dir, '-o', file]));
  assert.match(stderr, /too many slices open at once \(the limit is 250000\)/);
  const taskOf = (marker) => marker.split('|')[3];
  assert.deepEqual(fs.readFileSync(file, 'latin1').match(/: F\|.*/g).map(taskOf), ['2']);
});
