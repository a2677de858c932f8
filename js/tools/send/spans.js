'use strict';

const { Reader } = require('../../reader/reader');
const { describeResource } = require('./resource');

/**
 * @typedef {object} Choice Which chains to send. With none of the first five, all.
 * @property {string} [name]
 * @property {string[]} [where]
 * @property {number} [slowerThanNs]
 * @property {boolean} [failed]
 * @property {number} [sample]
 * @property {number} [idleNs]
 * @property {number} [hungNs]
 *
 * @typedef {import('./checkpoint').Progress} Progress
 */

const DEFAULT_IDLE_NS = 5e9;
const DEFAULT_HUNG_NS = 30e9;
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
    const { name = '', where = [], slowerThanNs = -1, failed = false } = choice;
    const { idleNs = DEFAULT_IDLE_NS, hungNs = DEFAULT_HUNG_NS } = choice;
    const wantsOutliers = slowerThanNs >= 0 || failed;
    const { sample = wantsOutliers ? 0 : 1 } = choice;
    const { position, owed = NOTHING, kept = NOTHING } = progress ?? {};
    this.reader = new Reader(paths, { follow, position });
    this.addon = this.reader.addon;
    const query = { name, where, slowerThanNs, failed };
    this.handle = this.addon.newSender({ ...query, sample, follow, idleNs, hungNs, owed, kept });
    this.paths = paths;
    this.sample = sample;
    this.hasQuery = wantsOutliers || name !== '' || where.length > 0;
  }

  /**
   * Unless following, call this first: it reads the recording to find the query's chains.
   *
   * @param {(reader: Reader) => void} afterStep
   * @returns {string} Why there are none, or else an empty string.
   */
  survey(afterStep) {
    if (!this.hasQuery) return '';
    const reader = new Reader(this.paths, { skipParents: true });
    try {
      while (this.addon.surveyChains(this.handle, reader.handle) === 'more') afterStep(reader);
      return this.addon.whyNoChain(this.handle).toString();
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
    const request = [encoding, batchSpans, maxBytes, describeResource, this.#spare, this.sample];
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
