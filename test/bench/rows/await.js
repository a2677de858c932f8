'use strict';

const assert = require('node:assert/strict');
const { timeEach } = require('../measure');
const { installEmptyHooks } = require('../tracers');

/** `read` gives the context, which must last through the awaits. */
async function timeAwaits(scale, read = () => {}) {
  const before = read();
  const { ns } = await timeEach(3e6 * scale, async (size) => {
    for (let index = 0; index < size; index++) await index;
    assert.equal(read(), before);
  });
  return ns;
}

const chainOf =
  ({ hiTraceChain }) =>
  () =>
    hiTraceChain.getId().chainId;
const ratioOf = (a, b, atMost) => ({ of: `${a} / ${b}`, ratio: (m) => m[a] / m[b], atMost });
// From Node 24 on, AsyncLocalStorage uses no hooks.
const storageUsesHooks = Number.parseInt(process.versions.node) < 24;

module.exports = [
  {
    name: 'await',
    title: 'One await',
    unit: 'ns',
    sides: {
      bare: ({ scale }) => timeAwaits(scale),
      'empty hooks'({ scale }) {
        installEmptyHooks();
        return timeAwaits(scale);
      },
      AsyncLocalStorage({ scale }) {
        const storage = new (require('node:async_hooks').AsyncLocalStorage)();
        return storage.run({}, () => timeAwaits(scale, () => storage.getStore()));
      },
      'in a chain'({ scale }) {
        const hitrace = require('../../..');
        return hitrace.hiTraceChain.run('bench', () => timeAwaits(scale, chainOf(hitrace)));
      },
      'no chain': ({ scale }) => timeAwaits(scale, chainOf(require('../../..'))),
      'hitrace/meter'({ scale }) {
        require('hitrace/meter');
        return timeAwaits(scale);
      },
    },
    targets: [
      ratioOf('in a chain', 'AsyncLocalStorage', storageUsesHooks ? 1.5 : 1.2),
      storageUsesHooks ? ratioOf('no chain', 'in a chain', 1) : ratioOf('no chain', 'bare', 1.05),
      // The same code runs on both sides, so this allows only for noise.
      ratioOf('hitrace/meter', 'bare', 1.05),
    ],
  },
];
