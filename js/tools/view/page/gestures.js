'use strict';

// Mouse, trackpad, touch and keys.

const { byId } = require('./dom');
const { RULER_PX } = require('./paint-frame');

/**
 * @typedef {import('./timeline').Timeline} Timeline
 *
 * @typedef {object} Actions
 * @property {(row: number) => void} select
 * @property {(row: number) => void} open On a double click.
 * @property {() => void} back
 * @property {(row: number) => Node[]} describe For the tooltip.
 */

const DRAG_PX = 4;
const LINE_PX = 16;
const ZOOM_STEP = 1.5;
/** A pinch sends many small deltas and a wheel a few large ones, so the large are capped. */
const MAX_ZOOM_DELTA = 35;

/** @param {Timeline} timeline */
function listenToWheel({ pen, overview, viewport }) {
  /** @param {WheelEvent} event */
  const onWheel = (event) => {
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PX;
    const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
    const isOverview = event.target !== pen.canvas;
    if (event.shiftKey || Math.abs(dx) > Math.abs(dy)) {
      viewport.pan(dx || dy);
    } else if (event.ctrlKey || event.metaKey || isOverview || event.offsetY < RULER_PX) {
      const delta = Math.max(-MAX_ZOOM_DELTA, Math.min(MAX_ZOOM_DELTA, dy));
      viewport.zoom(Math.exp(delta / 100), isOverview ? undefined : event.offsetX);
    } else {
      return;
    }
    event.preventDefault();
  };
  for (const { canvas } of [pen, overview.pen]) {
    canvas.addEventListener('wheel', onWheel, { passive: false });
  }
}

/**
 * @param {Node[]} content
 * @param {MouseEvent} event
 */
function showTooltip(content, { clientX, clientY }) {
  const tooltip = byId('tooltip');
  tooltip.replaceChildren(...content);
  tooltip.hidden = false;
  const x = Math.max(0, Math.min(clientX + 12, innerWidth - tooltip.offsetWidth - 8));
  tooltip.style.transform = `translate(${x}px, ${clientY + 16}px)`;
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
  canvas.onpointerleave = () => (byId('tooltip').hidden = true);
  canvas.onpointermove = (event) => {
    byId('tooltip').hidden = true;
    if (held === undefined) {
      const { row, fold } = timeline.hitTest(event.offsetX, event.offsetY);
      canvas.style.cursor = row >= 0 || fold ? 'pointer' : 'grab';
      if (row >= 0) showTooltip(actions.describe(row), event);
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
    else actions.select(row);
  };
  canvas.ondblclick = ({ offsetX, offsetY }) => {
    const { row } = timeline.hitTest(offsetX, offsetY);
    if (row >= 0) actions.open(row);
  };
}

/**
 * @param {Timeline} timeline
 * @param {Actions} actions
 */
function listenToKeys(timeline, actions) {
  const { viewport } = timeline;
  /** @type {number | undefined} */
  let pointerX;
  timeline.scroller.addEventListener('pointermove', ({ offsetX }) => (pointerX = offsetX));
  timeline.scroller.addEventListener('pointerleave', () => (pointerX = undefined));
  const zoomIn = () => viewport.zoom(1 / ZOOM_STEP, pointerX);
  const zoomOut = () => viewport.zoom(ZOOM_STEP, pointerX);
  const left = () => viewport.pan(-viewport.width / 8);
  const right = () => viewport.pan(viewport.width / 8);
  const fit = () => timeline.fit();

  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    w: zoomIn,
    '+': zoomIn,
    '=': zoomIn,
    s: zoomOut,
    '-': zoomOut,
    a: left,
    arrowleft: left,
    d: right,
    arrowright: right,
    0: fit,
    f: () => (timeline.selected >= 0 ? timeline.zoomTo(timeline.selected) : fit()),
    escape: actions.back,
    '/': () => byId('search').focus(),
    '?': () => byId('help').togglePopover(),
  };
  addEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target === byId('search')) return;
    if (event.key === 'Escape' && byId('help').matches(':popover-open')) return;
    const action = keys[event.key.toLowerCase()];
    if (action === undefined) return;
    event.preventDefault();
    action();
  });
  byId('zoom-in').onclick = zoomIn;
  byId('zoom-out').onclick = zoomOut;
  byId('fit').onclick = fit;
  byId('everything').onclick = actions.back;
}

/**
 * @param {Timeline} timeline
 * @param {Actions} actions
 */
function listen(timeline, actions) {
  listenToWheel(timeline);
  listenToPointer(timeline, actions);
  listenToKeys(timeline, actions);
  for (const type of ['wheel', 'keydown', 'dblclick']) {
    addEventListener(type, () => (byId('tooltip').hidden = true), { passive: true });
  }
}

module.exports = { listen };
