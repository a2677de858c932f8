'use strict';

// The timeline's state: what it shows, where it is scrolled to, and what is under the pointer.

const { counted, formatDuration } = require('../../../reader/wording');
const { findArrows } = require('./arrows');
const { byId } = require('./dom');
const { Overview } = require('./overview');
const { RULER_PX, paintFrame } = require('./paint-frame');
const { assignHues } = require('./paint-lane');
const { Pen } = require('./pen');
const { arrange, bandIndexAt, unfold } = require('./tracks');
const { Viewport } = require('./viewport');

/**
 * @typedef {import('./tracks').Band} Band
 * @typedef {import('./recording').Chain} Chain
 */

const LABELS_PX = 168;
const SLACK_PX = 4;

class Timeline {
  pen = new Pen(byId('timeline'));
  scroller = byId('scroller');
  selected = -1;
  /** @type {Chain | undefined} */
  chain;
  /** @type {number[]} */
  #list = [];
  /** @type {Band[]} */
  #tree = [];
  /** @type {Band[]} */
  #bands = [];
  /** @type {import('./arrows').Arrow[]} */
  #arrows = [];
  /** @type {{ tree: Band[], from: number, span: number, scrollTop: number } | undefined} */
  #everything;
  #frameIsDue = false;

  /** @param {import('./recording').Recording} recording */
  constructor(recording) {
    this.recording = recording;
    this.hues = assignHues(recording);
    this.viewport = new Viewport(recording, () => this.redraw());
    this.overview = new Overview(recording.rows, this.viewport);
    this.scroller.addEventListener('scroll', () => this.redraw());
    new ResizeObserver(() => this.#paint()).observe(this.scroller);
  }

  /**
   * Going back to everything restores its folds, zoom and scroll.
   *
   * @param {Chain | undefined} chain
   * @param {number[]} list Its rows in time order, or all rows.
   */
  show(chain, list) {
    const { viewport, scroller } = this;
    if (this.chain === undefined && this.#list.length > 0) {
      const { from, span } = viewport;
      this.#everything = { tree: this.#tree, from, span, scrollTop: scroller.scrollTop };
    }
    const earlier = chain ? undefined : this.#everything;
    this.chain = chain;
    this.#list = list;
    this.#tree = earlier?.tree ?? arrange(this.recording, list, chain !== undefined);
    this.#layOut();
    scroller.scrollTop = earlier?.scrollTop ?? 0;
    if (earlier) viewport.show(earlier.from, earlier.span);
    else this.fit();
  }

  fit() {
    this.viewport.fit(this.chain ?? this.recording);
  }

  #layOut() {
    this.#bands = unfold(this.#tree);
    this.#arrows = this.chain ? findArrows(this.recording, this.#list, this.#bands) : [];
    const last = this.#bands.at(-1);
    byId('sheet').style.height = `${RULER_PX + (last ? last.top + last.height : 0)}px`;
    const processes = counted(this.#tree.length, 'process', 'processes');
    const arrows = this.chain ? `, with ${counted(this.#arrows.length, 'arrow')}` : '';
    this.pen.canvas.setAttribute('aria-label', `Timeline of ${processes}${arrows}`);
    this.redraw();
  }

  /** @param {{ open: boolean }} fold */
  toggle(fold) {
    fold.open = !fold.open;
    this.#layOut();
  }

  /**
   * @param {number} x
   * @param {number} y On the canvas.
   * @returns {{ row: number, fold?: { open: boolean } }} The row is -1 if none is there.
   */
  hitTest(x, y) {
    const { viewport } = this;
    const band = this.#bands[bandIndexAt(this.#bands, y - RULER_PX + this.scroller.scrollTop)];
    if (y < RULER_PX || band === undefined) return { row: -1 };
    const { lane, fold, alerts = [] } = band;
    if (x < viewport.left || lane === undefined || fold?.open) return { row: -1, fold };
    const time = viewport.timeAt(x);
    if (band.kind === 'counter') return { row: lane.list[lane.placeAfter(time) - 1] ?? -1 };

    // An alert is drawn over its neighbours, so within its pixels it wins.
    const pixel = viewport.span / viewport.width;
    const alert = alerts.map((some) => some.nearest(time, 2 * pixel)).findLast((row) => row >= 0);
    const row = alert ?? lane.nearest(time, SLACK_PX * pixel);
    return { row, fold: row < 0 ? fold : undefined };
  }

  /** @param {number} row Brought into view, opening the folds that hide it. */
  reveal(row) {
    const { viewport, scroller } = this;
    const { rows } = this.recording;
    /**
     * @param {Band[]} bands
     * @returns {Band | undefined}
     */
    const open = (bands) => {
      for (const band of bands) {
        const found = band.inside ? open(band.inside) : band.lane?.has(row) && band;
        if (found && band.fold) band.fold.open = true;
        if (found) return found;
      }
      return undefined;
    };
    const band = open(this.#tree);
    this.#layOut();
    const room = scroller.clientHeight - RULER_PX;
    if (
      band &&
      (band.top < scroller.scrollTop || band.top + band.height > scroller.scrollTop + room)
    ) {
      scroller.scrollTop = band.top - room / 2;
    }
    if (rows.endOf(row) < viewport.from || rows.start[row] > viewport.to) {
      viewport.show(rows.start[row] - viewport.span / 2, viewport.span);
    }
  }

  /** @param {number} row */
  zoomTo(row) {
    const { rows } = this.recording;
    const around = rows.isSlice(row) ? 0 : this.viewport.span / 20;
    this.viewport.fit({ start: rows.start[row] - around, end: rows.endOf(row) + around });
  }

  readTheme() {
    this.pen.readTheme();
    this.overview.pen.readTheme();
    this.redraw();
  }

  redraw() {
    if (this.#frameIsDue) return;
    this.#frameIsDue = true;
    requestAnimationFrame(() => {
      this.#frameIsDue = false;
      this.#paint();
    });
  }

  #paint() {
    const { pen, viewport, scroller, selected, chain, hues } = this;
    pen.canvas.style.height = `${scroller.clientHeight}px`;
    pen.clear();
    viewport.left = Math.min(LABELS_PX, Math.floor(pen.width / 3));
    viewport.width = Math.max(1, pen.width - viewport.left);
    paintFrame(
      { pen, viewport, selected, hues, rows: this.recording.rows, isChain: chain !== undefined },
      { bands: this.#bands, arrows: this.#arrows, origin: chain?.start ?? 0 },
      scroller.scrollTop,
    );
    this.overview.paint();
    byId('range').textContent = `${formatDuration(viewport.span)} in view`;
  }
}

module.exports = { Timeline };
