'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { IDS, MD5 } = require('../../../../fixtures/view/story');

const LINE = '03-17 18:03:20.429  4121-4121  A00000/shop  program  I  ';

module.exports = (shared) => {
  async function search(query) {
    await shared.tab.page.fill('#search', query);
    const found = await shared.tab.texts('#chains code, #entries .name');
    const isId = (text) => Object.values(IDS).includes(text);
    return { ids: found.filter(isId), lines: found.filter((text) => !isId(text)) };
  }

  test('finds a chain by its id in any form', async () => {
    const id = IDS.queries;
    await shared.tab.show(shared.story);
    for (const query of [
      ...[id.toUpperCase(), `0x${id.slice(0, 6)}`, 'c48d', ` "${id}" `, `'${id}'`],
      ...[`chain_id=${id}`, `{"msg":"${MD5}","chain_id":"${id}"}`],
      `${LINE}[${id} 1 0]stored ${MD5}`,
      `${LINE}[${id} 1 0]called ${IDS.failed}`,
      `traceparent: 00-${id.padStart(32, '7')}-00f067aa0ba902b7-01`,
      id.padStart(32, '0').replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
      `file:///trace.html#chain=${id}&row=3`,
    ]) {
      assert.deepEqual((await search(query)).ids, [id], query);
    }
    assert.deepEqual((await search('a111')).ids, [IDS.failed, IDS.recovered]);
    assert.deepEqual((await search(IDS.order77.slice(1))).ids, [IDS.order77]);
  });

  test('finds words, phrases, attributes, routes, pids and lines outside chains', async () => {
    await shared.tab.show(shared.story);
    for (const [query, ids, firstLine] of [
      ['order 77 sent', [IDS.order77], 'order 77 sent'],
      ['"order 77 sent"', [IDS.order77], 'order 77 sent'],
      ['"sent order"', [], undefined],
      ['SENT order', [IDS.order73, IDS.order77], `order 73 sent in ${IDS.order73}`],
      [MD5, [IDS.queries], `stored ${MD5}`],
      ['render prefetch', [IDS.queries], undefined],
      ['render charge', [], undefined],
      ['declined', [IDS.failed], 'POST /pay'],
      ['tenant=acme', [IDS.queries], 'GET /report/:id'],
      ['tenant="acme" render', [IDS.queries], undefined],
      ['tenant=acm', [], undefined],
      ['GET /cart', [IDS.blocked], undefined],
      ['/cart', [IDS.blocked], undefined],
      ['pid 4200', [IDS.waiting, IDS.stuck], 'GET /idle'],
      ['4200', [IDS.waiting, IDS.stuck], 'GET /idle'],
      [`${LINE}[${'1'.repeat(15)} 1 0]order 77 sent`, [], undefined],
      [`${LINE}cache swept`, [], 'cache swept'],
      ['{"level":50,"msg":"it broke\\n    at charge (pay.js:3)"}', [IDS.failed], 'it broke\\n'],
    ]) {
      const found = await search(query);
      assert.deepEqual([found.ids, found.lines[0]?.split('    ')[0]], [ids, firstLine], query);
    }
  });

  test('no filter hides a match in silence, and Enter opens the best one', async () => {
    const { tab, story } = shared;
    await tab.show(story, 'view=requests&show=failed');
    assert.deepEqual((await search(IDS.queries)).ids, [IDS.queries]);
    await tab.click('#show [value=failed]');
    assert.equal(await tab.text('#chains .empty'), 'None of these, but All has 1 request.');
    await search('order 77');
    await tab.press('Enter');
    assert.deepEqual(await tab.texts('#request .id, .message'), [IDS.order77, 'order 77 sent']);
    await search('no such thing');
    assert.match(await tab.text('.empty'), /^Nothing on this page matches "no such thing"/);
  });
};
