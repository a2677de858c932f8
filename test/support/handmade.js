'use strict';

// Writes recording files by hand, for what no program can be made to do on cue: exact times,
// shared pids, other boots, clock steps and lost chunks. See docs/internals/file-format.md.

const fs = require('node:fs');
const path = require('node:path');

const HEADER_SIZE = 4096;
const CHUNK_SIZE = 8192;
const TYPES = {
  ...{ end: 16, begin: 17, asyncBegin: 18, asyncEnd: 19, counter: 20, log: 21, link: 23 },
  ...{ stall: 40, caughtUp: 41, sample: 42, busy: 43 },
};
const FLAGS = { failed: 0x04, own: 0x08, real: 0x20, ownsSpan: 0x80 };
const FIELDS = { category: 1, args: 2, text: 3, error: 4, rename: 5, cancelled: 9 };
const KEYED_FIELDS = { string: 6, integer: 7, stall: 24, frame: 25 };
const GC_DETAIL = 0x100;
const STATES = { killed: 0, stopped: 1, exited: 2 };

/** Times are given in milliseconds from this moment of the boot. */
const START_NS = 1_000_000_000_000n;
const WALL_OFFSET_NS = 1_900_000_000_000_000_000n;
const nanoseconds = (ms) => BigInt(Math.round(ms * 1e6));

/** Each number comes with its size in bytes. */
function pack(...numbers) {
  return Buffer.concat(
    numbers.map(([value, size]) => {
      const bytes = Buffer.alloc(8);
      bytes.writeBigUInt64LE(BigInt.asUintN(64, BigInt(value)));
      return bytes.subarray(0, size);
    }),
  );
}

function record(type, flags, ...parts) {
  const body = Buffer.concat(parts);
  const head = pack([type, 1], [flags, 1], [4 + body.length, 2]);
  return Buffer.concat([head, body, Buffer.alloc(-body.length & 3)]);
}

function contextRecord({ chain, span = 0, parent = 0, idFlags = 0, traceHigh = 0 }) {
  const second = (BigInt(parent) << 38n) | (BigInt(span) << 12n) | BigInt(idFlags);
  const words = chain ? pack([(chain << 4n) | 1n, 8], [second, 8]) : Buffer.alloc(16);
  return record(4, 0, words, pack([traceHigh, 8], [0, 4]));
}

function field(tag, key, value) {
  const [keyBytes, bytes] = [Buffer.from(key), Buffer.from(value)];
  return Buffer.concat([pack([tag, 1], [keyBytes.length, 1], [bytes.length, 2]), keyBytes, bytes]);
}

/** A frame is 'function file:line', and the innermost comes first. */
function frameField(frame) {
  const [, name, file, line] = /^(.*) (.*):(\d+)$/.exec(frame);
  const place = Buffer.concat([pack([line, 4], [1, 4]), Buffer.from(file)]);
  return field(KEYED_FIELDS.frame, name, place);
}

function stallField({ from, at, until = at, away = 0 }, { tid, startedAt }) {
  const times = [from - startedAt, until - from, away, 0].map((ms) => [nanoseconds(ms), 8]);
  return field(KEYED_FIELDS.stall, '', pack(...times, [tid, 8]));
}

function attributeField([key, value]) {
  return typeof value === 'string'
    ? field(KEYED_FIELDS.string, key, value)
    : field(KEYED_FIELDS.integer, key, pack([value, 8]));
}

function eventRecord(event, baseMs, nameOffset, writer) {
  const { type, at, value = 0, detail = 0 } = event;
  const flags = Object.keys(FLAGS).reduce((all, key) => all | (event[key] ? FLAGS[key] : 0), 3);
  const fixed = pack([nanoseconds(at - baseMs), 4], [nameOffset, 2], [detail, 2], [value, 8]);
  const fields = [
    ...(type === 'stall' ? [stallField(event, writer)] : []),
    ...Object.keys(FIELDS).flatMap((key) =>
      key in event ? field(FIELDS[key], '', event[key]) : [],
    ),
    ...Object.entries(event.attributes ?? {}).map(attributeField),
    ...(event.frames ?? []).map(frameField),
  ];
  return record(TYPES[type], flags, fixed.subarray(0, { end: 4, begin: 8 }[type]), ...fields);
}

/** An event with no `type` is only its id. */
function chunkBytes(chunk, sequence, ordinal, file) {
  const { events, writer = 0, tid = file.pid + writer, wallStepMs = 0, followsDrop = 0 } = chunk;
  const baseMs = events.find(({ type }) => type).at;
  const bytes = Buffer.alloc(CHUNK_SIZE);
  let size = 64;
  for (const event of events) {
    size += contextRecord(event).copy(bytes, size);
    if (!event.type) continue;
    const nameOffset = size;
    size += record(3, 0, Buffer.from(event.name ?? ''), Buffer.alloc(1)).copy(bytes, size);
    size += eventRecord(event, baseMs, nameOffset, { ...file, tid }).copy(bytes, size);
  }
  const count = events.filter(({ type }) => type).length;
  const wallOffset = WALL_OFFSET_NS + nanoseconds(file.wallStepMs + wallStepMs);
  pack([sequence, 8], [size, 4], [count, 4], [START_NS + nanoseconds(baseMs), 8]).copy(bytes);
  pack([wallOffset, 8], [writer, 4], [ordinal, 4], [tid, 4], [followsDrop, 4]).copy(bytes, 24);
  bytes.write(chunk.threadName ?? 'main', 48, 15);
  return bytes;
}

function headerBytes(file, chunkCount) {
  const bytes = Buffer.alloc(HEADER_SIZE);
  const words = (size, ...values) => pack(...values.map((value) => [value, size]));
  const time = (ms) => START_NS + nanoseconds(ms);
  Buffer.concat([
    Buffer.from('HITRACE\n'),
    words(4, 1, HEADER_SIZE, CHUNK_SIZE, chunkCount, file.overwritten ? 1 : 0, file.pid),
    words(8, file.processKey ?? file.key, file.key, time(file.startedAt)),
    words(8, WALL_OFFSET_NS + nanoseconds(file.wallStepMs)),
    words(4, STATES[file.state], 0),
    words(8, time(file.endedAt), file.dropped, file.overwritten, time(file.overwrittenAt)),
    words(4, chunkCount),
  ]).copy(bytes);
  bytes.write(file.boot, 128);
  bytes.write('host', 176);
  bytes.write('program', 256);
  return bytes;
}

let fileCount = 0;

/**
 * Writes one file into `dir` and returns its path. A chunk is an array of events, or
 * `{ events, writer, tid, ordinal, followsDrop, wallStepMs, threadName }`.
 */
function writeRecording(dir, chunks, options = {}) {
  const losses = { dropped: 0, overwritten: 0, overwrittenAt: 0 };
  const clock = { boot: 'first', wallStepMs: 0, startedAt: 0, endedAt: 100 };
  const file = { key: ++fileCount, pid: 100, state: 'exited', ...losses, ...clock, ...options };
  const ordinals = [];
  const bodies = chunks.map((given, index) => {
    const chunk = Array.isArray(given) ? { events: given } : given;
    const { writer = 0, ordinal = ordinals[writer] ?? 0 } = chunk;
    ordinals[writer] = ordinal + 1;
    return chunkBytes(chunk, index + 1, ordinal, file);
  });
  const name = path.join(dir, `program-${file.key}.hitrace`);
  fs.mkdirSync(dir, { recursive: true });
  fs.writeFileSync(name, Buffer.concat([headerBytes(file, chunks.length), ...bodies]));
  return name;
}

/** One thread's events, sorted by time and cut into chunks that have room for them. */
function inChunks(events, chunk = {}) {
  const chunks = [];
  for (const event of events.toSorted((a, b) => a.at - b.at)) {
    const last = chunks.at(-1)?.events;
    if (last?.length < 32 && event.at - last[0].at < 4000) last.push(event);
    else chunks.push({ ...chunk, events: [event] });
  }
  return chunks;
}

const lasting = (type) => (from, at, more) => ({
  type,
  at,
  value: nanoseconds(at - from),
  ...more,
});
const named = (type) => (at, name, more) => ({ type, at, name, ...more });
const valued = (type) => (at, name, value, more) => ({ type, at, name, value, ...more });

module.exports = {
  CHUNK_SIZE,
  HEADER_SIZE,
  inChunks,
  writeRecording,
  begin: named('begin'),
  end: (at, more) => ({ type: 'end', at, ...more }),
  asyncBegin: valued('asyncBegin'),
  asyncEnd: valued('asyncEnd'),
  counter: valued('counter'),
  log: (at, tag, text, more) => named('log')(at, tag, { detail: 4, text, ...more }),
  link: (at, detail, value, more) => ({ type: 'link', at, detail, value, ...more }),
  /** `more` can have `frames`, `away` in milliseconds, and `detail`: 1 is ongoing, 4 excused. */
  stall: (from, at, more) => ({ type: 'stall', from, at, ...more }),
  caughtUp: (at) => ({ type: 'caughtUp', at }),
  sample: lasting('sample'),
  busy: lasting('busy'),
  /** Two events. */
  gc: (from, to, name) => [
    named('begin')(from, name, { detail: GC_DETAIL }),
    { type: 'end', at: to },
  ],
};
