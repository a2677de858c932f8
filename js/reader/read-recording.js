'use strict';

const path = require('node:path');
const { fileURLToPath } = require('node:url');

const { Reader } = require('./reader');

/**
 * @typedef {import('../types/recording').RecordedEvent} RecordedEvent
 * @typedef {import('../types/recording').RecordedProcess} RecordedProcess
 */

/** @param {unknown} dir */
function toPath(dir) {
  if (dir instanceof URL) return fileURLToPath(dir);
  if (typeof dir === 'string' && dir !== '' && !dir.includes('\0')) return path.resolve(dir);
  const got = typeof dir === 'string' || Array.isArray(dir) ? JSON.stringify(dir) : typeof dir;
  throw Object.assign(new TypeError(`"dir" must be a path or an array of paths, got ${got}`), {
    code: 'ERR_HITRACE_INVALID_ARGUMENT',
  });
}

/**
 * @param {any} value
 * @returns {any}
 */
function reviveValue(value) {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(reviveValue);
  return value.bigint === undefined ? Number(value.number) : BigInt(value.bigint);
}

/** @param {any} holder An event, or one of a slice's events or links. */
function reviveTimeAndAttributes(holder) {
  const { time, attributes } = holder;
  if (time !== undefined) holder.time = BigInt(time);
  if (attributes === undefined) return;
  for (const key of Object.keys(attributes)) attributes[key] = reviveValue(attributes[key]);
}

/** @param {string} json */
function parseParams(json) {
  try {
    const params = JSON.parse(json);
    return params !== null && typeof params === 'object' ? params : {};
  } catch {
    return {};
  }
}

/**
 * Gives an event from native/reader/export/event_format.c the values that JSON cannot hold.
 *
 * @param {any} event
 * @param {RecordedProcess[]} processes
 * @returns {RecordedEvent}
 */
function revive(event, processes) {
  const { chainId, taskId, value, params } = event;
  reviveTimeAndAttributes(event);
  event.events?.forEach(reviveTimeAndAttributes);
  event.links?.forEach(reviveTimeAndAttributes);
  event.processKey = processes[event.processKey].key;
  event.chainId = BigInt(`0x${chainId}`);
  if (taskId !== undefined) event.taskId = reviveValue(taskId);
  if (value !== undefined) {
    event.value = typeof value === 'string' ? Number(value) : reviveValue(value);
  }
  if (params !== undefined) event.params = parseParams(params);
  return event;
}

/** @param {Reader} reader */
function describe(reader) {
  const losses = { dropped: 0, overwritten: 0 };
  /** @type {(RecordedProcess & { missed?: number })[]} */
  const processes = reader.files();
  for (const file of processes) {
    delete file.missed;
    losses.dropped += file.dropped;
    losses.overwritten += file.overwritten;
  }
  return { processes, losses, problems: reader.problems() };
}

/** @type {typeof import('../types/recording').readRecording} */
function readRecording(dir) {
  const paths = Array.isArray(dir) && dir.length > 0 ? dir.map(toPath) : [toPath(dir)];
  const firstLook = new Reader(paths);
  const recording = {
    ...describe(firstLook),
    *[Symbol.iterator]() {
      const reader = new Reader(paths);
      try {
        const { processes } = Object.assign(recording, describe(reader));
        for (const piece of reader.export('events')) {
          const batch = JSON.parse(`[${piece.toString('utf8', 0, piece.length - 1)}]`);
          for (const event of batch) yield revive(event, processes);
        }
      } finally {
        Object.assign(recording, describe(reader));
        reader.close();
      }
    },
  };
  firstLook.close();
  return recording;
}

module.exports = { readRecording };
