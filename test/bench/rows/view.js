'use strict';

// The page of `hitrace view`, in headless Chromium with no GPU.

const assert = require('node:assert/strict');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { Missing } = require('../measure');

const EVENTS = 1_000_000;
const FRAMES = 240;

async function prepare({ dir, scale }) {
  const { fixture, hitrace, node, succeeds } = require('../../support/programs');
  const env = { HITRACE_DIR: dir };
  await succeeds(node([fixture('view/busy.js'), String(EVENTS * scale)], { env }));
  await succeeds(hitrace(['view', dir, '-o', path.join(dir, 'page.html')]));
}

/** Makes a side from what it measures on the loaded page. */
const withPage =
  (measure) =>
  async ({ shared, scale }) => {
    if (!require('../../support/tools').findTool('chromium')) throw new Missing('no Chromium');
    const browser = await require('../../support/view-page').launchBrowser();
    try {
      const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
      await page.goto(pathToFileURL(path.join(shared, 'page.html')).href);
      await page.waitForFunction(() => document.getElementById('range').textContent !== '');
      const figure = await measure(page, scale);
      const [, events] = /([\d,]+) events/.exec(await page.textContent('#totals'));
      assert.ok(events.replaceAll(',', '') >= EVENTS * scale, 'events on the page');
      return figure;
    } finally {
      await browser.close();
    }
  };

/** Runs in the page: zooms in and out again, a step each frame. */
async function timeFrames(frames) {
  const started = performance.now();
  for (let frame = 0; frame < frames; frame++) {
    const deltaY = frame < frames / 2 ? -7 : 7;
    const wheel = new window.WheelEvent('wheel', { ctrlKey: true, deltaY, clientX: 900 });
    document.getElementById('timeline').dispatchEvent(wheel);
    await new Promise(window.requestAnimationFrame);
  }
  return (performance.now() - started) / frames;
}

module.exports = [
  {
    name: 'view-load',
    title: 'Open the page of a million events',
    unit: 'ms',
    rounds: 3,
    prepare,
    sides: { hitrace: withPage((page) => page.evaluate(() => performance.now())) },
    targets: [],
  },
  {
    name: 'view-frame',
    title: 'A frame while zooming that page (16.7 is 60 a second)',
    unit: 'ms',
    rounds: 3,
    prepare,
    sides: {
      hitrace: withPage((page, scale) => page.evaluate(timeFrames, Math.ceil(FRAMES * scale))),
    },
    targets: [],
  },
];
