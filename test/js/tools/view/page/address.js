'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { IDS } = require('../../../../fixtures/view/story');

module.exports = (shared) => {
  test('an address names a chain in any form, or gets a message', async () => {
    const { tab, story } = shared;
    for (const hash of ['c48d', 'C48D0F', `0x${IDS.queries}`, `%22${IDS.queries}%22`, 'c']) {
      await tab.show(story, hash);
      assert.equal(await tab.text('#request .id'), IDS.queries, hash);
    }
    for (const [hash, message] of [
      ['a111', /^Several ids start with "a111"/],
      ['beef', /^No chain here has the id "beef"/],
      ['route=GET+/none', /^No route here is called "GET \/none"/],
      ['view=flame&chain=%E0%A4', /^No chain here/],
    ]) {
      await tab.show(story, hash);
      assert.match(await tab.text('.empty'), message);
    }
    await tab.show(story, 'view=timeline&row=-1e9&span=x&from=1e99&panel=NaN&folds=_');
    await tab.find('queued');
  });

  test('a double click opens a request, and nothing in it', async () => {
    const { tab, story } = shared;
    await tab.show(story, 'view=requests');
    await tab.page.locator('#chains a', { hasText: 'GET /idle' }).dblclick();
    assert.equal(await tab.text('#request .id'), IDS.waiting);
    await tab.escapeTo('requests');
  });

  test('Esc and Back restore the zoom, selection and folds, and end a search', async () => {
    const { tab, story } = shared;
    const { page } = tab;
    await tab.show(story, 'view=timeline');
    await tab.clickDrawn('program #2');
    await tab.clickDrawn('GET /cart');
    await tab.press('w', 'w');
    const look = async () => [await tab.drawn(), await tab.facts()];
    const before = await look();
    await tab.press('/');
    await page.keyboard.type('render');
    await tab.press('Enter');
    assert.equal(await tab.text('#request .id'), IDS.queries);

    const entries = await page.evaluate(() => window.history.length);
    await tab.escapeTo('search');
    assert.equal(await page.inputValue('#search'), 'render');
    await page.goBack();
    assert.deepEqual(await look(), before);
    assert.equal(await page.inputValue('#search'), '');
    assert.equal(await page.evaluate(() => window.history.length), entries);
  });

  test('a reload keeps the view and the theme, and a button copies the link', async () => {
    const { tab, story } = shared;
    const { page } = tab;
    const brightness = async () => {
      await tab.settle();
      return page.$eval(
        '#timeline',
        (canvas) => canvas.getContext('2d').getImageData(2, 2, 1, 1).data[0],
      );
    };
    await page.emulateMedia({ colorScheme: 'dark' });
    await tab.show(story, 'view=timeline');
    assert.ok((await brightness()) < 50);
    await tab.click('#theme');
    await tab.press('w');
    const drawn = await tab.drawn();

    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await tab.click('#copy');
    await page.locator('#copy', { hasText: 'Copied' }).waitFor();
    assert.equal(await page.evaluate(() => window.navigator.clipboard.readText()), page.url());
    await page.reload();
    assert.ok((await brightness()) > 200);
    const labels = (all) => all.map(({ text }) => text);
    assert.deepEqual(labels(await tab.drawn()), labels(drawn));
    assert.equal(await tab.text('#started'), '2030-03-17 23:33:20 UTC+05:30');
  });
};
