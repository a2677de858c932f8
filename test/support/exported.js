'use strict';

// Reads what `hitrace export` writes.

const assert = require('node:assert/strict');
const { hitrace, succeeds } = require('./programs');

const LINE = /^ *(.+)-(\d+) +\( *(\d+)\) \[000\] \.{4} +(\d+)\.(\d{6}): tracing_mark_write: (.*)$/;

function parseText(text) {
  const lines = text.split('\n').filter((line) => line !== '' && !line.startsWith('#'));
  return lines.map((line) => {
    const [, thread, tid, pid, seconds, us, marker] = LINE.exec(line) ?? assert.fail(line);
    return { thread, tid: Number(tid), pid: Number(pid), us: Number(seconds + us), marker };
  });
}

async function exported(format, dir, ...args) {
  return (await succeeds(hitrace(['export', dir, '--format', format, ...args]))).stdout;
}

const textLines = async (dir, ...args) => parseText(await exported('text', dir, ...args));
const jsonEvents = async (dir, ...args) =>
  JSON.parse(await exported('json', dir, ...args)).traceEvents;

/** The slices of a JSON export in order of their begins, as { name, pid, ms, ...args }. */
async function jsonSlices(dir, ...args) {
  const events = (await jsonEvents(dir, ...args)).filter(({ cat }) => cat !== 'hitrace.flow');
  const ends = new Map(events.filter(({ ph }) => ph === 'e').map((e) => [e.id2.local, e.ts]));
  return events
    .filter(({ ph }) => ph === 'X' || ph === 'b')
    .sort((a, b) => a.ts - b.ts)
    .map(({ name, pid, ts, dur, id2, args: details }) => {
      return { name, pid, ms: (dur ?? ends.get(id2.local) - ts) / 1000, ...details };
    });
}

module.exports = { exported, jsonEvents, jsonSlices, parseText, textLines };
