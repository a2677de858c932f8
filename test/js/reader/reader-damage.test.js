'use strict';

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { readRecording } = require('../../..');
const { startBackend } = require('../../support/backend');
const { parseText } = require('../../support/exported');
const handmade = require('../../support/handmade');
const { hitrace, scratchPath, succeeds } = require('../../support/programs');
const { send } = require('../../support/sending');

const { CHUNK_SIZE, HEADER_SIZE, begin, counter, end, writeRecording } = handmade;
const SECOND_CHUNK = HEADER_SIZE + CHUNK_SIZE;
const SECOND_EVENT = 64 + 60;

const patch = (offset, ...bytes) => (file) => {
  const content = fs.readFileSync(file);
  content.set(bytes, offset);
  fs.writeFileSync(file, content);
};
const cutAt = (size) => (file) => fs.truncateSync(file, size);
const toFifo = (file) => {
  fs.rmSync(file);
  execFileSync('mkfifo', [file]);
};

const CASES = [
  ['foreign', (file) => fs.writeFileSync(file, 'hello'), 'FOREIGN', /not a hitrace/, []],
  ['FIFO', toFifo, 'FOREIGN', /not a regular file/, []],
  ['newer', patch(8, 2), 'NEWER', /format 2.*newer/, []],
  ['empty', cutAt(0), 'CUT', /only 0 bytes/, []],
  ['senseless', patch(16, 1, 0, 0, 0), 'DAMAGED', /damaged header/, []],
  ['cut', cutAt(SECOND_CHUNK + SECOND_EVENT + 50), 'CUT', /cut short/, [1, 2, 3]],
  ['garbled', patch(SECOND_CHUNK + SECOND_EVENT + 2, 0, 0), 'DAMAGED', /chunk 1/, [1, 2, 3, 5]],
  ['oversized', patch(SECOND_CHUNK + 11, 0xff), 'DAMAGED', /chunk 1/, [1, 2, 5]],
  ['erased', patch(SECOND_CHUNK, ...Buffer.alloc(4096)), 'DAMAGED', /chunk 1.*erased/, [1, 2, 5]],
];

for (const [kind, spoil, code, cause, kept] of CASES) {
  test(`${kind} file: it is named with the cause, and the rest is read`, async () => {
    const dir = scratchPath();
    const chunks = [[1, 2], [3, 4], [5]].map((values) => values.map((n) => counter(n, 'n', n)));
    const file = writeRecording(dir, chunks);
    spoil(file);
    if (kept.length === 0) assert.throws(() => readRecording(dir), { code: `ERR_HITRACE_${code}` });
    writeRecording(dir, [[counter(9, 'n', 9)]]);

    const recording = readRecording(dir);
    assert.deepEqual([...recording].map(({ value }) => value), [...kept, 9]);
    const problems = recording.problems.map((problem) => [problem.file, problem.code]);
    assert.deepEqual(problems, [[file, `ERR_HITRACE_${code}`]]);

    const { status, stdout, stderr } = await hitrace(['export', dir]);
    assert.deepEqual([status, parseText(stdout).length], [1, kept.length + 1]);
    assert.ok(stderr.startsWith(`hitrace: ${file}: `), stderr);
    assert.match(stderr, cause);
  });
}

const BASE_TIME = 16;
const EVENT_OFFSET = 64 + 44;
const WRONG_TIMES = [
  ["the first chunk's time is far ahead", 0, BASE_TIME + 6, 0x10],
  ["a later chunk's time is far ahead", 1, BASE_TIME + 6, 0x10],
  ["the last chunk but one's time is far ahead", 2, BASE_TIME + 6, 0x10],
  ["an event's time is seconds ahead", 1, EVENT_OFFSET + 3, 0xf0],
  ["a later chunk's time is far behind", 2, BASE_TIME + 4, 0],
  ["the last chunk's time is far behind", 3, BASE_TIME + 4, 0],
];

for (const [damage, chunk, offset, byte] of WRONG_TIMES) {
  test(`${damage}: it is named, and the other chunks keep their times`, () => {
    const file = writeRecording(scratchPath(), [1, 2, 3, 4].map((n) => [counter(n, 'n', n)]));
    const others = (recording) =>
      [...recording].filter(({ value }) => value !== chunk + 1).map(({ time }) => time);
    const times = others(readRecording(file));
    patch(HEADER_SIZE + chunk * CHUNK_SIZE + offset, byte)(file);

    const recording = readRecording(file);
    assert.deepEqual(others(recording), times);
    assert.match(recording.problems[0].message, new RegExp(`chunk ${chunk} has a time out of`));
  });
}

test('a wall clock that is damaged to before 1970 is sent as 1970', async (t) => {
  const dir = scratchPath();
  writeRecording(dir, [[begin(1, 'slice'), end(3)]], { wallStepMs: -2e12 });
  const backend = await startBackend(t);
  await succeeds(send(dir, backend));
  assert.deepEqual(backend.spans.map((span) => [span.start, span.end]), [[0n, 2_000_000n]]);
});

const FIRST_CONTEXT = HEADER_SIZE + 64;
const ZERO_IDS = { chain: patch(FIRST_CONTEXT + 4, 0x01), trace: patch(FIRST_CONTEXT + 30, 0x02) };

for (const [kind, spoil] of Object.entries(ZERO_IDS)) {
  test(`a ${kind} id that is damaged to zero is no id`, () => {
    const file = writeRecording(scratchPath(), [[counter(1, 'n', 1, { chain: 1n, span: 5 })]]);
    spoil(file);
    const [{ chainId, spanId, traceId }] = readRecording(file);
    assert.deepEqual([chainId, spanId, traceId], [0n, 0, undefined]);
  });
}

test('a missing or empty directory is an error with a code', async () => {
  const dir = scratchPath();
  assert.throws(() => readRecording(dir), { code: 'ERR_HITRACE_MISSING' });
  const { status, stdout, stderr } = await hitrace(['export', dir]);
  assert.deepEqual([status, stdout], [1, '']);
  assert.equal(stderr, `hitrace: ${dir}: cannot be read: No such file or directory\n`);
  fs.mkdirSync(dir);
  assert.throws(() => readRecording(dir), { code: 'ERR_HITRACE_EMPTY' });
  for (const bad of [undefined, '', [], 5]) {
    assert.throws(() => readRecording(bad), { code: 'ERR_HITRACE_INVALID_ARGUMENT' });
  }
});

test('a file that is given twice is read once', () => {
  const file = writeRecording(scratchPath(), [[counter(1, 'n', 1)]]);
  fs.copyFileSync(file, path.join(file, '../copy.hitrace'));
  assert.equal([...readRecording([path.dirname(file), file])].length, 1);
});

test('more files than stay open at once are all read, in order', () => {
  const dir = scratchPath();
  const values = Array.from({ length: 300 }, (_, n) => n);
  for (const n of values.toReversed()) writeRecording(dir, [[counter(n, 'n', n)]], { pid: 1 });
  assert.deepEqual([...readRecording(dir)].map(({ value }) => value), values);
});
