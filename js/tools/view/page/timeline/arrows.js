'use strict';

// Where a chain passes from one thread or process to another.

const { Flag, Type } = require('../data/rows');

/**
 * @typedef {import('./tracks').Band} Band
 * @typedef {{ band: Band, time: number, row: number }} End Its row is the slice that it is in.
 * @typedef {{ from: End, to: End }} Arrow
 */

/**
 * @param {import('../data/recording').Recording} recording
 * @param {Int32Array} list One chain's rows, in time order.
 * @param {Band[]} bands Those on show. What a fold hides gets no arrow.
 * @returns {Arrow[]}
 */
function findArrows(recording, list, bands) {
  const { rows } = recording;
  /** @type {Map<number | import('../data/recording').Thread, Band>} */
  const places = new Map();
  for (const band of bands) {
    if (band.thread) places.set(band.thread, band);
    if (band.kind !== 'counter') for (const row of band.lane?.list ?? []) places.set(row, band);
  }

  /**
   * A link sits in its parent slice, if that is on its thread.
   *
   * @param {number} row
   * @param {number} time
   */
  const endAt = (row, time) => {
    const parent = rows.parentOf(row);
    const isInside =
      rows.thread[parent] === rows.thread[row] && rows.end[parent] >= rows.start[row];
    const slice = rows.isSlice(row) ? row : isInside ? parent : -1;
    const band = places.get(slice >= 0 ? slice : recording.threadOf(row));
    return band && { band, time, row: slice };
  };

  /** @type {Arrow[]} */
  const arrows = [];
  /**
   * @param {number} source
   * @param {number} fromTime
   * @param {number} row
   */
  const connect = (source, fromTime, row) => {
    const [from, to] = [endAt(source, fromTime), endAt(row, rows.start[row])];
    if (from && to && rows.thread[source] !== rows.thread[row]) arrows.push({ from, to });
  };

  /** @param {number} row */
  const taskOf = (row) => `${recording.threadOf(row).process.title} ${rows.tag.at(row)}`;
  /** @type {Map<string, number>} */
  const submits = new Map();
  /** @type {Set<number>} Slices that opened for a task, and so have its arrow. */
  const served = new Set();
  for (const row of list) {
    if (rows.type[row] === Type.SUBMIT) submits.set(taskOf(row), row);
    const submit = rows.type[row] === Type.RUN ? submits.get(taskOf(row)) : undefined;
    if (submit === undefined) continue;
    connect(submit, rows.start[submit], row);
    if (rows.start[rows.parentOf(row)] >= rows.start[submit]) served.add(rows.parentOf(row));
  }

  for (const row of list) {
    const parent = rows.parentOf(row);
    if (!rows.isSlice(row) || parent < 0 || served.has(row)) continue;
    // A call leaves when its client slice starts. Otherwise we know only when it arrived.
    const sent = rows.has(row, Flag.REMOTE_PARENT) ? rows.start[parent] : rows.start[row];
    connect(parent, Math.min(sent, rows.end[parent]), row);
  }
  return arrows;
}

module.exports = { findArrows };
