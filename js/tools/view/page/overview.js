'use strict';

// The strip above the timeline: how busy the whole recording is, and which part is on show.

const { byId } = require('./dom');
const { Pen } = require('./pen');

const BUCKETS = 240;
const DRAG_PX = 3;

class Overview {
  pen = new Pen(byId('overview'));
  counts = new Float64Array(BUCKETS);
  failures = new Uint8Array(BUCKETS);

  /**
   * @param {import('./rows').Rows} rows
   * @param {import('./viewport').Viewport} viewport
   */
  constructor(rows, viewport) {
    this.viewport = viewport;
    const scale = BUCKETS / (viewport.last - viewport.first);
    for (let row = 0; row < rows.count; row++) {
      const bucket = Math.floor((rows.start[row] - viewport.first) * scale);
      this.counts[bucket]++;
      if (rows.isFailed(row)) this.failures[bucket] = 1;
    }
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

module.exports = { Overview };
