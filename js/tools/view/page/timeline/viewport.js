'use strict';

const MIN_SPAN_NS = 100;
const MARGIN = 0.02;

/** The stretch of time on show, and the pixels that it has. */
class Viewport {
  left = 0;
  width = 1;

  /**
   * @param {{ start: number, end: number }} whole
   * @param {() => void} onChange
   */
  constructor({ start, end }, onChange) {
    const margin = Math.max((end - start) * MARGIN, MIN_SPAN_NS);
    this.from = this.first = start - margin;
    this.to = this.last = end + margin;
    this.onChange = onChange;
  }

  get span() {
    return this.to - this.from;
  }

  get right() {
    return this.left + this.width;
  }

  /** @param {number} time */
  xOf(time) {
    return this.left + ((time - this.from) * this.width) / this.span;
  }

  /** @param {number} x */
  timeAt(x) {
    return this.from + ((x - this.left) * this.span) / this.width;
  }

  /**
   * @param {number} from
   * @param {number} span
   */
  show(from, span) {
    // Far into a long recording, a double has too few digits for the closest zoom.
    const least = Math.max(MIN_SPAN_NS, Math.abs(from) * 1e-12);
    const allowed = Math.min(Math.max(span, least), this.last - this.first);
    this.from = Math.max(this.first, Math.min(from, this.last - allowed));
    this.to = this.from + allowed;
    this.onChange();
  }

  /** @param {{ start: number, end: number }} stretch */
  fit({ start, end }) {
    const margin = Math.max((end - start) * MARGIN, MIN_SPAN_NS);
    this.show(start - margin, end - start + 2 * margin);
  }

  /**
   * @param {number} factor Below 1 to zoom in.
   * @param {number} [x] What stays in place.
   */
  zoom(factor, x = this.left + this.width / 2) {
    const part = Math.min(1, Math.max(0, (x - this.left) / this.width));
    const span = Math.max(this.span * factor, MIN_SPAN_NS);
    this.show(this.from + (this.span - span) * part, span);
  }

  /** @param {number} pixels */
  pan(pixels) {
    this.show(this.from + (pixels * this.span) / this.width, this.span);
  }
}

module.exports = { Viewport };
