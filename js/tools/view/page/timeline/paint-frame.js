'use strict';

// Draws one frame of the timeline: the ruler, the bands on show, their labels and the arrows.

const { findClockTicks, findTicks } = require('../base/ticks');
const { describeScale, paintCounter } = require('./paint-counter');
const { paintLane } = require('./paint-lane');

/**
 * @typedef {import('./tracks').Band} Band
 * @typedef {import('./paint-lane').Scene} Scene
 */

const RULER_PX = 24;
const TICK_SPACING_PX = 110;
const MAX_ARROWS = 300;
/** Arrows that would lie on one another bow out by this much more each. */
const BOW_PX = 14;

/**
 * @param {Band[]} bands
 * @param {number} y
 * @returns {number} The index of the first that ends below `y`.
 */
function bandIndexAt(bands, y) {
  let [low, high] = [0, bands.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (bands[middle].top + bands[middle].height > y) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * @param {Scene} scene
 * @param {Band} band
 * @param {number} y
 */
function paintLabel({ pen, viewport }, band, y) {
  const { colors } = pen;
  const { kind, label = '', note = '' } = band;
  const middle = y + band.height / 2 + 0.5;
  const room = viewport.left - 36;
  if (kind === 'process') {
    pen.box(colors.line, 0, y - 1, pen.width, band.height + 1);
    pen.box(colors.panel, 0, y, pen.width, band.height - 1);
    pen.setFont('600 12px');
    const used = pen.write(colors.text, label, 28, middle, pen.width / 2);
    pen.setFont('11px');
    pen.write(colors.muted, note, 38 + used, middle, pen.width - used - 50);
  } else if (kind === 'counter') {
    pen.write(colors.text, label, 28, middle - 7, room);
    pen.write(colors.muted, describeScale(band, viewport), 28, middle + 7, room);
  } else if (kind === 'crowd') {
    pen.write(colors.accent, label, 28, middle, room);
  } else if (band.thread) {
    const used = pen.write(colors.text, label, 28, middle, room) + 6;
    if (used + pen.measure(note) <= room) pen.write(colors.muted, note, 28 + used, middle);
  } else if (note !== '') {
    pen.write(colors.muted, note, 28, middle, room);
  } else if (kind === 'rule') {
    pen.box(colors.grid, 28, y + 3, pen.width, 1);
  }
  if (!band.fold) return;
  pen.context.fillStyle = kind === 'crowd' ? colors.accent : colors.muted;
  const shape = band.fold.open ? 'm-4-3h8l-4 5z' : 'm-2-4.5v8l5-4z';
  pen.context.fill(new Path2D(`M17 ${middle}${shape}`));
}

/**
 * @param {Scene} scene
 * @param {import('./arrows').Arrow[]} arrows
 * @param {number} shift From a band's top to the canvas.
 */
function paintArrows({ pen, viewport, selected }, arrows, shift) {
  const { context, colors } = pen;
  const shown = arrows.filter(
    ({ from, to }) =>
      Math.max(from.time, to.time) >= viewport.from && Math.min(from.time, to.time) <= viewport.to,
  );
  /** @type {Map<number, number>} How many are in each stretch of pixels. */
  const crowds = new Map();
  for (const { from, to } of shown.slice(0, MAX_ARROWS)) {
    const sign = to.band.top > from.band.top ? 1 : -1;
    const [x1, x2] = [from, to].map(
      ({ time }) => Math.max(-1e4, Math.min(1e4, Math.floor(viewport.xOf(time)))) + 1.5,
    );
    const place = Math.round((x1 + x2) / (4 * BOW_PX));
    const earlier = crowds.get(place) ?? 0;
    crowds.set(place, earlier + 1);
    const bow = -BOW_PX * earlier;
    const y1 = from.band.top + shift + (from.band.height * (1 + sign)) / 2;
    const tip = to.band.top + shift + (to.band.height * (1 - sign)) / 2 + sign;
    const y2 = tip - sign * 5;
    const bend = (y1 + y2) / 2;
    const isChosen = selected >= 0 && (from.row === selected || to.row === selected);
    context.strokeStyle = context.fillStyle = isChosen ? colors.accent : colors.muted;
    context.lineWidth = isChosen ? 2 : 1;
    context.stroke(new Path2D(`M${x1} ${y1}C${x1 + bow} ${bend} ${x2 + bow} ${bend} ${x2} ${y2}`));
    context.fill(new Path2D(`M${x2} ${tip}L${x2 - 3} ${y2}h6zM${x1 - 2} ${y1}a2 2 0 1 0 0-.01z`));
  }
}

/**
 * Keeps the names of the process and thread at the top, while their bands scroll under them.
 *
 * @param {Scene} scene
 * @param {Band[]} bands
 * @param {number} scrollTop
 */
function pinLabels(scene, bands, scrollTop) {
  const { pen, viewport } = scene;
  const above = bands.slice(0, bandIndexAt(bands, scrollTop) + 1);
  const process = above.findLast(({ kind }) => kind === 'process');
  if (process === undefined || process.top >= scrollTop) return;
  const under = scrollTop + process.height;
  const owner = bands
    .slice(0, bandIndexAt(bands, under) + 1)
    .findLast(({ thread, kind }) => thread || kind === 'rule' || kind === 'process');
  if (owner?.thread && owner.top < under) {
    const y = RULER_PX + process.height;
    pen.box(pen.colors.page, 0, y, viewport.left - 1, owner.height);
    paintLabel(scene, owner, y);
  }
  paintLabel(scene, process, RULER_PX);
}

/**
 * @param {Scene} scene
 * @param {{ bands: Band[], arrows: import('./arrows').Arrow[], origin: number,
 *   startedMs: number, cursor?: Band }} layout A chain's ruler counts from `origin`. The cursor is
 *   the band that the arrow keys are in.
 * @param {number} scrollTop
 */
function paintFrame(scene, { bands, arrows, origin, startedMs, cursor }, scrollTop) {
  const { pen, viewport } = scene;
  const { colors } = pen;
  const shift = RULER_PX - scrollTop;
  const shown = bands.slice(
    bandIndexAt(bands, scrollTop),
    bandIndexAt(bands, pen.height - shift) + 1,
  );
  const most = viewport.width / TICK_SPACING_PX;
  const times = scene.isChain
    ? findTicks(viewport.from - origin, viewport.to - origin, most)
    : findClockTicks(startedMs, viewport.from, viewport.to, most);
  const ticks = times.map(({ time, label }) => ({
    x: Math.floor(viewport.xOf(origin + time)),
    label,
  }));

  for (const { x } of ticks) pen.box(colors.grid, x, 0, 1, pen.height);
  pen.box(colors.line, viewport.left - 1, 0, 1, pen.height);
  for (const band of shown) paintLabel(scene, band, band.top + shift);
  pen.clipped(viewport.left, RULER_PX, () => {
    paintArrows(scene, arrows, shift);
    for (const band of shown) {
      (band.kind === 'counter' ? paintCounter : paintLane)(scene, band, band.top + shift);
    }
  });
  pinLabels(scene, bands, scrollTop);
  if (cursor) pen.box(colors.accent, 2, cursor.top + shift, 4, cursor.height);
  if (bands.length === 0) pen.write(colors.muted, 'No events to show', viewport.left + 14, 50);

  pen.box(colors.page, 0, 0, pen.width, RULER_PX);
  pen.box(colors.line, 0, RULER_PX - 1, pen.width, 1);
  pen.write(colors.muted, scene.isChain ? 'Time in chain' : 'Time', 14, RULER_PX / 2);
  for (const { x, label } of ticks) {
    pen.box(colors.line, x, 5, 1, RULER_PX - 5);
    if (x + 5 + pen.measure(label) < pen.width) pen.write(colors.muted, label, x + 5, RULER_PX / 2);
  }
}

module.exports = { RULER_PX, bandIndexAt, paintFrame };
