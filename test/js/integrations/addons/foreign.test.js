'use strict';

// Addons that know nothing of hitrace, and have threads and queues of their own.

const assert = require('node:assert/strict');
const { it } = require('node:test');
const { buildAddon } = require('../../../support/addons');
const { MECHANISMS } = require('../../../support/mechanisms');
const { fixture, recorded, script } = require('../../../support/programs');
const { REGISTER, slicesNamed } = require('../../../support/traced-addons');

const addon = buildAddon(fixture('addons/foreign.c'), { withCore: false });

async function main() {
  const addon = require(process.argv[2]);
  const { hiTraceChain: chain } = require('hitrace');
  const label = (mine) => ({ [mine]: 'own', 0: 'none' })[chain.getId().chainId] ?? 'other';
  const request = (call) =>
    chain.run('request', () => {
      const { chainId } = chain.getId();
      return new Promise((resolve) => call(() => resolve(label(chainId))));
    });
  const together = (call) => Promise.all([1, 2, 3].map(() => request(call)));

  const seen = {
    work: await together(addon.work),
    nested: await together((done) => addon.work(() => addon.work(done))),
    thread: await together((done) => addon.subscribe(done)()),
    queue: await together(addon.enqueue),
    aloneInQueue: await request((done) => [() => {}, done].forEach(addon.enqueue)),
    twoSteps: await request(addon.twoSteps),
  };
  let onPush;
  let push;
  await request((done) => {
    onPush = done;
    push = addon.subscribe(() => onPush());
    push();
  });
  seen.afterwards = await new Promise((resolve) => {
    onPush = () => resolve(label(-1));
    push();
  });
  console.log(JSON.stringify(seen));
  process.exit();
}

const OWN = ['own', 'own', 'own'];
const ALWAYS = { work: OWN, nested: OWN, thread: OWN, afterwards: 'none' };

for (const { title, node, env, options } of MECHANISMS) {
  const run = (...nodeArgs) => recorded(node(), [...nodeArgs, script(main), addon], { env });

  it(`a traced addon calls back in the caller’s chain or in none, ${title}`, options, async () => {
    const { stdout, events } = await run(...REGISTER);
    const queued = { queue: ['own', 'none', 'none'], aloneInQueue: 'own', twoSteps: 'own' };
    assert.deepEqual(JSON.parse(stdout), { ...ALWAYS, ...queued });
    const slices = slicesNamed(events, /(\d+)\.node$/.exec(addon)[1]);
    assert.equal(slices.filter(({ chainId }) => chainId === 0n).length, 2);
  });

  it(`an untraced addon calls back in its creator’s chain, ${title}`, options, async () => {
    const { work, nested, thread, afterwards } = JSON.parse((await run()).stdout);
    assert.deepEqual({ work, nested, thread, afterwards }, ALWAYS);
  });
}
