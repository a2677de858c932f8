'use strict';

// Draws a counter as steps. Where samples share a pixel, it shows their least and greatest.

/**
 * @typedef {object} Plot
 * @property {Float64Array} values NaN for any that is not finite.
 * @property {Float64Array} lows The least of each block of values.
 * @property {Float64Array} highs
 * @property {number} low The range of the plot, which includes 0.
 * @property {number} high
 */

const BLOCK = 64;
const compact = new Intl.NumberFormat('en-US', {
  notation: 'compact',
  maximumSignificantDigits: 3,
});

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
    const value = (values[i] = Number.isFinite(rows.end[list[i]]) ? rows.end[list[i]] : NaN);
    const block = Math.floor(i / BLOCK);
    if (value < lows[block]) lows[block] = value;
    if (value > highs[block]) highs[block] = value;
  }
  const low = lows.reduce((least, value) => Math.min(least, value), 0);
  const high = highs.reduce((most, value) => Math.max(most, value), 0);
  return { values, lows, highs, low, high };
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

/** @param {import('./tracks').Band} band */
function describeScale(band) {
  const { low, high } = plotOf(band);
  /** @param {number} value */
  const short = (value) => (Math.abs(value) < 1e15 ? compact.format(value) : value.toPrecision(3));
  return `${short(low)} to ${short(high)}`;
}

/**
 * @param {import('./paint-lane').Scene} scene
 * @param {import('./tracks').Band} band
 * @param {number} y
 */
function paintCounter({ pen, viewport }, band, y) {
  const lane = /** @type {import('./lanes').Lane} */ (band.lane);
  const plot = plotOf(band);
  // Halves, so that the range of two huge values does not overflow.
  const range = plot.high / 2 - plot.low / 2 || 1;
  /** @param {number} value */
  const yOf = (value) =>
    Math.round(y + band.height - 6 - ((value / 2 - plot.low / 2) / range) * (band.height - 11));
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
}

module.exports = { describeScale, paintCounter };
