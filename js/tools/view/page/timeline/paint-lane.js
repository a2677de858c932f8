'use strict';

// Draws slices and messages. The work for a lane grows with its pixels, not with its rows.

const { Type } = require('../data/rows');

/**
 * @typedef {import('./tracks').Band} Band
 * @typedef {import('./lanes').Lane} Lane
 *
 * @typedef {object} Scene
 * @property {import('../base/pen').Pen} pen
 * @property {import('../data/rows').Rows} rows
 * @property {import('./viewport').Viewport} viewport
 * @property {(row: number) => number} hueOf
 * @property {number} selected A row, or -1.
 * @property {boolean} isChain
 */

const MIN_LABEL_PX = 22;
const MIN_SHAPE_PX = 4;
const MIN_ROUNDED_PX = 10;
const MESSAGE_SPACING_PX = 5;
const DOT_COLORS = /** @type {const} */ ({
  event: 'accent',
  muted: 'muted',
  warning: 'unfinished',
  failed: 'failed',
});

/**
 * @param {Scene} scene
 * @param {number} row
 */
function colorOf({ pen, rows, hueOf }, row) {
  if (rows.isFailed(row) || rows.type[row] === Type.STALL) return pen.colors.failed;
  if (rows.isUnfinished(row)) return pen.colors.unfinished;
  return pen.palette[hueOf(row) % pen.palette.length];
}

/**
 * Numbers the names in order of arrival, so that the first few are sure to differ in colour.
 * Names that differ only in their digits share one.
 *
 * @param {import('../data/rows').Rows} rows
 * @returns {(row: number) => number}
 */
function assignHues({ name, texts }) {
  const hues = new Int32Array(texts.raw.length).fill(-1);
  /** @type {Map<string, number>} */
  const stems = new Map();
  return (row) => {
    if (hues[name[row]] >= 0) return hues[name[row]];
    const stem = texts.raw[name[row]].replace(/\d+/g, '');
    if (!stems.has(stem)) stems.set(stem, stems.size);
    return (hues[name[row]] = stems.get(stem) ?? 0);
  };
}

/**
 * Visits the rows on show, skipping those that an earlier one hides.
 *
 * @param {Scene} scene
 * @param {Lane} lane
 * @param {number} leastPx
 * @param {(row: number, x: number, width: number, next: number | undefined) => void} visit
 */
function eachVisible({ rows, viewport }, lane, leastPx, visit) {
  let covered = viewport.left - MIN_SHAPE_PX;
  for (let at = -1; covered < viewport.right;) {
    at = lane.placeAfter(viewport.timeAt(covered), at + 1);
    const row = lane.list[at];
    if (row === undefined || rows.start[row] > viewport.to) return;
    const x = Math.max(covered, Math.floor(viewport.xOf(rows.start[row])));
    const end = Math.min(Math.floor(viewport.xOf(rows.end[row])), viewport.right + MIN_SHAPE_PX);
    covered = Math.max(end, x + leastPx);
    visit(row, x, covered - x, lane.list[at + 1]);
  }
}

/**
 * @param {Scene} scene
 * @param {number} row
 */
function labelOf({ rows }, row) {
  if (rows.isFailed(row)) return `✕ ${rows.nameOf(row)}`;
  return rows.lacksEnd(row) ? `⋯ ${rows.nameOf(row)}` : rows.nameOf(row);
}

/**
 * @param {Scene} scene
 * @param {number} row
 * @param {{ x: number, y: number, room: number }} place
 * @param {string} color
 */
function writeLabel(scene, row, { x, y, room }, color) {
  const { pen, rows } = scene;
  const used = pen.write(color, labelOf(scene, row), x, y, room) + 7;
  const time = rows.measureOf(row);
  if (used === 7 || used + pen.measure(time) > room) return;
  pen.context.globalAlpha = 0.72;
  pen.write(color, time, x + used, y);
  pen.context.globalAlpha = 1;
}

/**
 * @param {Scene} scene
 * @param {Band} band
 * @param {Lane} lane
 * @param {number} y
 */
function paintSlices(scene, band, lane, y) {
  const { pen, rows, viewport } = scene;
  const isAlert = lane !== band.lane;
  const isCrowd = band.kind === 'crowd';
  const inset = isCrowd ? 6 : 1;
  const [top, height, middle] = [y + inset, band.height - 2 * inset, y + band.height / 2 + 0.5];
  const run = { color: '', x: 0, end: 0 };
  const flush = () => run.end > run.x && pen.box(run.color, run.x, top, run.end - run.x, height);

  eachVisible(scene, lane, scene.isChain ? 3 : 1 + Number(isAlert), (row, x, width, next) => {
    if (isCrowd || width < MIN_SHAPE_PX) {
      // Slivers that touch are drawn as one. No one colour is true of them all, so it is grey.
      const color = isCrowd && !isAlert ? pen.colors.crowd : colorOf(scene, row);
      if (x > run.end || run.color === '') {
        flush();
        Object.assign(run, { color, x });
      } else if (color !== run.color && !isAlert) {
        run.color = pen.colors.crowd;
      }
      run.end = x + width;
    } else if (!isAlert) {
      const radius = width > MIN_ROUNDED_PX ? 3 : 0;
      pen.box(colorOf(scene, row), x, top, width - 1, height, radius);
      if (rows.lacksEnd(row)) pen.box(pen.stripes, x, top, width - 1, height);
    }
    if (isAlert || isCrowd) return;

    const left = Math.max(x, viewport.left) + 5;
    const room = Math.min(x + width, viewport.right) - left - 4;
    const limit = next === undefined ? Infinity : viewport.xOf(rows.start[next]);
    const isNamed = scene.isChain || rows.lacksEnd(row);
    const beside = isNamed ? Math.min(limit, viewport.right) - x - width - 9 : 0;
    if (beside > Math.max(room, MIN_LABEL_PX) && pen.measure(labelOf(scene, row)) > room) {
      const color = rows.isFailed(row) ? pen.colors.failed : pen.colors.text;
      // Clears any arrow that passes behind the name.
      const named = Math.min(beside, pen.measure(labelOf(scene, row)));
      pen.box(pen.colors.page, x + width + 3, top + 2, named + 2, height - 4);
      writeLabel(scene, row, { x: x + width + 4, y: middle, room: beside }, color);
    } else if (room >= MIN_LABEL_PX) {
      const color = colorOf(scene, row) === pen.colors.failed ? pen.colors.page : pen.colors.ink;
      writeLabel(scene, row, { x: left, y: middle, room }, color);
    }
  });
  flush();
}

/**
 * @param {Scene} scene
 * @param {Band} band
 * @param {Lane} lane
 * @param {number} y
 */
function paintMessages(scene, band, lane, y) {
  const { pen, rows, viewport } = scene;
  const { context, colors } = pen;
  const middle = y + band.height / 2;
  eachVisible(scene, lane, MESSAGE_SPACING_PX, (row, x, _width, next) => {
    const tone = rows.toneOf(row);
    context.fillStyle = colors[DOT_COLORS[tone]];
    context.beginPath();
    if (tone === 'event') {
      context.moveTo(x - 4.5, middle);
      context.lineTo(x, middle - 4.5);
      context.lineTo(x + 4.5, middle);
      context.lineTo(x, middle + 4.5);
    } else {
      context.arc(x, middle, tone === 'muted' ? 2.5 : 3.5, 0, 2 * Math.PI);
    }
    context.fill();
    const limit = next === undefined ? Infinity : viewport.xOf(rows.start[next]);
    const room = Math.min(limit, viewport.right) - x - 16;
    if (lane === band.lane && room >= 2 * MIN_LABEL_PX) {
      pen.write(colors.muted, rows.nameOf(row), x + 8, middle + 0.5, room);
    }
  });
}

/**
 * @param {Scene} scene
 * @param {Band} band
 * @param {number} y
 */
function paintLane(scene, band, y) {
  const { pen, rows, viewport, selected } = scene;
  if (!band.lane || band.fold?.open) return;
  const paint = band.kind === 'messages' ? paintMessages : paintSlices;
  for (const lane of [band.lane, ...(band.alerts?.() ?? [])]) paint(scene, band, lane, y);

  if (band.lane.placeOf(selected) < 0) return;
  const margin = rows.isSlice(selected) ? 0 : 6;
  const left = Math.max(Math.floor(viewport.xOf(rows.start[selected])) - margin, 0);
  const right = Math.min(Math.floor(viewport.xOf(rows.end[selected])) + margin, viewport.right + 9);
  if (right < viewport.left) return;
  pen.context.strokeStyle = pen.colors.text;
  pen.context.lineWidth = 1.5;
  pen.context.beginPath();
  pen.context.roundRect(left - 0.5, y + 0.75, Math.max(right - left, 3), band.height - 1.5, 3);
  pen.context.stroke();
}

module.exports = { assignHues, paintLane };
