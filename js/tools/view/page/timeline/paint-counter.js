'use strict';

// Draws a counter as steps. Where samples share a pixel, it shows their least and greatest.

/**
 * @typedef {object} Plot
 * @property {Float64Array} values NaN for any that is not finite.
 * @property {Float64Array} lows The least of each block of values.
 * @property {Float64Array} highs
 */

const BLOCK = 64;
const SUFFIXES = ['', 'K', 'M', 'G', 'T'];

/**
 * @param {import('./lanes').Lane} lane
 * @returns {Plot}
 */
function makePlot({ rows, list }) {
  const values = new Float64Array(list.length);
  const blocks = Math.ceil(list.length / BLOCK);
  const lows = new Float64Array(blocks).fill(Infinity);
  const highs = new Float64Array(blocks).fill(-Infinity);
  for (let i = 0; i < list.length; i++) {
    const given = rows.valueOf(list[i]);
    const value = (values[i] = Number.isFinite(given) ? given : NaN);
    const block = Math.floor(i / BLOCK);
    if (value < lows[block]) lows[block] = value;
    if (value > highs[block]) highs[block] = value;
  }
  return { values, lows, highs };
}

/**
 * @param {Plot} plot
 * @param {number} from
 * @param {number} to Exclusive.
 */
function extremes({ values, lows, highs }, from, to) {
  let [low, high] = [Infinity, -Infinity];
  for (let i = from; i < to;) {
    const isBlock = i % BLOCK === 0 && i + BLOCK <= to;
    const least = isBlock ? lows[i / BLOCK] : values[i];
    const most = isBlock ? highs[i / BLOCK] : values[i];
    if (least < low) low = least;
    if (most > high) high = most;
    i += isBlock ? BLOCK : 1;
  }
  return { low, high };
}

/** @param {import('./tracks').Band} band */
function plotOf(band) {
  return (band.plot ??= makePlot(/** @type {import('./lanes').Lane} */ (band.lane)));
}

/**
 * @param {import('./tracks').Band} band
 * @param {{ from: number, to: number }} stretch
 * @returns The samples that hold during it, as places in the lane.
 */
function placesIn(band, { from, to }) {
  const lane = /** @type {import('./lanes').Lane} */ (band.lane);
  return { first: Math.max(0, lane.placeAfter(from) - 1), end: lane.placeAfter(to) };
}

/**
 * The scale follows what is on show, so that a spike elsewhere does not flatten it.
 *
 * @param {import('./tracks').Band} band
 * @param {{ from: number, to: number }} stretch
 */
function scaleOf(band, stretch) {
  const { first, end } = placesIn(band, stretch);
  const { low, high } = extremes(plotOf(band), first, end);
  return { low: Math.min(0, low), high: Math.max(0, high) };
}

/**
 * @param {import('./tracks').Band} band
 * @param {{ from: number, to: number }} stretch
 * @returns {number} The row of the sample furthest from 0, or -1.
 */
function peakIn(band, stretch) {
  const { first, end } = placesIn(band, stretch);
  const { low, high } = extremes(plotOf(band), first, end);
  const at = low <= high ? plotOf(band).values.indexOf(-low > high ? low : high, first) : end - 1;
  return band.lane?.list[at] ?? -1;
}

/**
 * @param {import('./tracks').Band} band
 * @param {{ from: number, to: number }} stretch
 */
function describeScale(band, stretch) {
  const { low, high } = scaleOf(band, stretch);
  /** @param {number} value */
  const short = (value) => {
    const thousands = Math.max(0, Math.floor(Math.log10(Math.abs(value) || 1) / 3));
    if (thousands >= SUFFIXES.length) return value.toPrecision(3);
    return Number((value / 1000 ** thousands).toPrecision(3)) + SUFFIXES[thousands];
  };
  return `${short(low)} to ${short(high)}`;
}

/**
 * @param {import('./paint-lane').Scene} scene
 * @param {import('./tracks').Band} band
 * @param {number} y
 */
function paintCounter({ pen, viewport, selected }, band, y) {
  const lane = /** @type {import('./lanes').Lane} */ (band.lane);
  const plot = plotOf(band);
  const scale = scaleOf(band, viewport);
  // Halves, so that the range of two huge values does not overflow.
  const range = scale.high / 2 - scale.low / 2 || 1;
  /** @param {number} value */
  const yOf = (value) =>
    Math.round(y + band.height - 6 - ((value / 2 - scale.low / 2) / range) * (band.height - 11));
  const zero = yOf(0);
  /**
   * @param {number} x
   * @param {number} width
   * @param {{ low: number, high: number }} values
   * @param {boolean} [isCrowded]
   */
  const step = (x, width, { low, high }, isCrowded = false) => {
    if (!(low <= high) || width <= 0) return;
    const [top, bottom] = [yOf(high), yOf(low)];
    pen.box(pen.colors.tint, x, zero, width, (top < zero ? top : bottom) - zero);
    if (isCrowded) pen.box(pen.palette[0], x, top, width, bottom - top + 1);
    pen.box(pen.colors.accent, x, top, width, isCrowded ? 1 : bottom - top + 1);
  };

  let at = lane.placeAfter(viewport.from);
  for (let x = viewport.left; x < viewport.right;) {
    const held = plot.values[at - 1];
    const change = at < lane.list.length ? Math.floor(viewport.xOf(lane.reach[at])) : Infinity;
    const until = Math.max(x, Math.min(change, viewport.right));
    step(x, until - x, { low: held, high: held });
    x = until + 1;
    const next = lane.placeAfter(viewport.timeAt(x), at);
    step(until, 1, extremes(plot, Math.max(0, at - 1), next), next - at > 2);
    at = next;
  }
  const chosen = lane.placeOf(selected);
  if (chosen < 0) return;
  const [x, middle] = [viewport.xOf(lane.reach[chosen]), yOf(plot.values[chosen] || 0)];
  pen.box(pen.colors.text, x - 3, middle - 3, 7, 7, 3.5);
}

module.exports = { describeScale, paintCounter, peakIn };
