'use strict';

// A route's large plot of durations, with its axes, and the box that chooses chains on it.

const { element, having, onKey, showTooltip } = require('../base/dom');
const { Pen } = require('../base/pen');
const { counted, roundDuration } = require('../base/wording');
const { timeTicks } = require('./latency');

/**
 * @typedef {import('./latency').Latency} Latency
 * @typedef {import('./latency').Area} Area
 * @typedef {import('./latency').Box} Box
 */

const KEY_STEPS = 12;
const MARGIN = { left: 60, top: 6, bottom: 20, gap: 14, distribution: 120 };

/**
 * @param {Pen} pen
 * @param {Latency} latency
 * @param {Box} [box]
 * @returns {Area} That of the cells.
 */
function paintPlot(pen, latency, box) {
  const { colors } = pen;
  const { route, summary } = latency;
  pen.clear();
  const { left, top, bottom, gap, distribution } = MARGIN;
  const width = pen.width - left - gap - distribution;
  const area = { left, top, width, height: pen.height - top - bottom };
  const side = left + width + gap;

  const isWide = latency.high - latency.low > 7 * summary.cellsPerOctave;
  for (let power = 1; power < latency.nsOf(latency.high); power *= 10) {
    for (const ns of isWide ? [power] : [power, 2 * power, 5 * power]) {
      const y = Math.round(latency.yOf(area, latency.levelOf(ns)));
      if (y < top || y > top + area.height) continue;
      const label = roundDuration(ns);
      pen.box(colors.line, left, y, pen.width - left, 1);
      pen.write(colors.muted, label, left - 6 - pen.measure(label), y);
    }
  }
  for (const [place, label] of timeTicks(summary, width / 85)) {
    const x = Math.round(left + place * width);
    pen.box(colors.grid, x, top, 1, area.height + 4);
    if (x + pen.measure(label) < side - 6) pen.write(colors.muted, label, x, pen.height - 8);
  }
  pen.write(colors.muted, 'distribution', side, pen.height - 8);
  latency.paintCells(pen, area);
  const height = area.height / (latency.high - latency.low);
  latency.totals.forEach((_, level) => {
    const length = Math.max(2, latency.weightOf(level) * (distribution - 28));
    pen.box(colors.accent, side, latency.yOf(area, level + 1), length, Math.max(1.5, height - 0.5));
  });
  let above = -Infinity;
  for (const [label, ns] of Object.entries({ p99: route.p99Ns, p50: route.p50Ns })) {
    const y = Math.round(latency.yOf(area, latency.levelOf(ns)));
    for (let x = left; x < pen.width - 26; x += 6) pen.box(colors.text, x, y, 2, 1);
    pen.write(colors.text, label, pen.width - 22, (above = Math.max(y, above + 11)));
  }
  if (box) {
    const [x, y] = [latency.xOf(area, box[0]), latency.yOf(area, box[3])];
    pen.context.strokeStyle = colors.text;
    pen.context.strokeRect(x, y, latency.xOf(area, box[1]) - x, latency.yOf(area, box[2]) - y);
  }
  return area;
}

/**
 * @param {Latency} latency
 * @param {string} key
 * @param {Box} [box]
 * @returns {Box | undefined} Where that key moves the box, if it is an arrow.
 */
function moveBox({ columns, low, high }, key, box = [0, columns, low, high]) {
  const [across, up] = [columns, high - low].map((count) => Math.ceil(count / KEY_STEPS));
  const sideways = { ArrowLeft: -across, ArrowRight: across }[key];
  const upwards = { ArrowDown: -up, ArrowUp: up }[key];
  if (upwards) return [box[0], box[1], Math.max(low, Math.min(high - 1, box[2] + upwards)), high];
  if (!sideways) return undefined;
  const wanted = box[1] - box[0] === columns ? -sideways * columns : box[0] + sideways;
  const column = Math.max(0, Math.min(columns - across, wanted));
  return [column, column + across, box[2], box[3]];
}

/**
 * @param {Latency} latency
 * @param {Box | undefined} box
 * @param {(box: Box) => void} onChoose
 */
function latencyPlot(latency, box, onChoose) {
  const label = 'Durations over time. Arrow keys choose the requests to list';
  const canvas = having(element('canvas#latency'), {
    tabindex: 0,
    role: 'img',
    'aria-label': label,
  });
  const pen = new Pen(canvas);
  let area = { left: 0, top: 0, width: 1, height: 1 };
  new ResizeObserver(() => canvas.isConnected && (area = paintPlot(pen, latency, box))).observe(
    canvas,
  );

  /**
   * @param {MouseEvent} event
   * @returns {Box} The cell under it. Over the distribution, that is every column.
   */
  const cellAt = ({ offsetX, offsetY }) => {
    const { columns, low, high } = latency;
    const column = Math.max(0, Math.floor(((offsetX - area.left) / area.width) * columns));
    const exact = high - ((offsetY - area.top) / area.height) * (high - low);
    const level = Math.max(low, Math.min(high - 1, Math.floor(exact)));
    return column < columns
      ? [column, column + 1, level, level + 1]
      : [0, columns, level, level + 1];
  };
  /** @type {Box | undefined} */
  let anchor;
  /** @type {(a: Box, b: Box) => Box} */
  const around = (a, b) =>
    /** @type {Box} */ (a.map((at, i) => (i % 2 ? Math.max : Math.min)(at, b[i])));
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    anchor = cellAt(event);
  };
  canvas.onpointerup = (event) => anchor && onChoose(around(anchor, cellAt(event)));
  canvas.onpointerleave = (event) => showTooltip(event);
  canvas.onpointermove = (event) => {
    const at = anchor ? around(anchor, cellAt(event)) : cellAt(event);
    if (anchor) paintPlot(pen, latency, at);
    const count = latency.cells
      .filter(
        ({ column, level }) => column >= at[0] && column < at[1] && level >= at[2] && level < at[3],
      )
      .reduce((sum, cell) => sum + cell.count, 0);
    const words = [element('b', counted(count, 'request')), ` ${latency.describe(at)}`];
    showTooltip(event, count > 0 ? words : undefined);
  };
  onKey(canvas, (key) => {
    const moved = moveBox(latency, key, box);
    if (moved) onChoose(moved);
    return moved !== undefined;
  });
  return canvas;
}

module.exports = { latencyPlot };
