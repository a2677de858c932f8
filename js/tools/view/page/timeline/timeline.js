'use strict';

// The timeline's state: what it shows, where it is scrolled to, and what is chosen on it.

const { element, having } = require('../base/dom');
const { Pen } = require('../base/pen');
const { counted } = require('../base/wording');
const { findArrows } = require('./arrows');
const { peakIn } = require('./paint-counter');
const { RULER_PX, bandIndexAt, paintFrame } = require('./paint-frame');
const { Strip } = require('./strip');
const { unfold } = require('./tracks');
const { Viewport } = require('./viewport');

/**
 * @typedef {import('./tracks').Band} Band
 * @typedef {import('./tracks').Fold} Fold
 */

const LABELS_PX = 184;
const SLACK_PX = 4;
/** The pinned names of a process and a thread cover this much. */
const PINNED_PX = 46;

class Timeline {
  pen = new Pen(having(element('canvas#timeline'), { role: 'img' }));
  #sheet = element('div.sheet', this.pen.canvas);
  scroller = having(element('div#scroller.first-stop', this.#sheet), { tabindex: 0 });
  selected = -1;
  /** Set it once the state is restored. Until then, no change is reported. */
  isReady = false;
  /** @type {Band | undefined} Where the arrow keys are. */
  cursor;
  /** @type {import('./arrows').Arrow[]} */
  arrows = [];
  /** @type {Band[]} */
  #bands = [];
  #frameIsDue = false;
  #list;
  #tree;

  /**
   * @param {import('./tracks').Tracks} tracks
   * @param {number} chain Or -1 for everything.
   * @param {Set<string>} toggled The folds that are not as they start.
   * @param {{ onSelect(row: number): void, onChange(): void, onPaint(): void }} listener
   */
  constructor(tracks, chain, toggled, listener) {
    const { recording } = tracks;
    const { start, ns } = recording.chains;
    this.tracks = tracks;
    this.toggled = toggled;
    this.listener = listener;
    this.isChain = chain >= 0;
    this.stretch = this.isChain
      ? { start: start[chain], end: start[chain] + ns[chain] }
      : { start: recording.busyFrom, end: recording.end };
    this.#list = this.isChain ? recording.rowsOf(chain) : recording.allRows;
    this.#tree = this.isChain ? tracks.arrange(this.#list, true) : tracks.whole;
    this.viewport = new Viewport(recording, () => this.redraw());
    this.strip = new Strip(tracks, this.viewport);
    this.scroller.addEventListener('scroll', () => this.redraw());
    new ResizeObserver(() => this.redraw()).observe(this.scroller);
    this.#layOut();
    this.fit();
  }

  fit() {
    this.viewport.fit(this.stretch);
  }

  #layOut() {
    this.#bands = unfold(this.#tree, this.toggled);
    this.arrows = this.isChain ? findArrows(this.tracks.recording, this.#list, this.#bands) : [];
    const last = this.#bands.at(-1);
    this.#sheet.style.height = `${RULER_PX + (last ? last.top + last.height : 0)}px`;
    const processes = counted(this.#tree.length, 'process', 'processes');
    const arrows = this.isChain ? `, with ${counted(this.arrows.length, 'arrow')}` : '';
    this.pen.canvas.setAttribute('aria-label', `Timeline of ${processes}${arrows}`);
    this.redraw();
  }

  /** @param {Fold} fold */
  toggle({ key }) {
    if (!this.toggled.delete(key)) this.toggled.add(key);
    this.#layOut();
  }

  /**
   * @param {number} row Or -1 for none.
   * @param {Band} [band]
   */
  select(row, band = this.#bands.findLast(({ lane }) => lane && lane.placeOf(row) >= 0)) {
    this.selected = row;
    this.cursor = band;
    this.listener.onSelect(row);
    this.redraw();
  }

  /**
   * @param {number} x
   * @param {number} y On the canvas.
   * @returns {{ row: number, fold?: Fold }} The row is -1 if none is there.
   */
  hitTest(x, y) {
    const { viewport } = this;
    const band = this.#bands[bandIndexAt(this.#bands, y - RULER_PX + this.scroller.scrollTop)];
    if (y < RULER_PX || band === undefined) return { row: -1 };
    const { lane, fold, alerts } = band;
    if (x < viewport.left || lane === undefined || fold?.open) return { row: -1, fold };
    const time = viewport.timeAt(x);
    const pixel = viewport.span / viewport.width;
    const slack = SLACK_PX * pixel;
    if (band.kind === 'counter')
      return { row: peakIn(band, { from: time - slack, to: time + slack }) };

    // An alert is drawn over its neighbours, so within its pixels it wins.
    const alert = alerts?.()
      .map((some) => some.nearest(time, 2 * pixel))
      .findLast((row) => row >= 0);
    const row = alert ?? lane.nearest(time, slack);
    return { row, fold: row < 0 ? fold : undefined };
  }

  /** @param {number} step To the next band that has something to choose, or the previous. */
  moveDown(step) {
    const { viewport, selected } = this;
    const stops = this.#bands.filter(({ lane, fold }) => fold || lane?.list.length);
    const band = stops[this.cursor ? stops.indexOf(this.cursor) + step : 0];
    if (band === undefined) return;
    const time = selected < 0 ? viewport.from : this.tracks.recording.rows.start[selected];
    const near =
      band.kind === 'counter' ? peakIn(band, viewport) : band.lane?.nearest(time, Infinity);
    this.select(band.fold ? -1 : (near ?? -1), band);
    this.#bringIntoView();
  }

  /** @param {number} step */
  moveAlong(step) {
    const { lane } = this.cursor ?? {};
    const row = lane?.list[lane.placeOf(this.selected) + step];
    if (row === undefined) return;
    this.select(row, this.cursor);
    this.#bringIntoView();
  }

  /** @param {number} row Selected and brought into view, opening the folds that hide it. */
  reveal(row) {
    /** @type {(band: Band) => boolean} */
    const open = ({ inside, lane, fold }) => {
      const isFound = inside ? inside.some(open) : lane !== undefined && lane.placeOf(row) >= 0;
      if (isFound && fold) this.toggled[fold.startsOpen ? 'delete' : 'add'](fold.key);
      return isFound;
    };
    this.#tree.some(open);
    this.#layOut();
    this.select(row);
    this.#bringIntoView();
  }

  #bringIntoView() {
    const { viewport, scroller, cursor, selected } = this;
    const { start, end } = this.tracks.recording.rows;
    if (cursor) {
      const least = cursor.top + cursor.height + RULER_PX - scroller.clientHeight;
      scroller.scrollTop = Math.max(least, Math.min(scroller.scrollTop, cursor.top - PINNED_PX));
    }
    if (end[selected] < viewport.from || start[selected] > viewport.to) {
      viewport.show(start[selected] - viewport.span / 2, viewport.span);
    }
  }

  /** @param {number} row */
  zoomTo(row) {
    const { rows } = this.tracks.recording;
    const around = rows.amount[row] > 0 && rows.isSlice(row) ? 0 : this.viewport.span / 20;
    this.viewport.fit({ start: rows.start[row] - around, end: rows.end[row] + around });
  }

  redraw() {
    if (this.isReady && this.scroller.isConnected) this.listener.onChange();
    if (this.#frameIsDue) return;
    this.#frameIsDue = true;
    requestAnimationFrame(() => {
      this.#frameIsDue = false;
      if (this.scroller.isConnected) this.#paint();
    });
  }

  #paint() {
    const { pen, viewport, scroller, selected, isChain, arrows, cursor } = this;
    const { hueOf, recording } = this.tracks;
    const { startedMs } = recording.summary;
    pen.canvas.style.height = `${scroller.clientHeight}px`;
    pen.clear();
    viewport.left = Math.min(LABELS_PX, Math.floor(pen.width / 3));
    viewport.width = Math.max(1, pen.width - viewport.left);
    paintFrame(
      { pen, viewport, selected, hueOf, rows: recording.rows, isChain },
      { bands: this.#bands, arrows, cursor, startedMs, origin: isChain ? this.stretch.start : 0 },
      scroller.scrollTop,
    );
    this.strip.paint();
    this.listener.onPaint();
  }
}

module.exports = { Timeline };
