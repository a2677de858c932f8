'use strict';

// Mouse, trackpad, touch and keys.

const { onKey, showTooltip } = require('../base/dom');
const { RULER_PX } = require('./paint-frame');

/**
 * @typedef {import('./timeline').Timeline} Timeline
 *
 * @typedef {object} Actions
 * @property {(row: number) => void} open On a double click, or Enter.
 * @property {(row: number) => import('../base/dom').Child[]} describe For the tooltip.
 */

const DRAG_PX = 4;
const LINE_PX = 16;
const ZOOM_STEP = 1.5;
/** A pinch sends many small deltas and a wheel a few large ones, so the large are capped. */
const MAX_ZOOM_DELTA = 35;

/** @param {Timeline} timeline */
function listenToWheel({ pen, strip, viewport }) {
  /** @param {WheelEvent} event */
  const onWheel = (event) => {
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PX;
    const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
    const isStrip = event.target !== pen.canvas;
    if (event.shiftKey || Math.abs(dx) > Math.abs(dy)) {
      viewport.pan(dx || dy);
    } else if (event.ctrlKey || event.metaKey || isStrip || event.offsetY < RULER_PX) {
      const delta = Math.max(-MAX_ZOOM_DELTA, Math.min(MAX_ZOOM_DELTA, dy));
      viewport.zoom(Math.exp(delta / 100), isStrip ? undefined : event.offsetX);
    } else {
      return;
    }
    event.preventDefault();
    showTooltip(event);
  };
  for (const { canvas } of [pen, strip.pen]) {
    canvas.addEventListener('wheel', onWheel, { passive: false });
  }
}

/**
 * @param {Timeline} timeline
 * @param {Actions} actions
 */
function listenToPointer(timeline, actions) {
  const { viewport, scroller } = timeline;
  const { canvas } = timeline.pen;
  /** @type {{ x: number, y: number } | undefined} */
  let held;
  let dragged = false;

  canvas.onpointerdown = ({ button, clientX, clientY, pointerId }) => {
    if (button !== 0) return;
    canvas.setPointerCapture(pointerId);
    held = { x: clientX, y: clientY };
    dragged = false;
  };
  canvas.onpointerup = canvas.onpointercancel = () => (held = undefined);
  canvas.onpointerleave = (event) => showTooltip(event);
  canvas.onpointermove = (event) => {
    showTooltip(event);
    if (held === undefined) {
      const { row, fold } = timeline.hitTest(event.offsetX, event.offsetY);
      canvas.style.cursor = row >= 0 || fold ? 'pointer' : 'grab';
      if (row >= 0) showTooltip(event, actions.describe(row));
      return;
    }
    const [dx, dy] = [held.x - event.clientX, held.y - event.clientY];
    dragged ||= Math.hypot(dx, dy) > DRAG_PX;
    if (!dragged) return;
    canvas.style.cursor = 'grabbing';
    held = { x: event.clientX, y: event.clientY };
    viewport.pan(dx);
    scroller.scrollTop += dy;
  };
  canvas.onclick = ({ offsetX, offsetY }) => {
    if (dragged) return;
    const { row, fold } = timeline.hitTest(offsetX, offsetY);
    if (fold) timeline.toggle(fold);
    else timeline.select(row);
  };
  canvas.ondblclick = ({ offsetX, offsetY }) => {
    const { row } = timeline.hitTest(offsetX, offsetY);
    if (row >= 0) actions.open(row);
  };
}

/**
 * @param {Timeline} timeline
 * @returns {Record<string, (() => void) | undefined>} What each key does.
 */
function keysOf(timeline) {
  const { viewport } = timeline;
  /** @type {number | undefined} */
  let pointerX;
  timeline.scroller.addEventListener('pointermove', ({ offsetX }) => (pointerX = offsetX));
  timeline.scroller.addEventListener('pointerleave', () => (pointerX = undefined));
  const zoomIn = () => viewport.zoom(1 / ZOOM_STEP, pointerX);
  const zoomOut = () => viewport.zoom(ZOOM_STEP, pointerX);
  return {
    w: zoomIn,
    '+': zoomIn,
    '=': zoomIn,
    s: zoomOut,
    '-': zoomOut,
    a: () => viewport.pan(-viewport.width / 8),
    d: () => viewport.pan(viewport.width / 8),
    0: () => timeline.fit(),
    f: () => (timeline.selected >= 0 ? timeline.zoomTo(timeline.selected) : timeline.fit()),
  };
}

/**
 * @param {Timeline} timeline
 * @param {Actions} actions
 * @returns The keys that work wherever the focus is.
 */
function listen(timeline, actions) {
  listenToWheel(timeline);
  listenToPointer(timeline, actions);
  onKey(timeline.scroller, (key) => {
    const down = { ArrowUp: -1, ArrowDown: 1 }[key];
    const along = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (down) timeline.moveDown(down);
    else if (along) timeline.moveAlong(along);
    else if (key !== 'Enter') return false;
    else if (timeline.cursor?.fold) timeline.toggle(timeline.cursor.fold);
    else if (timeline.selected >= 0) actions.open(timeline.selected);
    return true;
  });
  return keysOf(timeline);
}

module.exports = { listen };
