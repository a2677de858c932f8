'use strict';

// Makes pages with `hitrace view` and opens them in Chromium.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { hitrace, node, root, scratchPath, succeeds } = require('./programs');
const { tool } = require('./tools');

const UNIT_NS = { ns: 1, µs: 1e3, ms: 1e6, s: 1e9 };

/** Makes the page of a recording. */
async function pageOfRecording(dir, ...options) {
  const file = scratchPath('.html');
  const { stderr } = await succeeds(hitrace(['view', dir, '-o', file, ...options]));
  return { dir, file, stderr };
}

/** Records a Node program and makes its page. */
async function pageOf(nodeArgs, env = {}) {
  const dir = scratchPath('-recording');
  await succeeds(node(nodeArgs, { env: { HITRACE_DIR: dir, HITRACE_LOG: 'off', ...env } }));
  return pageOfRecording(dir);
}

/** Runs the demo and makes its page. */
async function pageOfDemo() {
  const dir = path.join(scratchPath(), 'shop');
  fs.mkdirSync(dir, { recursive: true });
  await succeeds(node([path.join(root, 'docs/examples/shop/run.js'), dir]));
  return pageOfRecording(dir);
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

/** One tab, for test after test. It notes whatever a page logs, throws, shows or asks for. */
class Tab {
  complaints = [];
  #file;

  static async open(browser) {
    const viewport = { width: 1280, height: 720 };
    const context = await browser.newContext({ viewport, timezoneId: 'Asia/Kolkata' });
    const tab = Object.assign(new Tab(), { page: await context.newPage() });
    const { page, complaints } = tab;
    page.on('console', (message) => complaints.push(message.text()));
    page.on('pageerror', (error) => complaints.push(error.stack));
    page.on('dialog', (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
    page.on('request', (sent) => sent.isNavigationRequest() || complaints.push(sent.url()));
    await page.addInitScript(watchCanvas);
    return tab;
  }

  /** Loads the file only if it is not the one on show. */
  async show({ file }, hash = '') {
    if (file === this.#file) {
      await this.page.evaluate((next) => {
        document.activeElement.blur();
        window.history.pushState(null, '', `#${next}`);
        window.dispatchEvent(new window.PopStateEvent('popstate'));
      }, hash);
    } else {
      await this.page.goto(`${pathToFileURL((this.#file = file))}#${hash}`);
    }
    await this.settle();
  }

  /** Waits for the page to catch up. */
  settle() {
    return this.page.evaluate(async () => {
      for (let i = 0; i < 2; i++) await new Promise(window.requestAnimationFrame);
    });
  }

  async texts(selector) {
    await this.settle();
    return this.page.locator(selector).allTextContents();
  }

  async text(selector) {
    return (await this.texts(selector))[0];
  }

  /** The texts of the children of each element. */
  async cells(selector) {
    await this.settle();
    return this.page.$$eval(selector, (rows) =>
      rows.map((row) => [...row.children].map((cell) => cell.textContent)),
    );
  }

  async facts() {
    const list = (await this.cells('#details dl')).flat();
    return Object.fromEntries(list.flatMap((text, i) => (i % 2 ? [] : [[text, list[i + 1]]])));
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Presses Esc, and waits for the earlier view. */
  async escapeTo(view) {
    await this.press('Escape');
    await this.page.waitForSelector(`main[data-view=${view}]`);
  }

  click(selector, text) {
    return this.page.locator(selector, { hasText: text }).first().click();
  }

  /** The texts on the timeline, and where they are. */
  async drawn() {
    await this.settle();
    return this.page.evaluate(() => window.drawn);
  }

  async draws(text) {
    return (await this.drawn()).some((label) => label.text === text);
  }

  async find(text) {
    const all = await this.drawn();
    const found = all.findLast((label) => label.text === text);
    assert.ok(found, `"${text}" is not among ${JSON.stringify(all.map((label) => label.text))}`);
    return found;
  }

  async clickDrawn(text, how) {
    const { x, y } = await this.find(text);
    await this.page.mouse.click(x + 3, y, how);
  }

  async drag(from, to) {
    const { mouse } = this.page;
    await mouse.move(...from);
    await mouse.down();
    await mouse.move(...to, { steps: 2 });
    await mouse.up();
  }
}

/** Whether the page's three digits, such as "4.20 ms", are those of `ns`. */
function assertSays(text, ns) {
  const [amount, unit] = text.replace('≥ ', '').split(' ');
  const shown = amount * UNIT_NS[unit];
  assert.ok(Math.abs(shown - ns) <= ns * 0.00501, `${text} is not ${ns} ns`);
}

const jsonOf = async (...args) => JSON.parse((await succeeds(hitrace([...args, '--json']))).stdout);

module.exports = {
  Tab,
  UNIT_NS,
  assertSays,
  jsonOf,
  launchBrowser,
  pageOf,
  pageOfDemo,
  pageOfRecording,
};
