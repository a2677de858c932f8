'use strict';

// A route's durations over time, and their distribution, on one logarithmic scale.
// The command counted every chain into cells: columns of time, by levels of duration.

const { findClockTicks } = require('../base/ticks');
const { formatDuration, localTime } = require('../base/wording');

/**
 * @typedef {import('../data/recording').Recording} Recording
 * @typedef {import('../data/summary').Route} Route
 * @typedef {import('../base/pen').Pen} Pen
 * @typedef {{ left: number, top: number, width: number, height: number }} Area
 * @typedef {[column: number, endColumn: number, level: number, endLevel: number]} Box
 */

const LEAST_OCTAVES = 3;

/**
 * @param {Recording['summary']} summary
 * @param {number} most
 * @returns {[place: number, label: string][]} Clock times along a plot, which runs from 0 to 1.
 */
function timeTicks({ startedMs, cellsFrom, cellColumns, cellNs }, most) {
  const span = cellColumns * cellNs;
  const ticks = findClockTicks(startedMs, cellsFrom, cellsFrom + span, most);
  return ticks.map(({ time, label }) => [(time - cellsFrom) / span, label]);
}

class Latency {
  /**
   * @param {Recording} recording
   * @param {Route} route
   */
  constructor({ cells, summary }, route) {
    const [first, last] = [
      cells.route.indexOf(route.number),
      cells.route.lastIndexOf(route.number),
    ];
    this.cells = Array.from({ length: first < 0 ? 0 : last + 1 - first }, (_, i) => ({
      column: cells.column[first + i],
      level: cells.level[first + i],
      count: cells.count[first + i],
      failed: cells.failed[first + i],
    }));
    this.summary = summary;
    this.route = route;
    this.columns = summary.cellColumns;
    /** @type {number[]} By level. */
    this.totals = [];
    for (const { level, count } of this.cells)
      this.totals[level] = (this.totals[level] ?? 0) + count;
    this.mostInLevel = Math.max(...Object.values(this.totals));
    const lowest = this.totals.findIndex(Boolean);
    const spare = LEAST_OCTAVES * summary.cellsPerOctave - (this.totals.length - lowest);
    const margin = Math.max(1, Math.ceil(spare / 2));
    this.low = lowest - margin;
    this.high = this.totals.length + margin;
  }

  /** @param {number} level */
  nsOf = (level) => 2 ** (level / this.summary.cellsPerOctave);

  /** @param {number} column */
  timeOf = (column) => this.summary.cellsFrom + column * this.summary.cellNs;

  /** @param {number} ns */
  levelOf = (ns) => Math.log2(Math.max(1, ns)) * this.summary.cellsPerOctave;

  /**
   * @param {Area} area
   * @param {number} level
   */
  yOf = ({ top, height }, level) => top + (height * (this.high - level)) / (this.high - this.low);

  /**
   * @param {Area} area
   * @param {number} column
   */
  xOf = ({ left, width }, column) => left + (width * column) / this.columns;

  /**
   * @param {Pen} pen
   * @param {Area} area
   */
  paintCells(pen, area) {
    const most = this.cells.reduce((top, { count }) => Math.max(top, count), 1);
    const width = Math.max(3, area.width / this.columns);
    const height = Math.max(3, area.height / (this.high - this.low));
    for (const isFailed of [false, true]) {
      for (const { column, level, count, failed } of this.cells) {
        if (failed > 0 !== isFailed) continue;
        const weight = isFailed ? failed / count : Math.log(1 + count) / Math.log(1 + most);
        pen.context.globalAlpha = isFailed ? 0.7 + 0.3 * weight : 0.45 + 0.55 * weight;
        const color = isFailed ? pen.colors.failed : pen.colors.accent;
        pen.box(color, this.xOf(area, column), this.yOf(area, level + 1), width, height);
      }
    }
    pen.context.globalAlpha = 1;
  }

  /**
   * @param {number} level
   * @returns {number} From 0 to 1, by its root, so that a thin tail shows.
   */
  weightOf(level) {
    return Math.sqrt((this.totals[level] ?? 0) / this.mostInLevel);
  }

  /**
   * @param {Box} box
   * @param {import('../data/chains').Chains} chains
   * @returns {(chain: number) => boolean}
   */
  isInside([column, endColumn, level, endLevel], { start, ns }) {
    const [from, to] = [column || -Infinity, endColumn < this.columns ? endColumn : Infinity].map(
      this.timeOf,
    );
    const [least, most] = [level > 0 ? this.nsOf(level) : 0, this.nsOf(endLevel)];
    return (i) => start[i] >= from && start[i] < to && ns[i] >= least && ns[i] < most;
  }

  /** @param {Box} box */
  describe([column, endColumn, level, endLevel]) {
    const { startedMs, cellNs } = this.summary;
    const [from, to] = [column, endColumn].map((at) =>
      localTime(startedMs + this.timeOf(at) / 1e6).clock.slice(0, cellNs < 1e9 ? 12 : 8),
    );
    const [least, most] = [level, endLevel].map((at) => formatDuration(this.nsOf(at)));
    return `began from ${from} to ${to}, and took ${least} to ${most}`;
  }
}

module.exports = { Latency, timeTicks };
