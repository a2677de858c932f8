'use strict';

// What the sides of the benchmark share.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');

/** Thrown by a side whose peer is not installed. */
class Missing extends Error {}

/** A built checkout of the earlier release. */
function earlierCheckout() {
  if (process.env.TEST_BENCH_BASE) return process.env.TEST_BENCH_BASE;
  throw new Missing('set TEST_BENCH_BASE to a built checkout of the earlier release');
}

function median(figures) {
  const sorted = figures.toSorted((a, b) => a - b);
  return (sorted[sorted.length >> 1] + sorted[(sorted.length - 1) >> 1]) / 2;
}

/**
 * Calls `work(batch)` until it has done about `count` operations, after a quarter as many to warm
 * up. The event loop turns between batches, as it does in a server, so that a peer can export.
 *
 * @returns {Promise<{ ns: number, total: number }>} The mean for one, and how many ran in all.
 */
async function timeEach(count, work, batch = 2000) {
  const batches = Math.ceil(count / batch);
  const warmUps = Math.ceil(batches / 4);
  let start;
  for (let index = -warmUps; index < batches; index++) {
    if (index === 0) start = process.hrtime.bigint();
    await work(batch);
    await new Promise(setImmediate);
  }
  const ns = Number(process.hrtime.bigint() - start) / (batches * batch);
  return { ns, total: (warmUps + batches) * batch };
}

/** Asserts that the recording in `dir` has `expected` events of which `matches` holds. */
function assertRecorded(dir, expected, matches = () => true, hitrace = require('../..')) {
  let found = 0;
  for (const event of hitrace.readRecording(dir)) found += Number(matches(event));
  assert.equal(found, expected, 'events in the recording');
}

const sizeOfRecording = (dir) => fs.statSync(path.join(dir, fs.readdirSync(dir)[0])).size;

module.exports = { Missing, assertRecorded, earlierCheckout, median, sizeOfRecording, timeEach };
