'use strict';

// The page of `hitrace view`, in headless Chromium with no GPU. The peer is the page of the built
// checkout that TEST_BENCH_BASE names.

const assert = require('node:assert/strict');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { Missing, earlierCheckout } = require('../measure');

const EVENTS = 1_000_000;
const FRAMES = 240;
const EARLIER = 'opening the earlier page';

/** Each is done once, in turn, on a page that has only just opened. */
const ACTIONS = [
  ['click', '#routes .name'],
  ['key', 'ArrowUp', '#latency'],
  ['click', '#chains a'],
  ['key', 'ArrowDown'],
  ['click', '.actions a:last-child'],
  ['key', '2'],
  ['key', 'End'],
  ['click', '#show [value=failed]'],
  ['search', 'query 7'],
  ['search', 'e'],
  ['search', 'render cache'],
  ['search', 'nothing like this'],
  ['key', '3', 'main'],
  ['key', '4'],
  ['key', '5'],
  ['key', 'w'],
  ['key', 'ArrowDown'],
  ['key', 'ArrowDown'],
  ['key', '1'],
];

async function prepare({ dir, scale }) {
  const { cli, fixture, node, succeeds } = require('../../support/programs');
  const env = { HITRACE_DIR: dir };
  await succeeds(node([fixture('view/busy.js'), String(EVENTS * scale)], { env }));
  const view = (command, name) =>
    succeeds(node([command, 'view', dir, '-o', path.join(dir, name)]));
  await view(cli, 'page.html');
  if (!process.env.TEST_BENCH_BASE) return;
  await view(path.join(earlierCheckout(), 'js/cli/main.js'), 'earlier.html');
}

/** Runs in the page before its own script. */
function addHelpers() {
  window.painted = async () => {
    await new Promise(window.requestAnimationFrame);
    await new Promise((resolve) => setTimeout(resolve));
    return performance.now();
  };
  window.opened = (async () => {
    while (!document.getElementById('loading')?.hidden)
      await new Promise(window.requestAnimationFrame);
    return window.painted();
  })();
}

/** Makes a side from what it measures on a page, once that is open. */
const withPage =
  (name, measure) =>
  async ({ shared, scale }) => {
    if (!require('../../support/tools').findTool('chromium')) throw new Missing('no Chromium');
    if (name === 'earlier.html') earlierCheckout();
    const browser = await require('../../support/view-page').launchBrowser();
    try {
      const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
      await page.addInitScript(addHelpers);
      await page.goto(pathToFileURL(path.join(shared, name)).href);
      const opened = await page.evaluate(() => window.opened);
      const figure = measure ? await measure(page, scale) : opened;
      const [, events] = /([\d,]+) events/.exec(await page.textContent('#totals'));
      assert.ok(events.replaceAll(',', '') >= EVENTS * scale, 'events on the page');
      return figure;
    } finally {
      await browser.close();
    }
  };

/** Runs in the page, and gives the time from an action to the end of the frame that shows it. */
async function timeAction([kind, what, selector]) {
  if (selector) document.querySelector(selector).focus();
  const before = window.location.hash + document.body.innerHTML;
  const started = await window.painted();
  if (kind === 'click') {
    document.querySelector(what).click();
  } else if (kind === 'key') {
    const init = { key: what, bubbles: true, cancelable: true };
    document.activeElement.dispatchEvent(new window.KeyboardEvent('keydown', init));
  } else {
    const input = document.getElementById('search');
    input.focus();
    input.value = what;
    input.dispatchEvent(new window.Event('input'));
  }
  const ms = (await window.painted()) - started;
  return { ms, hasEffect: before !== window.location.hash + document.body.innerHTML };
}

async function slowestAction(page) {
  const times = [];
  for (const action of ACTIONS) {
    const { ms, hasEffect } = await page.evaluate(timeAction, action);
    // The first arrow only goes to the name of a process, which is on the canvas.
    assert.ok(hasEffect || action[1] === 'ArrowDown', `${action} did nothing`);
    times.push(ms);
  }
  return Math.max(...times);
}

/** Runs in the page: zooms in and out again, a step each frame. */
async function timeFrames(frames) {
  document.querySelector('[data-tab=timeline]').click();
  const started = await window.painted();
  for (let frame = 0; frame < frames; frame++) {
    const deltaY = frame < frames / 2 ? -7 : 7;
    const wheel = new window.WheelEvent('wheel', { ctrlKey: true, deltaY, clientX: 900 });
    document.getElementById('timeline').dispatchEvent(wheel);
    await new Promise(window.requestAnimationFrame);
  }
  return (performance.now() - started) / frames;
}

const row = (name, title, measure, atMost) => ({
  name,
  title,
  unit: 'ms',
  rounds: 3,
  prepare,
  sides: {
    hitrace: withPage('page.html', measure),
    ...(atMost && { [EARLIER]: withPage('earlier.html') }),
  },
  targets: atMost && [{ of: `hitrace / ${EARLIER}`, ratio: (m) => m.hitrace / m[EARLIER], atMost }],
});

module.exports = [
  row('view-load', 'Open the page of a million events', undefined, 0.5),
  row('view-action', 'The slowest of 19 clicks, keys and searches there', slowestAction, 0.05),
  row('view-frame', 'A frame while zooming its timeline (16.7 is 60 a second)', (page, scale) =>
    page.evaluate(timeFrames, Math.ceil(FRAMES * scale)),
  ),
];
