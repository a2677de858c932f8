'use strict';

// Random programs, whose every look at the id must agree with a model of the rules.

const assert = require('node:assert/strict');
const { it } = require('node:test');
const { buildAddon, probeAddon } = require('../../support/addons');
const { report, rounds, seed } = require('../../support/long-run');
const { MECHANISMS } = require('../../support/mechanisms');
const { exec, fixture, scratchPath, script, succeeds } = require('../../support/programs');

const count = rounds(150, 2000);
const addons = {
  PROBE_ADDON: probeAddon(),
  WORK_ADDON: buildAddon(fixture('addons/work.c'), {
    flags: ['-DHEADER_FIRST', fixture('addons/channels.c')],
  }),
};
const otherHooks = script(() => {
  new (require('node:async_hooks').AsyncLocalStorage)().enterWith(1);
  require('node:async_hooks').createHook({ init() {} }).enable();
});
const settings = {
  'not recording': {},
  recording: { records: true },
  'beside other hooks': { nodeArgs: ['--require', otherHooks] },
};

for (const mechanism of MECHANISMS) {
  Object.entries(settings).forEach(([setting, { records, nodeArgs = [] }], index) => {
    const title = `${mechanism.title}, ${setting}`;
    it(`random programs follow the id rules, ${title}`, mechanism.options, async () => {
      const first = seed * 100_000 + index * count;
      const args = [...nodeArgs, fixture('random-programs/main.js'), String(first), String(count)];
      const dir = records ? scratchPath() : undefined;
      const env = { ...addons, ...mechanism.env, HITRACE_LOG: 'off', HITRACE_DIR: dir };
      const { stdout, stderr } = await succeeds(
        exec(mechanism.node(), args, { env, timeout: 500_000 }),
      );
      assert.equal(stderr, '');
      assert.ok(Number(stdout) > 10 * count, stdout);
      report(`Id rules, ${title}`, `${count} programs, ${Number(stdout)} observations`);
    });
  });
}
