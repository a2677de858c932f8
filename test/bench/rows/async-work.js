'use strict';

// The round trip of async work that does nothing, in an addon that knows nothing of hitrace.

const fs = require('node:fs');
const path = require('node:path');
const { assertRecorded, timeEach } = require('../measure');
const { installEmptyHooks } = require('../tracers');

const COUNT = 40_000;

function timeRoundTrips(shared, scale) {
  const run = require(path.join(shared, 'empty.node'));
  return timeEach(COUNT * scale, async (batch) => {
    for (let index = 0; index < batch; index++) await run();
  });
}

module.exports = [
  {
    name: 'async-work',
    title: 'Round trip of empty async work, recording, inside a chain',
    unit: 'ns',
    prepare({ dir }) {
      const { buildAddon } = require('../../support/addons');
      const source = path.join(__dirname, '../../fixtures/addons/empty-work.c');
      const addon = buildAddon(source, { flags: ['-O2'], withCore: false });
      fs.copyFileSync(addon, path.join(dir, 'empty.node'));
    },
    sides: {
      async hitrace({ dir, shared, scale }) {
        require('../../../js/register');
        const { hiTraceChain, recorder } = require('../../..');
        recorder.start({ dir });
        const { ns, total } = await hiTraceChain.run('bench', () => timeRoundTrips(shared, scale));
        recorder.stop();
        const isRun = (event) => event.type === 'end' && event.name === 'empty' && event.spanId > 0;
        assertRecorded(dir, total, isRun);
        return ns;
      },
      async 'empty hooks'({ shared, scale }) {
        installEmptyHooks();
        return (await timeRoundTrips(shared, scale)).ns;
      },
      untraced: async ({ shared, scale }) => (await timeRoundTrips(shared, scale)).ns,
    },
    targets: [{ of: 'hitrace / untraced', ratio: (m) => m.hitrace / m.untraced, atMost: 1.1 }],
  },
];
