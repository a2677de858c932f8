'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { scratchPath } = require('../../../../support/programs');
const { sliceEvents, writeProcess } = require('../../../../support/scenes');
const { assertSays, jsonOf, pageOfRecording } = require('../../../../support/view-page');

const ORDERS = 'GET /orders/:id';

module.exports = (shared) => {
  test("has report's table for 20,000 requests, with a typical one a click away", async () => {
    const { tab, routes } = shared;
    const report = await jsonOf('report', routes.dir);
    await tab.show(routes);
    const rows = await tab.cells('#routes tbody tr');
    assert.equal(rows.length, 10);
    report.routes.forEach((route, i) => {
      assert.deepEqual(rows[i].slice(0, 3), [route.name, '2,000', String(route.failed)]);
      ['p50Ns', 'p99Ns', 'maxNs'].forEach((key, at) => assertSays(rows[i][3 + at], route[key]));
    });
    const painted = await tab.page.$$eval(
      '#routes canvas',
      (all) => all.filter((canvas) => canvas.width === canvas.clientWidth).length,
    );
    assert.equal(painted, 20);
    await tab.click('#routes th button', 'Failed');
    assert.equal(await tab.text('#routes .name'), 'POST /pay');
    await tab.click('#routes td:nth-child(4) a');
    const pay = report.routes.find(({ name }) => name === 'POST /pay');
    assert.equal(await tab.text('#request .id'), pay.typicalChainId);
  });

  test('a route sets its slow requests beside typical ones, and lists those in a box', async () => {
    const { tab, routes } = shared;
    await tab.show(routes);
    await tab.click('#routes .name', /^GET \/orders\/:id$/);
    assert.equal(await tab.text('#comparison .name'), 'select');
    const count = async () => Number((await tab.text('#show b')).replace(',', ''));
    assert.equal(await count(), 2000);

    const { x, y, width, height } = await tab.page.locator('#latency').boundingBox();
    await tab.drag([x + 2, y + 1], [x + width - 2, y + height / 2]);
    const upper = await count();
    assert.ok(upper > 0 && upper < 2000, `${upper} are in the upper half`);
    assert.equal(parseInt((await tab.text('#tooltip b')).replace(',', '')), upper, 'in the plot');
    await tab.press(...Array(8).fill('ArrowDown'));
    assert.equal(await count(), 2000);
    await tab.press('ArrowRight');
    assert.ok((await count()) < 2000);
    await tab.click('#clear');
    assert.equal(await count(), 2000);
  });

  test('plots by the clock, and only the part of a long recording that has requests', async () => {
    const { tab } = shared;
    const dir = scratchPath();
    const hour = 3_600_000;
    const request = (_, i) =>
      sliceEvents(BigInt(i + 2), [
        'GET',
        hour + 2000 * i,
        hour + 2000 * i + 5,
        { kind: 'server', attributes: { 'url.path': `/a/${i}` } },
      ]);
    const all = [
      sliceEvents(1n, ['socket', 0, hour + 60_000]),
      ...Array.from({ length: 30 }, request),
    ];
    writeProcess(dir, all.flat());
    await tab.show(await pageOfRecording(dir));
    assert.deepEqual(await tab.texts('div.over-time i'), ['00:33:30', '00:34:00']);
    await tab.press('5');
    await tab.find('00:33:30');
    await tab.press('1');
    await tab.click('#routes .name', 'GET /a/*');
    await tab.page.press('#latency', 'ArrowLeft');
    assert.deepEqual(await tab.texts('#chains .path'), [' /a/27', ' /a/28', ' /a/29']);
    await tab.click('#chains a');
    assert.match(await tab.text('#details dd a'), /^GET \/a\/27 /);
  });

  test('a long list is one stop for Tab, and comes back as it was left', async () => {
    const { tab, routes } = shared;
    const focused = () => tab.page.evaluate(() => document.activeElement.id);
    await tab.show(routes, 'view=logs');
    assert.equal(await focused(), 'entries');
    await tab.press('Tab');
    assert.equal(await focused(), 'divider');
    assert.equal(
      await tab.page.$eval(':focus', (at) => window.getComputedStyle(at).outlineStyle),
      'solid',
    );

    await tab.press('2', 'End', 'PageUp', 'PageUp', 'ArrowDown');
    const look = async () => [
      await tab.texts('#chains code'),
      await tab.text('[aria-selected=true] code'),
    ];
    const before = await look();
    assert.ok(before[0].length < 40);
    await tab.press('Enter');
    assert.equal(await tab.text('#request .id'), before[1]);
    await tab.escapeTo('requests');
    assert.deepEqual([await look(), await focused()], [before, 'chains']);
  });

  test("the filter's options choose the chains that they do for report", async () => {
    const { tab, routes } = shared;
    for (const options of [['--failed'], ['--name', ORDERS, '--slower-than', '1ms']]) {
      const report = await jsonOf('report', routes.dir, ...options);
      await tab.show(await pageOfRecording(routes.dir, ...options));
      const rows = await tab.cells('#routes tbody tr');
      const [{ name, count, slowestChainId }] = report.routes;
      assert.deepEqual(
        rows.map((row) => row.slice(0, 2)),
        [[name, count.toLocaleString('en')]],
      );
      assert.ok((await tab.text('#filter')).includes(options[0]));
      await tab.press('2');
      assert.deepEqual(
        [await tab.text('#show b'), await tab.text('#chains code')],
        [rows[0][1], slowestChainId],
      );
    }
  });
};
