'use strict';

// Draws docs/images/view.png: the demo's slowest cart, on the page of `hitrace view`.
// Usage, after a build: node test/draw-view.js

const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { root } = require('./support/programs');
const { launchBrowser, pageOfDemo } = require('./support/view-page');

async function main() {
  const { file } = await pageOfDemo();
  const browser = await launchBrowser();
  try {
    const viewport = { width: 1200, height: 600 };
    const page = await browser.newPage({ viewport, deviceScaleFactor: 1.5 });
    await page.goto(`${pathToFileURL(file)}#route=GET+/cart/:id`);
    await page.getByText('Slowest request').click();
    await page.locator('.fall:has(.step.blocked)').first().click();
    await page.screenshot({ path: path.join(root, 'docs/images/view.png') });
  } finally {
    await browser.close();
  }
}

main();
