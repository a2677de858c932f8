'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { assertSays, jsonOf, pageOfDemo } = require('../../../../support/view-page');

module.exports = (shared) => {
  test('agrees with report on the header, and with chain on each slowest request', async () => {
    const { tab } = shared;
    const demo = await pageOfDemo();
    const report = await jsonOf('report', demo.dir);
    await tab.show(demo);
    const [length, events, processes] = (await tab.text('#totals')).split(' · ');
    assertSays(length, report.durationNs);
    assert.equal(events, `${report.events.toLocaleString('en')} events`);
    assert.equal(parseInt(processes), report.processes);
    assert.deepEqual(
      await tab.texts('#routes .name'),
      report.routes.map(({ name }) => name),
    );

    for (const { slowestChainId } of report.routes) {
      const chain = await jsonOf('chain', slowestChainId, demo.dir);
      await tab.show(demo, slowestChainId);
      assert.equal(await tab.text('#request .name'), chain.name);
      assertSays(await tab.text('#request .length'), chain.durationNs);
      const badges = await tab.texts('#request .badge');
      assert.equal(badges.includes('failed'), chain.status === 'failed');
      const rows = await tab.cells('#causes tbody tr');
      assert.equal(rows.length, chain.causes.length);
      chain.causes.forEach(({ kind, name, ns, byChainId = '' }, i) => {
        const [time, , , shownKind, words] = rows[i];
        assertSays(time, ns);
        assert.equal(shownKind, kind);
        assert.ok(words.includes(name) && words.includes(byChainId), `${words} lacks ${name}`);
      });
    }
  });
};
