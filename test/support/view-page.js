'use strict';

// Makes pages with `hitrace view` and opens them in Chromium.

const assert = require('node:assert/strict');
const { pathToFileURL } = require('node:url');
const { hitrace, node, scratchPath, succeeds } = require('./programs');
const { tool } = require('./tools');

/** Records a Node program and makes its page. */
async function pageOf(nodeArgs, env = {}) {
  const dir = scratchPath('-recording');
  await succeeds(node(nodeArgs, { env: { HITRACE_DIR: dir, ...env } }));
  const file = `${dir}.html`;
  const { stderr } = await succeeds(hitrace(['view', dir, '-o', file]));
  return { dir, file, stderr };
}

function launchBrowser() {
  return require('playwright-core').chromium.launch({
    executablePath: tool('chromium'),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  });
}

/** Runs in the page, and notes each text that the timeline's latest frame drew, and where. */
function watchCanvas() {
  const { prototype } = window.CanvasRenderingContext2D;
  const { fillText, setTransform } = prototype;
  prototype.setTransform = function (...args) {
    if (this.canvas.id === 'timeline') window.drawn = [];
    return setTransform.apply(this, args);
  };
  prototype.fillText = function (text, x, y) {
    if (this.canvas.id === 'timeline') {
      const { left, top } = this.canvas.getBoundingClientRect();
      window.drawn.push({ text, x: left + x, y: top + y });
    }
    return fillText.call(this, text, x, y);
  };
}

/** Opens a page, and fails the test if it logs, throws, shows a dialog or asks for anything. */
async function openPage(t, context, file, { hash = '', colorScheme = 'light' } = {}) {
  const page = await context.newPage();
  await page.emulateMedia({ colorScheme });
  const url = pathToFileURL(file).href;
  const complaints = [];
  page.on('console', (message) => complaints.push(message.text()));
  page.on('pageerror', (error) => complaints.push(error.stack));
  page.on('dialog', (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
  page.on('request', (request) => request.url() === url || complaints.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(complaints, []);
  });
  await page.addInitScript(watchCanvas);
  await page.goto(url + hash);
  await page.locator('#loading').waitFor({ state: 'hidden' });

  /** The texts on the timeline, once it has caught up. */
  const drawn = () =>
    page.evaluate(async () => {
      for (let i = 0; i < 2; i++) await new Promise(window.requestAnimationFrame);
      return window.drawn;
    });
  const find = async (text) => {
    const all = await drawn();
    const found = all.find((label) => label.text === text);
    assert.ok(found, `"${text}" is not among ${JSON.stringify(all.map((label) => label.text))}`);
    return found;
  };
  const texts = (selector) => page.locator(selector).allTextContents();
  return {
    page,
    complaints,
    drawn,
    find,
    texts,
    shows: async (text) => (await drawn()).some((label) => label.text === text),
    click: (text, how) => find(text).then(({ x, y }) => page.mouse.click(x + 3, y, how)),
    async facts() {
      const [labels, values] = [await texts('#details dt'), await texts('#details dd')];
      return Object.fromEntries(labels.map((label, i) => [label, values[i]]));
    },
  };
}

module.exports = { launchBrowser, openPage, pageOf };
