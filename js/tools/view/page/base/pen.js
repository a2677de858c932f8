'use strict';

// A canvas with the style sheet's colours, sharp at any pixel density.

const COLORS = /** @type {const} */ ([
  'page',
  'panel',
  'line',
  'grid',
  'text',
  'muted',
  'accent',
  'tint',
  'failed',
  'warning',
  'unfinished',
  'crowd',
  'ink',
]);
const MAX_LABEL_LENGTH = 200;
const MAX_REMEMBERED_WIDTHS = 20000;

class Pen {
  width = 0;
  height = 0;
  colors = /** @type {Record<(typeof COLORS)[number], string>} */ ({});
  /** @type {string[]} */
  palette = [];
  /** @type {CanvasPattern | string} */
  #stripes = '';
  #family = '';
  #font = '';
  /** @type {Map<string, number>} */
  #widths = new Map();

  /** @param {HTMLElement} canvas */
  constructor(canvas) {
    this.canvas = /** @type {HTMLCanvasElement} */ (canvas);
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext('2d'));
    const style = getComputedStyle(document.documentElement);
    const read = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
    for (const name of COLORS) this.colors[name] = read(name);
    this.palette = read('slices').split(' ');
    this.#family = read('sans');
  }

  get stripes() {
    if (this.#stripes) return this.#stripes;
    const tile = Object.assign(document.createElement('canvas'), { width: 8, height: 8 });
    const context = /** @type {CanvasRenderingContext2D} */ (tile.getContext('2d'));
    context.strokeStyle = this.colors.page;
    context.globalAlpha = 0.4;
    context.lineWidth = 2.5;
    context.stroke(new Path2D('M-2 2l4-4M-2 10l12-12M6 10l4-4'));
    return (this.#stripes = this.context.createPattern(tile, 'repeat') ?? 'transparent');
  }

  /** Starts a frame. */
  clear() {
    const { canvas, context } = this;
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    const [width, height] = [this.width, this.height].map((px) =>
      Math.round(px * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.textBaseline = 'middle';
    this.#font = '';
    this.setFont('11px');
    this.box(this.colors.page, 0, 0, this.width, this.height);
    return this;
  }

  /** @param {string} font Without a family. */
  setFont(font) {
    if (font !== this.#font) this.context.font = `${(this.#font = font)} ${this.#family}`;
  }

  /**
   * @param {string | CanvasPattern} fill
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   * @param {number} [radius]
   */
  box(fill, x, y, width, height, radius = 0) {
    const { context } = this;
    context.fillStyle = fill;
    if (radius === 0) return context.fillRect(x, y, width, height);
    context.beginPath();
    context.roundRect(x, y, width, height, radius);
    context.fill();
  }

  /** @param {string} text */
  measure(text) {
    if (text.length > MAX_LABEL_LENGTH) return Infinity;
    if (this.#widths.size > MAX_REMEMBERED_WIDTHS) this.#widths.clear();
    const key = this.#font + text;
    const width = this.#widths.get(key) ?? this.context.measureText(text).width;
    this.#widths.set(key, width);
    return width;
  }

  /**
   * Writes as much of a text as fits.
   *
   * @param {string} color
   * @param {string} text
   * @param {number} x
   * @param {number} y Its middle.
   * @param {number} [room]
   * @returns {number} The width that it took.
   */
  write(color, text, x, y, room = this.width) {
    let shown = text;
    for (let keep = Math.min(text.length, MAX_LABEL_LENGTH - 1); this.measure(shown) > room;) {
      const ratio = shown === text && keep < text.length ? 1 : room / this.measure(shown);
      keep = Math.min(keep - 1, Math.floor(keep * ratio));
      if (keep < 2) return 0;
      shown = `${text.slice(0, keep).replace(/[\ud800-\udbff]$/, '')}…`;
    }
    this.context.fillStyle = color;
    this.context.fillText(shown, x, y);
    return this.measure(shown);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {() => void} draw Shows only right of `x` and below `y`.
   */
  clipped(x, y, draw) {
    const font = this.#font;
    this.context.save();
    this.context.beginPath();
    this.context.rect(x, y, this.width - x, this.height - y);
    this.context.clip();
    draw();
    this.context.restore();
    this.#font = font;
  }
}

module.exports = { Pen };
