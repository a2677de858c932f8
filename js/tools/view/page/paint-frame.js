'use strict';

// Draws one frame of the timeline: the ruler, the bands on show, their labels and the arrows.

const { instant } = require('./instant');
const { describeScale, paintCounter } = require('./paint-counter');
const { paintLane } = require('./paint-lane');
const { bandIndexAt } = require('./tracks');

/**
 * @typedef {import('./tracks').Band} Band
 * @typedef {import('./paint-lane').Scene} Scene
 */

const RULER_PX = 24;
const TICK_SPACING_PX = 110;
const MAX_ARROWS = 300;

/**
 * @param {import('./viewport').Viewport} viewport
 * @param {number} origin The time that is shown as 0.
 */
function findTicks(viewport, origin) {
  const least = Math.max(1, (viewport.span * TICK_SPACING_PX) / viewport.width);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const [from, to] = [viewport.from - origin, viewport.to - origin];
  const largest = Math.max(-from, to);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, i) => ({
    x: Math.floor(viewport.xOf(origin + (first + i) * step)),
    label: instant((first + i) * step, step, largest),
  }));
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
    pen.write(colors.muted, describeScale(band), 28, middle + 7, room);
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
function paintArrows({ pen, viewport }, arrows, shift) {
  const { context } = pen;
  context.strokeStyle = context.fillStyle = pen.colors.text;
  context.lineWidth = 1.1;
  context.globalAlpha = 0.7;
  let drawn = 0;
  for (const { from, fromTime, to, toTime } of arrows) {
    if (Math.max(fromTime, toTime) < viewport.from) continue;
    if (Math.min(fromTime, toTime) > viewport.to) continue;
    if (drawn++ === MAX_ARROWS) break;
    const sign = to.top > from.top ? 1 : -1;
    const [x1, x2] = [fromTime, toTime].map(
      (time) => Math.max(-1e4, Math.min(1e4, Math.floor(viewport.xOf(time)))) + 1.5,
    );
    const y1 = from.top + shift + from.height / 2 + sign * (from.height / 2);
    const tip = to.top + shift + to.height / 2 - sign * (to.height / 2 - 1);
    const y2 = tip - sign * 5;
    const bend = (y1 + y2) / 2;
    context.stroke(new Path2D(`M${x1} ${y1}C${x1} ${bend} ${x2} ${bend} ${x2} ${y2}`));
    context.fill(new Path2D(`M${x2} ${tip}L${x2 - 3} ${y2}h6zM${x1 - 2} ${y1}a2 2 0 1 0 0-.01z`));
  }
  context.globalAlpha = 1;
}

/**
 * @param {Scene} scene
 * @param {{ bands: Band[], arrows: import('./arrows').Arrow[], origin: number }} layout
 * @param {number} scrollTop
 */
function paintFrame(scene, { bands, arrows, origin }, scrollTop) {
  const { pen, viewport } = scene;
  const { colors } = pen;
  const shift = RULER_PX - scrollTop;
  const shown = bands.slice(
    bandIndexAt(bands, scrollTop),
    bandIndexAt(bands, pen.height - shift) + 1,
  );
  const ticks = findTicks(viewport, origin);

  for (const { x } of ticks) pen.box(colors.grid, x, 0, 1, pen.height);
  pen.box(colors.line, viewport.left - 1, 0, 1, pen.height);
  for (const band of shown) paintLabel(scene, band, band.top + shift);
  pen.clipped(viewport.left, RULER_PX, () => {
    paintArrows(scene, arrows, shift);
    for (const band of shown) {
      (band.kind === 'counter' ? paintCounter : paintLane)(scene, band, band.top + shift);
    }
  });
  if (bands.length === 0) pen.write(colors.muted, 'No events to show', viewport.left + 14, 50);

  pen.box(colors.page, 0, 0, pen.width, RULER_PX);
  pen.box(colors.line, 0, RULER_PX - 1, pen.width, 1);
  pen.write(colors.muted, scene.isChain ? 'Time in chain' : 'Time', 14, RULER_PX / 2);
  for (const { x, label } of ticks) {
    pen.box(colors.line, x, 5, 1, RULER_PX - 5);
    if (x + 5 + pen.measure(label) < pen.width) pen.write(colors.muted, label, x + 5, RULER_PX / 2);
  }
}

module.exports = { RULER_PX, paintFrame };
