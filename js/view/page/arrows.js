'use strict';

// Where a chain passes from one thread or process to another.

const { Type } = require('./rows');

/**
 * @typedef {import('./tracks').Band} Band
 * @typedef {{ from: Band, fromTime: number, to: Band, toTime: number }} Arrow
 */

/**
 * @param {import('./recording').Recording} recording
 * @param {number[]} list One chain's rows, in time order.
 * @param {Band[]} bands Those on show. What a fold hides gets no arrow.
 * @returns {Arrow[]}
 */
function findArrows(recording, list, bands) {
  const { rows } = recording;
  /** @type {Map<number | import('./recording').Thread, Band>} */
  const places = new Map();
  for (const band of bands) {
    if (band.thread) places.set(band.thread, band);
    if (band.kind !== 'counter') for (const row of band.lane?.list ?? []) places.set(row, band);
  }

  /** @param {number} row A link sits in its parent slice, if that is on its thread. */
  const placeOf = (row) => {
    const parent = rows.parentOf(row);
    if (rows.isSlice(row)) return places.get(row);
    const isInside =
      rows.thread[parent] === rows.thread[row] && rows.end[parent] >= rows.start[row];
    return places.get(isInside ? parent : recording.threadOf(row));
  };

  /** @type {Map<number, number>} The latest hand-over of each span. */
  const submits = new Map();
  /** @type {Map<number, Arrow>} Arrows to a span that runs, but has no slice so far. */
  const waiting = new Map();
  /** @type {Arrow[]} */
  const arrows = [];
  /**
   * @param {number} source
   * @param {number} fromTime
   * @param {number} row
   */
  const connect = (source, fromTime, row) => {
    const [from, to] = [placeOf(source), placeOf(row)];
    if (!from || !to || rows.thread[source] === rows.thread[row]) return undefined;
    arrows.push({ from, fromTime, to, toTime: rows.start[row] });
    return arrows.at(-1);
  };

  for (const row of list) {
    const span = rows.span[row];
    const submit = submits.get(span);
    const parent = rows.parentOf(row);
    if (rows.type[row] === Type.SUBMIT) {
      submits.set(span, row);
    } else if (rows.type[row] === Type.RUN && submit !== undefined) {
      const arrow = connect(submit, rows.start[submit], row);
      if (arrow) waiting.set(span, arrow);
    } else if (rows.isSlice(row)) {
      const [arrow, to] = [waiting.get(span), places.get(row)];
      waiting.delete(span);
      if (arrow && to && rows.thread[parent] !== rows.thread[row]) {
        Object.assign(arrow, { to, toTime: rows.start[row] });
      } else if (parent >= 0) {
        // A call leaves when its client slice starts. Otherwise we know only when it arrived.
        const sent = rows.hasRemoteParent(row) ? rows.start[parent] : rows.start[row];
        const known = submit !== undefined && rows.thread[submit] === rows.thread[parent];
        connect(parent, Math.min(known ? rows.start[submit] : sent, rows.end[parent]), row);
      }
    }
  }
  return arrows;
}

module.exports = { findArrows };
