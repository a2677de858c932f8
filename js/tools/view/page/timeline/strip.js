'use strict';

// The strip above the timeline: how busy the whole recording is, and which part is on show.

const { element, having } = require('../base/dom');
const { Pen } = require('../base/pen');
const { firstAbove } = require('./lanes');

const BUCKETS = 240;
const DRAG_PX = 3;

class Strip {
  pen = new Pen(
    having(element('canvas#strip'), {
      role: 'img',
      'aria-label': 'The whole recording',
      title: 'Drag across a stretch to zoom to it',
    }),
  );
  counts = new Float64Array(BUCKETS);
  failures = new Uint8Array(BUCKETS);

  /**
   * @param {import('./tracks').Tracks} tracks
   * @param {import('./viewport').Viewport} viewport
   */
  constructor({ recording, failedRows }, viewport) {
    this.viewport = viewport;
    const step = (viewport.last - viewport.first) / BUCKETS;
    const { start } = recording.rows;
    for (let i = 0, before = 0; i < BUCKETS; i++) {
      const end = firstAbove(start, viewport.first + (i + 1) * step, before);
      this.counts[i] = end - before;
      before = end;
    }
    for (const row of failedRows)
      this.failures[Math.floor((start[row] - viewport.first) / step)] = 1;
    this.#listen();
  }

  #listen() {
    const { viewport } = this;
    const { canvas } = this.pen;
    /** @param {number} x */
    const timeAt = (x) =>
      viewport.first +
      Math.min(1, Math.max(0, (x - viewport.left) / viewport.width)) *
        (viewport.last - viewport.first);
    canvas.onpointerdown = ({ offsetX: anchor, pointerId, button }) => {
      if (button !== 0 || anchor < viewport.left) return;
      canvas.setPointerCapture(pointerId);
      let dragged = false;
      canvas.onpointermove = ({ offsetX }) => {
        dragged ||= Math.abs(offsetX - anchor) > DRAG_PX;
        const [from, to] = [anchor, offsetX].sort((a, b) => a - b).map(timeAt);
        if (dragged) viewport.show(from, to - from);
      };
      canvas.onpointerup = canvas.onpointercancel = () => {
        canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
        if (!dragged) viewport.show(timeAt(anchor) - viewport.span / 2, viewport.span);
      };
    };
  }

  paint() {
    const { pen, viewport, counts } = this;
    const { colors } = pen;
    pen.clear();
    pen.write(colors.muted, 'Whole recording', 14, pen.height / 2, viewport.left - 20);
    const scale = viewport.width / (viewport.last - viewport.first);
    const left = Math.floor(viewport.left + (viewport.from - viewport.first) * scale);
    const width = Math.max(2, Math.round(viewport.span * scale));
    pen.box(colors.tint, left, 0, width, pen.height);

    const most = Math.max(...counts);
    const xOf = (/** @type {number} */ i) =>
      Math.round(viewport.left + (i * viewport.width) / BUCKETS);
    counts.forEach((count, i) => {
      const [x, size] = [xOf(i), Math.max(1, xOf(i + 1) - xOf(i) - 1)];
      const height = Math.ceil(Math.sqrt(count / most) * (pen.height - 12));
      const isShown = x + size >= left && x <= left + width;
      pen.box(isShown ? pen.palette[0] : colors.crowd, x, pen.height - height, size, height);
      if (this.failures[i]) pen.box(colors.failed, x, 4, Math.max(3, size), 3);
    });
    for (const x of [left, left + width - 1]) pen.box(colors.accent, x, 0, 1, pen.height);
  }
}

module.exports = { Strip };
