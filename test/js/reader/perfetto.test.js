'use strict';

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { test } = require('node:test');
const protobuf = require('protobufjs');
const { AWKWARD_NAMES, awkwardRecording } = require('../../support/awkward');
const made = require('../../support/handmade');
const { recordParentAndChild } = require('../../support/parent-and-child');
const { fixture, hitrace, scratchPath, succeeds } = require('../../support/programs');
const { needs, tool } = require('../../support/tools');

const { asyncBegin, asyncEnd, begin, counter, end, link, log, writeRecording } = made;
const Trace = protobuf.loadSync(fixture('perfetto/trace.proto')).lookupType('Trace');
const chain = 0xa92ab104a53adf0n;
const [SUBMIT, RUN] = [1, 2];

async function exportedBytes(dir, ...args) {
  const file = scratchPath('.pftrace');
  await succeeds(hitrace(['export', dir, '-o', file, ...args]));
  return fs.readFileSync(file);
}

function notesOf(notes = []) {
  const valueOf = ({ text, integer, flag, entries }) => text ?? integer ?? flag ?? notesOf(entries);
  return Object.fromEntries(notes.map((note) => [note.name, valueOf(note)]));
}

/** Reads as Perfetto does: in time order, with an end closing the latest begin on its track. */
async function imported(dir, ...args) {
  const decoded = Trace.decode(await exportedBytes(dir, ...args));
  const { packets } = Trace.toObject(decoded, { longs: String, enums: String });
  const tracks = new Map();
  const events = [];
  for (const { sequence, track, event, time } of packets) {
    assert.ok(sequence > 0);
    if (track) tracks.set(track.id, { ...tracks.get(track.parent), ...track, open: [] });
    if (!event) continue;
    const { process, thread, ...on } = tracks.get(event.track) ?? assert.fail('no such track');
    const { pid, tid } = thread ?? process;
    events.push({ ...event, notes: notesOf(event.notes), time: Number(time), pid, tid, on });
  }
  events.sort((a, b) => a.time - b.time);
  for (const event of events) {
    if (event.type === 'begin') event.on.open.push(event);
    if (event.type !== 'end') continue;
    const slice = event.on.open.pop() ?? assert.fail('an end with no begin');
    Object.assign(slice, { ms: (event.time - slice.time) / 1e6, notes: event.notes });
  }
  const only = (wanted) => events.filter(({ type }) => type === wanted);
  return { slices: only('begin'), instants: only('instant'), counters: only('counter') };
}

test('overlapping slices keep their durations, in two processes with one pid', async () => {
  const dir = scratchPath();
  const overlapping = [asyncBegin(0, 'a', 1), asyncBegin(3, 'a', 2), asyncEnd(5, 'a', 1)];
  const after = [asyncBegin(5, 'a', 3), asyncEnd(7, 'a', 2), asyncEnd(8, 'a', 3)];
  writeRecording(dir, [[...overlapping, ...after]]);
  writeRecording(dir, [[asyncBegin(1, 'a', 1), asyncEnd(10, 'a', 1)]]);
  const { slices } = await imported(dir);
  const found = slices.map(({ pid, ms }) => `${pid} ${ms}`);
  assert.deepEqual(found, ['100 5', '10000100 9', '100 4', '100 3']);
  assert.equal(slices[3].track, slices[0].track, 'a free lane is used again');
});

test('it has nesting, renames, failures, flows, counters, logs and open slices', async () => {
  const dir = scratchPath();
  const failure = { chain, own: true, failed: true, error: 'refused', rename: 'GET /x' };
  const main = [
    asyncBegin(0, 'GET', 1, { chain, own: true }),
    ...[begin(1, 'outer'), begin(1, 'inner'), end(2), end(4)],
    link(4, SUBMIT, 7, { chain }),
    counter(5, 'queue', -3),
    log(6, 'tag', 'hello', { chain }),
    asyncEnd(9, 'GET', 1, failure),
  ];
  const pool = [begin(5, 'work', { chain }), link(5, RUN, 7, { chain })];
  writeRecording(dir, [main, { writer: 1, events: pool }]);

  const { slices, instants, counters } = await imported(dir);
  const found = slices.map(({ name, ms, tid }) => `${name} ${ms} ${tid}`);
  assert.deepEqual(found, ['GET /x 9 undefined', 'outer 3 100', 'inner 1 100', 'work 95 101']);
  const { chainId, error, failed } = slices[0].notes;
  assert.deepEqual([chainId, error, failed], [chain.toString(16), 'refused', true]);
  assert.equal(slices[0].chain, `${chain}`);
  assert.equal(slices[3].notes.outcome, 'unfinished');
  assert.deepEqual(
    instants.map(({ name, tid, leaves, arrives, notes }) => [
      name,
      tid,
      leaves ?? arrives ?? notes.tag,
    ]),
    [
      ['hand over', 100, '1'],
      ['take over', 101, '1'],
      ['hello', 100, 'tag'],
    ],
  );
  assert.deepEqual(
    counters.map(({ on, integer }) => [on.name, on.counter, integer]),
    [['queue', {}, '-3']],
  );

  const names = async (...args) => (await imported(dir, ...args)).slices.map(({ name }) => name);
  assert.deepEqual(await names('--chain', 'a92'), ['GET /x', 'work']);
  assert.deepEqual(await names('--from', '3ms', '--to', '4ms'), ['GET /x', 'outer']);
});

test('a flow reaches a child process, and attributes survive', async () => {
  const { slices, instants } = await imported((await recordParentAndChild()).dir);
  const pidOf = (wanted) => slices.find(({ name }) => name === wanted).pid;
  const flow = instants.filter(({ category }) => category === 'hitrace.flow');
  assert.deepEqual(
    flow.map(({ pid }) => pid),
    [pidOf('parent'), pidOf('child')],
  );
  const { attributes } = slices.find(({ name }) => name.startsWith('spawn')).notes;
  assert.ok(Object.keys(attributes).length > 0);
});

test('awkward names and values stay text, one event for each call', async () => {
  const { slices, instants, counters } = await imported(awkwardRecording(chain));
  const names = (events) => events.map(({ name }) => name);
  assert.deepEqual(names(slices), [...AWKWARD_NAMES, 'open\x1b[2J']);
  assert.deepEqual(names(instants), AWKWARD_NAMES);
  assert.deepEqual(
    counters.map(({ integer, real }) => integer ?? real),
    ['9223372036854775807', NaN],
  );
});

test('protoc, which refuses invalid UTF-8, decodes every field', needs('protoc'), async () => {
  const args = ['--decode=Trace', `--proto_path=${fixture('perfetto')}`, 'trace.proto'];
  const input = await exportedBytes(awkwardRecording(chain));
  const text = execFileSync(tool('protoc'), args, { input, encoding: 'utf8' });
  assert.equal(text.match(/type: begin/g).length, AWKWARD_NAMES.length + 1);
  assert.doesNotMatch(text, /^ *\d+[: ]/m);
});
