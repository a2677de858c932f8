'use strict';

const { loadAddon } = require('../support/native-dir');

/**
 * @typedef {import('../types/recording').RecordedProcess} RecordedProcess
 * @typedef {import('../types/recording').RecordingProblem} RecordingProblem
 *
 * @typedef {object} ReaderOptions See native/reader/stream/reader.h.
 * @property {boolean} [skipParents]
 * @property {boolean} [follow]
 * @property {string} [position] From `save()`.
 *
 * @typedef {object} Filter
 * @property {bigint} [chain]
 * @property {bigint} [from] Unix time in nanoseconds.
 * @property {bigint} [to]
 *
 * @typedef {object} Overview
 * @property {bigint} startTime Unix time in nanoseconds at which recording began.
 * @property {bigint} wallOffset Turns the C reader's times into Unix time.
 * @property {number} eventsRead
 * @property {number} eventsPassed By the filter.
 * @property {number} eventsTotal
 * @property {number} orphanEnds
 */

/** One pass over some recordings. Native parts take its `handle`. */
class Reader {
  /**
   * @param {string[]} paths Directories or files.
   * @param {ReaderOptions} [options]
   * @throws {Error} If no file can be read, unless following. Its `code` starts with
   *   ERR_HITRACE_ and its `problems` has every cause.
   */
  constructor(paths, { skipParents = false, follow = false, position = '' } = {}) {
    this.addon = loadAddon('hitrace_reader');
    this.handle = this.addon.open(paths, skipParents, follow, position);
    if (follow || this.files().length > 0) return;

    const problems = this.problems();
    this.close();
    throw Object.assign(new Error(problems.map(({ message }) => message).join('\n')), {
      code: problems[0]?.code,
      problems,
    });
  }

  /** @param {Filter} filter Set it before reading. */
  filter({ chain, from, to }) {
    const { wallOffset } = this.overview();
    const [first, last] = [from, to].map((time) => (time === undefined ? time : time - wallOffset));
    this.addon.filter(this.handle, chain, first, last);
  }

  /** @returns {Overview} */
  overview() {
    return this.addon.overview(this.handle);
  }

  /** @returns {number} The overview's `startTime`, in milliseconds. */
  startMs() {
    return Number(this.overview().startTime / 1000n) / 1000;
  }

  /** @returns {(RecordedProcess & { missed: number })[]} The sources of the C reader, in order. */
  files() {
    return this.addon.files(this.handle);
  }

  /** @returns {RecordingProblem[]} Those found so far. */
  problems() {
    return this.addon.problems(this.handle);
  }

  /**
   * When following, looks for more once everything has been read.
   *
   * @param {boolean} [last] Holds nothing back, and gives up on open slices.
   */
  refresh(last = false) {
    this.addon.refresh(this.handle, last);
  }

  /** @returns {string} The position after the latest event. */
  save() {
    return this.addon.save(this.handle);
  }

  /**
   * Reads the rest in a native format. A piece can be empty.
   *
   * @param {string} format
   * @returns {Generator<Buffer>}
   */
  *export(format) {
    const job = this.addon.startExport(this.handle, format);
    for (let piece; (piece = this.addon.continueExport(this.handle, job)); ) yield piece;
  }

  close() {
    this.addon.close(this.handle);
  }
}

module.exports = { Reader };
