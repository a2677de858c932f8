'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { asyncBegin, asyncEnd, inChunks, writeRecording } = require('../../../../support/handmade');
const { eventsIn, scratchPath } = require('../../../../support/programs');
const { UNIT_NS, assertSays, pageOfRecording } = require('../../../../support/view-page');

module.exports = (shared) => {
  test("a counter's spike is read by pointer and by key, and flattens nothing", async () => {
    const { tab, story } = shared;
    await tab.show(story, 'view=timeline');
    const { y } = await tab.find('0 to 950');
    await tab.page.mouse.move((await tab.find('GET /report/:id')).x - 3, y);
    assert.equal(await tab.text('#tooltip .muted'), '950 at 23:33:20.002');
    await tab.press(...Array(7).fill('ArrowDown'));
    assert.equal((await tab.facts()).Value, '950');
    await tab.press('ArrowRight');
    assert.equal((await tab.facts()).Value, '2');
    await tab.page.mouse.move(600, y);
    await tab.press('w');
    await tab.find('0 to 16');
  });

  test('overlapping slices get lanes of their own, and their own details', async () => {
    const { tab, shop } = shared;
    await tab.show(shop, 'view=timeline');
    const lanes = await Promise.all(['checkout', 'stock', 'price'].map((name) => tab.find(name)));
    assert.equal(new Set(lanes.map(({ y }) => y)).size, 3);
    await tab.clickDrawn('stock');
    const { Duration, Category, Arguments, Inside } = await tab.facts();
    assert.deepEqual([Category, Arguments, Inside], ['db', 'sku=77', 'checkout']);
    assertSays(
      Duration,
      Number(eventsIn(shop.dir).findLast(({ name }) => name === 'stock').duration),
    );
    await tab.clickDrawn('invoice', { clickCount: 2 });
    assert.deepEqual(await tab.texts('#request .name, #details h2'), ['checkout', 'invoice']);
  });

  test("a request's arrows can be followed to a thread with a name of its own", async () => {
    const { tab, shop } = shared;
    await tab.show(shop, 'view=requests');
    await tab.click('#chains a', 'checkout');
    await tab.click('.actions a', 'Timeline');
    assert.equal(await tab.draws('✕ refund'), false);
    await tab.clickDrawn('invoice');
    assert.match((await tab.facts()).Thread, /^(thread 2|WorkerThread) /);
    await tab.click('dt:text("Arrow from") + dd a');
    const facts = await tab.facts();
    assert.deepEqual([facts['Arrow to'], facts.Thread.split(' ')[0]], ['invoice', 'main']);
  });

  test('zooms and pans by wheel, drag, keys and the strip', async () => {
    const { tab, shop } = shared;
    const { mouse, keyboard } = tab.page;
    await tab.show(shop, 'view=timeline');
    const span = async () => {
      const [amount, unit] = (await tab.text('#range')).split(' ');
      return amount * UNIT_NS[unit];
    };
    const movedBy = async (action) => {
      const from = (await tab.find('price')).x;
      await action();
      return (await tab.find('price')).x - from;
    };
    const whole = await span();
    const { x, y } = await tab.find('price');
    await mouse.move(x - 5, y);
    await keyboard.down('Control');
    const drift = await movedBy(() => mouse.wheel(0, -100));
    await keyboard.up('Control');
    assert.ok((await span()) < whole * 0.8);
    assert.ok(Math.abs(drift) <= 2, 'what is under the pointer stays there');
    assert.ok(Math.abs((await movedBy(() => tab.drag([x, y], [x - 30, y]))) + 30) <= 1);
    assert.ok(Math.abs((await movedBy(() => mouse.wheel(-20, 0))) - 20) <= 1);
    assert.ok((await movedBy(() => tab.press('d'))) < -20);

    await tab.press('0', 'w');
    assert.ok((await span()) < whole * 0.8);
    await tab.click('#zoom-out');
    assert.equal(await span(), whole);
    const strip = (await tab.page.locator('#strip').boundingBox()).y + 10;
    await tab.drag([600, strip], [700, strip]);
    assert.ok((await span()) < whole / 5);
  });

  test('folds many lanes into a band that opens, and keeps their names in sight', async () => {
    const { tab } = shared;
    const dir = scratchPath();
    const task = (_, i) => [asyncBegin(i, `task ${i}`, i), asyncEnd(400, `task ${i}`, i)];
    writeRecording(dir, inChunks(Array.from({ length: 80 }, task).flat()));
    await tab.show(await pageOfRecording(dir), 'view=timeline');
    assert.deepEqual([await tab.draws('task 5'), await tab.draws('task 18')], [true, false]);
    await tab.clickDrawn('64 more lanes');
    assert.equal(await tab.draws('task 18'), true);
    await tab.page.$eval('#scroller', (scroller) => scroller.scrollTo(0, 1e4));
    await tab.find('task 79');
    const [ruler, process, thread] = await Promise.all(
      ['Time', 'program', 'main'].map((name) => tab.find(name)),
    );
    assert.ok(ruler.y < process.y && process.y < thread.y);
  });
};
