'use strict';

const { Reader } = require('../../reader/reader');
const { describeResource } = require('./resource');

/**
 * @typedef {object} Choice Which chains to send. With none of the first three, all.
 * @property {number} [slowerThanNs]
 * @property {boolean} [failed]
 * @property {number} [sample]
 * @property {number} [idleNs]
 *
 * @typedef {import('./checkpoint').Progress} Progress
 */

const DEFAULT_IDLE_NS = 5e9;
const SPARE_BYTES = 1 << 20;
const NOTHING = Buffer.alloc(0);

/** The spans of a recording, a batch at a time. See native/reader/send/send.h. */
class Spans {
  /** A buffer for each batch would pile up until the next collection. */
  #spare = Buffer.allocUnsafeSlow(SPARE_BYTES);

  /**
   * @param {string[]} paths
   * @param {Choice} choice
   * @param {{ follow?: boolean, progress?: Progress }} [options]
   */
  constructor(paths, choice, { follow = false, progress } = {}) {
    const { slowerThanNs = -1, failed = false, idleNs = DEFAULT_IDLE_NS } = choice;
    const watches = slowerThanNs >= 0 || failed;
    const { sample = watches ? 0 : 1 } = choice;
    const { position, owed = NOTHING, kept = NOTHING } = progress ?? {};
    this.reader = new Reader(paths, { follow, position });
    this.addon = this.reader.addon;
    this.handle = this.addon.newSender(slowerThanNs, failed, sample, follow, idleNs, owed, kept);
    this.paths = paths;
    this.watches = watches;
  }

  /**
   * Unless following, call this first: it reads the recording to find the slow and failed chains.
   *
   * @param {(reader: Reader) => void} afterStep
   */
  survey(afterStep) {
    if (!this.watches) return;
    const reader = new Reader(this.paths, { skipParents: true });
    try {
      while (this.addon.surveyChains(this.handle, reader.handle) === 'more') afterStep(reader);
    } finally {
      reader.close();
    }
  }

  /**
   * Reads for a few milliseconds.
   *
   * @param {number} batchSpans
   * @returns {'more' | 'full' | 'drained'}
   */
  fill(batchSpans) {
    return this.addon.fillQueue(this.handle, this.reader.handle, batchSpans);
  }

  /**
   * @param {import('./destination').Destination} destination
   * @param {number} maxBytes
   * @returns {import('./delivery').Batch} Its body is good until the next call.
   */
  take({ encoding, batchSpans }, maxBytes) {
    const request = [encoding, batchSpans, maxBytes, describeResource, this.#spare];
    const batch = this.addon.takeBatch(this.handle, this.reader.handle, ...request);
    return { body: batch.buffer.subarray(0, batch.size), spans: batch.spans };
  }

  /** @returns {{ queued: number, judgedEarly: number, orphanEnds: number }} */
  counts() {
    return this.addon.senderCounts(this.handle);
  }

  /** @returns {Omit<Progress, 'missed'>} It counts every batch taken so far as sent. */
  save() {
    return { position: this.reader.save(), ...this.addon.saveSender(this.handle) };
  }

  close() {
    this.reader.close();
  }
}

module.exports = { Spans };
