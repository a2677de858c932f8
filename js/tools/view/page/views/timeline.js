'use strict';

// The timeline of the whole recording or of one chain, with the details of what is chosen on it.

const { link } = require('../base/address');
const { withPanel } = require('../base/controls');
const { button, element, having } = require('../base/dom');
const { formatDuration } = require('../base/wording');
const { Details, placeOf, rowBadges } = require('../parts/details');
const { listen } = require('../timeline/gestures');
const { Timeline } = require('../timeline/timeline');
const { addressedChain } = require('./request');

const HINT =
  'Click a slice, or use the arrow keys. A double click or Enter opens its request. ' +
  'Drag to pan. Pinch, Ctrl + wheel, W or S to zoom.';
/** A slice can hand work to any number of others. */
const MAX_LINKS = 10;

/**
 * @param {Timeline} timeline
 * @param {Details} details
 * @param {number} row
 * @returns {import('../parts/details').Fact[]} Links to the other ends of its arrows.
 */
function arrowFacts({ arrows }, details, row) {
  const sources = arrows.filter(({ to }) => to.row === row).map(({ from }) => from.row);
  const targets = arrows.filter(({ from }) => from.row === row).map(({ to }) => to.row);
  return Object.entries({ 'Arrow from': sources, 'Arrow to': targets }).flatMap(([label, ends]) =>
    ends
      .filter((end) => end >= 0)
      .slice(0, MAX_LINKS)
      .map((end) => /** @type {[string, Node]} */ ([label, details.linkTo(end)])),
  );
}

/** @type {import('../app').View} */
function showTimeline(app, main) {
  const { address, recording } = app;
  const { rows, chains } = recording;
  const chain = address.place.chain ? addressedChain(app, main) : -1;
  if (address.place.chain && chain < 0) return 'No such request';
  const details = new Details(app, HINT);
  const range = element('span#range.muted');
  const timeline = new Timeline(app.tracks, chain, new Set(address.place.folds?.split('_')), {
    onSelect: (row) => details.show(row, row < 0 ? [] : arrowFacts(timeline, details, row)),
    onPaint: () => (range.textContent = `${formatDuration(timeline.viewport.span)} in view`),
    onChange: () =>
      address.note({
        from: Math.round(timeline.viewport.from),
        span: Math.round(timeline.viewport.span),
        row: timeline.selected < 0 ? '' : timeline.selected,
        folds: [...timeline.toggled].join('_'),
      }),
  });
  const keys = listen(timeline, {
    open: (row) =>
      rows.chain[row] < 0 ? timeline.zoomTo(row) : address.go(placeOf(recording, row)),
    describe: (row) => [
      element('h2.cut', rows.nameOf(row)),
      element(
        'span.muted',
        `${rows.measureOf(row)} at ${recording.clockAt(rows.start[row]).clock}`,
      ),
      ...rowBadges(rows, row),
    ],
  });
  app.onKey = (key) => {
    keys[key.toLowerCase()]?.();
    return key.toLowerCase() in keys;
  };

  /** @type {(id: string, key: string, text: string, title: string) => HTMLElement} */
  const control = (id, key, text, title) =>
    having(
      button(`#${id}`, () => keys[key]?.(), text),
      { title, 'aria-label': title },
    );
  const title = chain < 0 ? 'Everything' : chains.titleOf(chain);
  main.append(
    element(
      'div.toolbar',
      element('h2#scope.cut', title),
      chain >= 0 && link('', { chain: chains.idOf(chain) }, element('code', chains.idOf(chain))),
      element(
        'span.actions',
        range,
        control('zoom-out', '-', '−', 'Zoom out (S or -)'),
        control('zoom-in', '+', '+', 'Zoom in (W or +)'),
        control('fit', '0', 'Fit', 'Fit all of it (0)'),
      ),
    ),
    withPanel(
      address,
      element('div.column', timeline.strip.pen.canvas, timeline.scroller),
      details.element,
    ),
  );

  const { viewport } = timeline;
  const row = address.index('row', rows.count);
  const isPlaced = address.place.span !== undefined;
  viewport.show(address.number('from', viewport.from), address.number('span', viewport.span));
  address.keepScroll(timeline.scroller, 'top');
  if (row >= 0 && !isPlaced) timeline.reveal(row);
  else timeline.select(row);
  timeline.isReady = true;
  return `Timeline of ${chain < 0 ? 'everything' : title}`;
}

module.exports = { showTimeline };
