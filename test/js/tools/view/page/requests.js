'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { IDS } = require('../../../../fixtures/view/story');
const { sample } = require('../../../../support/handmade');
const { node, scratchPath, script } = require('../../../../support/programs');
const { idOf, sliceEvents, writeProcess } = require('../../../../support/scenes');
const { pageOfRecording } = require('../../../../support/view-page');

module.exports = (shared) => {
  test('opens on deaths, stalls, what was stuck before what waited, and then routes', async () => {
    const { tab, story } = shared;
    await tab.show(story);
    const [death, ...headings] = await tab.texts('main h2, main h3');
    assert.match(death, /^program \(pid 4200\) .* after 23:33:21.502 UTC\+05:30$/);
    assert.deepEqual(headings, ['Stalls', 'Unfinished', 'Routes']);
    assert.deepEqual(await tab.texts('#stalls .name'), ['priceBasket (basket.js:41)']);
    assert.deepEqual((await tab.cells('#stalls tbody tr'))[0].slice(1), [
      ...['1', '194 ms', '194 ms', '1 request, 194 ms'],
      `POST /checkout ${IDS.culprit}`,
    ]);
    const [stuck, waiting] = await tab.cells('#open tbody tr');
    assert.deepEqual([stuck[0], stuck[1], waiting[0]], ['spin', 'no end', 'GET /idle']);
    assert.match(stuck.join(), /stuck.*process was killed/);
    assert.doesNotMatch(waiting.join(), /stuck/);
  });

  test('repeats add up to the first cause, and the critical path skips a side call', async () => {
    const { tab, story } = shared;
    await tab.show(story, IDS.queries);
    assert.deepEqual(await tab.cells('#causes tbody tr'), [
      ['400 ms', '93%', '', 'slice', 'select items, 80 times'],
      ['30.0 ms', '7%', '', 'slice', 'render'],
    ]);
    assert.deepEqual(await tab.texts('.fall[role]:not(.critical) .name'), [
      'GET /report/:id',
      'prefetch',
    ]);
    await tab.press('End', 'ArrowUp');
    assert.equal((await tab.facts())['Critical path'], 'slice30.0 ms, 7%');
    await tab.click('#only [value=logs]');
    assert.match((await tab.texts('#waterfall .name')).join(), /^stored \w+$/);
  });

  test('a blocked request has the stack and a link to the request that blocked it', async () => {
    const { tab, story } = shared;
    await tab.show(story, IDS.blocked);
    assert.equal(
      await tab.text('#causes summary'),
      `blocked by priceBasket (basket.js:41), in POST /checkout ${IDS.culprit}`,
    );
    await tab.click('#causes summary .name');
    assert.equal(
      await tab.page.innerText('#causes .stack'),
      'at priceBasket (/app/basket.js:41)\nat checkout (/app/routes.js:9)',
    );
    assert.deepEqual(await tab.texts('.step.blocked'), ['blocked 194 ms']);
    await tab.click('.fall', 'select cart');
    assert.deepEqual(await tab.texts('#details dd p'), ['blocked194 ms, 96%', 'slice7.00 ms, 3%']);
    await tab.click('#causes a');
    assert.equal(await tab.text('#request .id'), IDS.culprit);
    assert.equal(await tab.text('#causes .kind'), 'cpu');
  });

  test('a failed request is named by the error that ended it, not a caught one', async () => {
    const { tab, story } = shared;
    await tab.show(story, IDS.failed);
    assert.equal(await tab.text('#failure'), 'Failed in charge: Error: declined');
    assert.equal(await tab.text('#details h2 span'), 'charge');
    await tab.show(story, IDS.recovered);
    assert.equal(
      await tab.text('#failure'),
      'Recovered from a failure in cache: Error: cache miss',
    );
  });

  test('a request that never answered did not recover', async () => {
    const dir = scratchPath();
    const miss = ['cache', 1, 2, { failed: true, error: 'miss' }];
    writeProcess(dir, sliceEvents(1n, ['GET /hang', 0, undefined, miss]), { state: 'killed' });
    const { tab } = shared;
    await tab.show(await pageOfRecording(dir), idOf(1));
    assert.equal(await tab.text('#failure'), 'Had a failure in cache: miss');
    assert.deepEqual(await tab.texts('#request .badge'), ['stuck', 'unfinished']);
  });

  test('a list gives the start, path and error of each request, and narrows', async () => {
    const { tab, story } = shared;
    await tab.show(story, 'view=requests');
    const rows = await tab.cells('#chains a');
    assert.deepEqual(rows[1], [
      ...['23:33:20.000', '430 ms', '', 'GET /report/:id /report/7'],
      ...['93% select items, 80 times', IDS.queries],
    ]);
    for (const [choice, ids] of Object.entries({
      failed: [IDS.failed],
      recovered: [IDS.recovered],
      unfinished: [IDS.stuck, IDS.waiting],
      logged: [IDS.failed],
    })) {
      await tab.click(`#show [value=${choice}]`);
      assert.deepEqual(await tab.texts('#chains code'), ids);
    }
    assert.deepEqual(await tab.texts('#chains .badge, #chains .why'), [
      ...['failed', 'error log'],
      'Error: declined',
    ]);
  });

  test('logs narrow by level, and a panel that can be widened shows their lines', async () => {
    const { tab, story } = shared;
    await tab.show(story, 'view=logs');
    await tab.click('#level [value=warning]');
    assert.equal((await tab.texts('#entries .name')).at(-1), 'cache swept');
    await tab.click('#level [value=error]');
    assert.equal((await tab.texts('#entries .name')).length, 1);
    await tab.click('#entries .entry');
    assert.equal(
      await tab.page.innerText('#details .message'),
      'it broke\n    at charge (pay.js:3)',
    );

    const width = async () => (await tab.page.locator('#details').boundingBox()).width;
    const { x } = await tab.page.locator('#divider').boundingBox();
    await tab.drag([x + 3, 400], [580, 400]);
    assert.equal(await width(), 700);
    await tab.page.press('#divider', 'ArrowLeft');
    assert.equal(await width(), 740);
    await tab.page.press('#entries', 'Enter');
    assert.deepEqual(await tab.texts('#request .id, #details h2'), [IDS.failed, 'Log line']);
  });

  test('the flame graph has the samples of whatever is chosen', async () => {
    const { tab, story } = shared;
    const inCheckout = ['all', 'checkout', 'priceBasket', 'round'];
    for (const [scope, samples, frames] of [
      ['route=POST+/checkout', '4 samples', inCheckout],
      [`chain=${IDS.culprit}`, '4 samples', inCheckout],
      ['q=checkout', '4 samples', inCheckout],
      [`chain=${IDS.blocked}`, '0 samples', []],
      ['', '5 samples', ['all', 'checkout', 'sweep', 'priceBasket', 'round']],
    ]) {
      await tab.show(story, `view=flame&${scope}`);
      assert.deepEqual(await tab.texts('#samples, .frame'), [samples, ...frames]);
    }
    await tab.press('ArrowDown', 'ArrowDown');
    assert.equal(
      await tab.text('#frame'),
      'priceBasket (/app/basket.js:41) 4 samples, 80%; 60% in itself',
    );
    await tab.press('Enter');
    assert.deepEqual(await tab.texts('.frame'), inCheckout);
    const widths = await tab.page.$$eval('.frame', (all) => all.map(({ style }) => style.width));
    assert.deepEqual(widths, ['100%', '100%', '100%', '25%']);
  });

  test('the flame graph keeps the nameless functions of one file apart', async () => {
    const dir = scratchPath();
    const inHandler = (line, i) =>
      sample(10 * i, 10 * i + 10, { frames: [`(anonymous) /app/routes.js:${line}`] });
    writeProcess(dir, [7, 7, 20].map(inHandler));
    await shared.tab.show(await pageOfRecording(dir), 'view=flame');
    assert.deepEqual(await shared.tab.texts('.frame'), ['all', 'routes.js:7', 'routes.js:20']);
  });

  test('the flame graph of a filtered page has only the chosen samples', async () => {
    const { tab, story } = shared;
    await tab.show(await pageOfRecording(story.dir, '--name', 'POST /checkout'), 'view=flame');
    assert.equal(await tab.text('#samples'), '4 samples');
  });

  test('a death has its error, request and stack, and counts those that only waited', async () => {
    const { tab } = shared;
    const dir = scratchPath();
    const program = script(() => {
      const { hiTraceChain, hiTraceMeter } = require('hitrace');
      for (let i = 0; i < 12; i++) hiTraceChain.run('GET /wait', () => new Promise(() => {}));
      hiTraceChain.run('POST /export', () => {
        hiTraceMeter.startSlice('bystander');
        setImmediate(function buildRows() {
          throw new TypeError('no rows');
        });
        return new Promise(() => {});
      });
    });
    await node(['--require', 'hitrace/register', program], { env: { HITRACE_DIR: dir } });
    await tab.show(await pageOfRecording(dir));
    const [error, request, waiting, stack] = await tab.texts('.death p, .death pre');
    assert.deepEqual([error, waiting], ['TypeError: no rows', '12 other requests were waiting']);
    assert.match(request, /^in POST \/export \w{15}, running for /);
    assert.match(stack, /^at \S*buildRows /);
    assert.equal(await tab.text('#open .name'), 'POST /export');
    await tab.click('.death a');
    assert.deepEqual(
      await tab.texts('#request .name, #left-open a'),
      Array(2).fill('POST /export'),
    );
  });

  test("a slice's details have its attributes, events, error and stack", async () => {
    const { tab, shop } = shared;
    await tab.show(shop, 'view=requests');
    await tab.click('#chains a', 'refund');
    const { tenant, share, urgent, attempt } = await tab.facts();
    assert.deepEqual([tenant, share, urgent, attempt], ['acme', '0.5', 'true', '2']);
    assert.match(await tab.text('#details .attached'), /^retry after /);
    assert.equal(await tab.text('#details .error'), 'RangeError: no such order');
    assert.match(await tab.text('#details .stack'), /\n +at giveBack \(.*shop\.js:\d+/);
  });

  test('a waterfall has its request’s logs, app events and other threads', async () => {
    const { tab, shop } = shared;
    await tab.show(shop, 'view=requests');
    await tab.click('#chains a', 'checkout');
    assert.deepEqual(await tab.texts('#waterfall .name'), [
      ...['checkout', 'paying with vouchers', 'stock', 'price'],
      ...['ask worker', 'inject', 'invoice', 'order_paid'],
    ]);
    assert.equal((await tab.texts('#waterfall .where')).length, 2);
    await tab.click('.fall', 'order_paid');
    assert.match((await tab.facts()).Parameters, /"total":12/);
  });
};
