'use strict';

// Handmade chains with exact times in milliseconds, and what the commands make of them.

const { asyncBegin, asyncEnd, inChunks, writeRecording } = require('./handmade');
const { hitrace, succeeds } = require('./programs');

const KINDS = { internal: 0, server: 1, client: 2, producer: 3, consumer: 4 };

let taskCount = 0;

/**
 * The events of a slice and those under it. A slice is `[name, from, to, more?, ...children]`.
 * `more` has its `kind`, its `attributes`, and what its end has. With no `to`, it never ends.
 */
function sliceEvents(chain, [name, from, to, ...rest], parent = 0) {
  const { kind = 'internal', attributes, ...ending } = Array.isArray(rest[0]) ? {} : { ...rest[0] };
  const span = ++taskCount;
  const id = { chain, span, parent, own: true };
  return [
    asyncBegin(from, name, span, { ...id, ownsSpan: true, detail: KINDS[kind], attributes }),
    ...rest.filter(Array.isArray).flatMap((child) => sliceEvents(chain, child, span)),
    ...(to === undefined ? [] : [asyncEnd(to, name, span, { ...id, ...ending })]),
  ];
}

/** Writes one process with one thread into `dir`. */
function writeProcess(dir, events, options) {
  const endedAt = events.reduce((latest, { at }) => Math.max(latest, at), 0);
  return writeRecording(dir, inChunks(events), { endedAt, ...options });
}

const idOf = (chain) => chain.toString(16).padStart(15, '0');

async function jsonOf(...args) {
  return JSON.parse((await succeeds(hitrace([...args, '--json']))).stdout);
}

module.exports = { idOf, jsonOf, sliceEvents, writeProcess };
