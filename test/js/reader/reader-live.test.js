'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { readRecording } = require('../../..');
const { Reader } = require('../../../js/reader/reader');
const { jsonSlices, parseText } = require('../../support/exported');
const { scratchPath, script, start } = require('../../support/programs');

/** Counts up in a ring: endlessly, or by each number on stdin. A value's name follows from it. */
function countUp() {
  const { hiTraceMeter: meter } = require('hitrace');
  let n = 0;
  const count = (more) => {
    for (const last = n + more; n < last; n++) meter.traceByValue(`name ${n % 7}`, n);
    require('node:fs').writeSync(1, `at ${n}.`);
  };
  meter.startSyncTrace(1, 'all');
  if (process.argv[2] === 'endlessly') for (count(50_000); ; ) count(5e6);
  process.stdin.on('data', (text) => count(Number(text)));
}

function startRing(t, dir, ...args) {
  const env = { HITRACE_DIR: dir, HITRACE_MODE: 'ring', HITRACE_SIZE_KB: '256' };
  const writer = start(process.execPath, [script(countUp), ...args], { env });
  t.after(() => writer.child.kill('SIGKILL'));
  writer.child.stdout.setMaxListeners(0);
  let total = 0;
  const count = (more) => {
    writer.child.stdin.write(String(more));
    return writer.printed(new RegExp(`at ${(total += more)}\\.`));
  };
  return { ...writer, count };
}

function drain(reader) {
  const text = Buffer.concat([...reader.export('text')]).toString();
  const counters = parseText(text).filter(({ marker }) => marker[0] === 'C');
  return counters.map(({ marker }) => Number(marker.split('|')[3]));
}

async function followTo(reader, last) {
  const values = [];
  while (values.at(-1) !== last) {
    await sleep(10);
    reader.refresh();
    values.push(...drain(reader));
  }
  return values;
}

test('a wrapping ring never yields a torn or mixed event', { timeout: 60_000 }, async (t) => {
  const dir = scratchPath();
  await startRing(t, dir, 'endlessly').printed(/at/);
  for (let checked = 0; checked < 100_000; ) {
    const recording = readRecording(dir);
    let previous = { value: -1, time: 0n };
    for (const event of recording) {
      const { name, value, time } = event;
      if (name === 'all') continue;
      assert.ok(name === `name ${value % 7}` && value > previous.value && time >= previous.time);
      previous = event;
      checked++;
    }
    assert.deepEqual([recording.problems, recording.processes[0].state], [[], 'live']);
  }
});

test('an open slice is running while its process lives, then unfinished', async (t) => {
  const dir = scratchPath();
  const writer = startRing(t, dir);
  await writer.count(1);
  assert.equal((await jsonSlices(dir))[0].outcome, 'running');
  writer.child.kill('SIGKILL');
  await writer.exited;
  assert.equal((await jsonSlices(dir))[0].outcome, 'unfinished');
  assert.equal(readRecording(dir).processes[0].state, 'killed');
});

test('a follower gets or counts every event, across a restart', { timeout: 60_000 }, async (t) => {
  const dir = scratchPath();
  let reader = new Reader([dir], { follow: true });
  const writer = startRing(t, dir);
  const values = [];
  let written = 0;
  const write = (more) => ((written += more), writer.count(more));
  const catchUp = async () => values.push(...(await followTo(reader, written - 1)));
  for (let more = 10; !(reader.files()[0]?.overwritten > 0); more = Math.min(4 * more, 2500)) {
    await write(more);
    await catchUp();
  }
  assert.deepEqual(values, [...Array(written).keys()]);
  assert.equal(reader.files()[0].missed, 0);

  await write(50_000);
  await catchUp();
  assert.equal(reader.files()[0].missed, written - values.length);

  const position = reader.save();
  reader.close();
  await write(50_000);
  reader = new Reader([dir], { follow: true, position });
  await catchUp();
  assert.ok(values.length < written - 20_000);
  assert.equal(reader.files()[0].missed, written - values.length);
  assert.deepEqual(reader.problems(), []);
  reader.close();
  assert.throws(() => new Reader([dir], { position: 'x' }), { code: 'ERR_HITRACE_POSITION' });
});
