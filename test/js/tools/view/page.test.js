'use strict';

// Chromium is slow to start, so the parts in page/ share one tab, and the pages made here.

const assert = require('node:assert/strict');
const { after, afterEach, before, describe } = require('node:test');
const { writeStory } = require('../../../fixtures/view/story');
const { fixture, scratchPath } = require('../../../support/programs');
const { needs } = require('../../../support/tools');
const { Tab, launchBrowser, pageOf, pageOfRecording } = require('../../../support/view-page');

describe('the page', needs('chromium'), () => {
  const shared = {};
  let browser;
  before(async () => {
    const dir = scratchPath('-story');
    writeStory(dir);
    [browser, shared.story, shared.shop, shared.routes] = await Promise.all([
      launchBrowser(),
      pageOfRecording(dir),
      pageOf([fixture('view/shop.js')]),
      pageOf([fixture('view/routes.js'), '20000']),
    ]);
    shared.tab = await Tab.open(browser);
  });
  after(() => browser?.close());

  for (const part of ['requests', 'search', 'address', 'routes', 'timeline', 'input', 'demo']) {
    describe(part, () => {
      afterEach(() => assert.deepEqual(shared.tab.complaints.splice(0), []));
      require(`./page/${part}`)(shared);
    });
  }
});
