'use strict';

// The two plots in each row of the table of routes. All rows share their horizontal axes, which
// are in the table's heading.

const { bar, element, having } = require('../base/dom');
const { Pen } = require('../base/pen');
const { formatDuration, roundDuration } = require('../base/wording');
const { Latency, timeTicks } = require('./latency');

/** Each plot over time has a scale of its own, whose ends are written here. */
const SCALE_PX = 46;
const MOST_TICKS = 4;

/**
 * @param {string} selector
 * @param {string} title
 * @param {[place: number, label: string][]} ticks
 * @param {number} last The last place that has room for a label.
 */
function axis(selector, title, ticks, last) {
  const marks = ticks
    .filter(([place]) => place >= 0 && place < last)
    .map(([place, label]) => Object.assign(bar('i', place, 0), { textContent: label }));
  return element(selector, title, element('span.axis', ...marks));
}

class SmallPlots {
  /** @param {import('../data/recording').Recording} recording */
  constructor(recording) {
    const { level } = recording.cells;
    const { cellsPerOctave } = recording.summary;
    this.recording = recording;
    this.low = level.reduce((least, some) => Math.min(least, some)) - cellsPerOctave;
    this.levels = level.reduce((most, some) => Math.max(most, some)) + cellsPerOctave - this.low;
    const perDecade = cellsPerOctave * Math.log2(10);
    const step = Math.ceil(this.levels / perDecade / MOST_TICKS);
    /** @type {[place: number, label: string][]} */
    this.ticks = [];
    for (
      let power = Math.ceil(this.low / perDecade);
      this.ticks.length < MOST_TICKS;
      power += step
    ) {
      this.ticks.push([(power * perDecade - this.low) / this.levels, roundDuration(10 ** power)]);
    }
  }

  headings() {
    return [
      axis('div.over-time', 'Duration over time', timeTicks(this.recording.summary, 4), 0.9),
      axis('div.spread', 'Distribution', this.ticks, 0.92),
    ];
  }

  /**
   * @param {Pen} pen
   * @param {Latency} latency
   */
  #paintOverTime(pen, latency) {
    const area = { left: SCALE_PX, top: 0, width: pen.width - SCALE_PX, height: pen.height };
    pen.setFont('9px');
    for (const [level, y] of [
      [latency.high, 6],
      [latency.low, pen.height - 4],
    ]) {
      const label = formatDuration(latency.nsOf(level));
      pen.write(pen.colors.muted, label, SCALE_PX - 4 - pen.measure(label), y);
    }
    pen.box(pen.colors.panel, area.left, 0, area.width, area.height);
    latency.paintCells(pen, area);
  }

  /**
   * @param {Pen} pen
   * @param {Latency} latency
   */
  #paintSpread(pen, latency) {
    const width = pen.width / this.levels;
    for (const [place] of this.ticks) pen.box(pen.colors.line, place * pen.width, 0, 1, pen.height);
    latency.totals.forEach((_, level) => {
      const height = Math.max(2, latency.weightOf(level) * pen.height);
      pen.box(pen.colors.accent, (level - this.low) * width, pen.height, width + 0.4, -height);
    });
  }

  /** @param {import('../data/summary').Route} route They are drawn once they come into sight. */
  of(route) {
    const [overTime, spread] = ['over-time', 'spread'].map((name) => element(`canvas.${name}`));
    having(overTime, { role: 'img', 'aria-label': 'Durations over time' });
    having(spread, { role: 'img', 'aria-label': 'Distribution of durations' });
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      observer.disconnect();
      const latency = new Latency(this.recording, route);
      this.#paintOverTime(new Pen(overTime).clear(), latency);
      this.#paintSpread(new Pen(spread).clear(), latency);
    });
    observer.observe(overTime);
    return [overTime, spread];
  }
}

module.exports = { SmallPlots };
