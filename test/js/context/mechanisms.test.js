'use strict';

// What is particular to V8 carrying the context. These run the newest Node, whichever runs them.

const assert = require('node:assert/strict');
const { describe, it } = require('node:test');
const { readRecording } = require('../../..');
const { buildAddon } = require('../../support/addons');
const { report, rounds } = require('../../support/long-run');
const { fixture, recorded, script } = require('../../support/programs');
const { sanitizedNode } = require('../../support/sanitized-node');
const { needs, tool } = require('../../support/tools');

const onNewest = (main, { nodeArgs = [], env } = {}) =>
  recorded(tool('node26'), [...nodeArgs, script(main)], { env });

function mechanismsOf(dir) {
  const recording = readRecording(dir);
  Array.from(recording);
  return recording.processes.map(({ context }) => context);
}

describe('on the newest Node', needs('node26'), () => {
  it('V8 carries the id unless it must not or cannot, and the recording says so', async () => {
    const main = async () => {
      const { promiseHooks } = require('node:v8');
      const { createHook } = promiseHooks;
      let hooksPromises = false;
      promiseHooks.createHook = (hooks) => ((hooksPromises = true), createHook(hooks));
      const { hiTraceChain: chain } = require('hitrace');
      const isKept = await chain.run('job', async () => {
        const { chainId } = chain.getId();
        await new Promise(setImmediate);
        return chain.getId().chainId === chainId;
      });
      console.log(isKept, hooksPromises);
    };
    const hideV8 = buildAddon(fixture('context/hide-v8.c'), { withCore: false, flags: ['-ldl'] });
    const misspelt = /^hitrace: ignoring HITRACE_CONTEXT=hoks: expected auto\|hooks\n$/;
    for (const [mechanism, options, warning = /^$/] of [
      ['v8', {}],
      ['v8', { env: { HITRACE_CONTEXT: 'hoks' } }, misspelt],
      ['hooks', { env: { HITRACE_CONTEXT: ' "Hooks"\r' } }],
      ['hooks', { env: { LD_PRELOAD: hideV8 } }],
      ['hooks', { nodeArgs: ['--no-async-context-frame'] }],
    ]) {
      const { stdout, stderr, dir } = await onNewest(main, options);
      assert.deepEqual(mechanismsOf(dir), [mechanism]);
      assert.equal(stdout, `true ${mechanism === 'hooks'}\n`);
      assert.match(stderr, warning);
    }
  });

  it('the id and the program’s stores leave each other alone, also in a vm context', async () => {
    const main = async () => {
      const assert = require('node:assert/strict');
      const { AsyncLocalStorage } = require('node:async_hooks');
      const { hiTraceChain: chain, hiTraceMeter: meter } = require('hitrace');
      const stores = Array.from({ length: 9 }, () => new AsyncLocalStorage());
      const id = chain.run('job', () => {
        stores.forEach((store, index) => store.enterWith(index));
        return chain.getId();
      });
      assert.deepEqual([stores[8].getStore(), chain.getId().chainId], [8, 0n]);
      stores[0].run('inner', () => chain.setId(id));
      stores[1].disable();
      chain.run('disabling', () => stores[2].disable());
      assert.deepEqual([stores[2].getStore(), stores[3].getStore()], [undefined, 3]);
      const sandbox = { mark: () => meter.traceByValue('seen', stores[0].getStore()) };
      await require('node:vm').runInNewContext('(async () => { await 0; mark(); })()', sandbox);
      console.log(String(id.chainId));
    };
    const { stdout, events } = await onNewest(main);
    const seen = events.filter(({ name }) => name === 'seen');
    assert.deepEqual(
      seen.map(({ chainId, value }) => [chainId, value]),
      [[BigInt(stdout), 0]],
    );
  });

  // Building the addon again for the sanitizer takes too long for the short run.
  for (const sanitizer of rounds([''], ['', 'ASan'])) {
    const suffix = sanitizer && `, under ${sanitizer}`;
    it(`a marker where JS must not run has the right chain, and runs none${suffix}`, async () => {
      const newest = tool('node26');
      const { command, env } = sanitizer ? sanitizedNode(sanitizer, newest) : { command: [newest] };
      const addon = buildAddon(fixture('context/unsafe.c'), { flags: ['-Wno-cpp'] });
      const args = [...command.slice(1), '--expose-gc', fixture('context/unsafe.js'), addon];
      const { stdout, stderr, events, dir } = await recorded(command[0], args, { env });
      assert.deepEqual([stderr, mechanismsOf(dir)], ['', ['v8']]);

      const { places, tagged } = JSON.parse(stdout);
      const onMain = events.filter(({ tid, pid }) => tid === pid);
      const chainsOf = (name, from = onMain) =>
        from.filter((event) => event.name === name).map(({ chainId }) => String(chainId));
      for (const name of ['here', 'raised', 'finalizer']) {
        assert.deepEqual(chainsOf(name), [places], name);
      }
      assert.deepEqual([chainsOf('thread', events), chainsOf('cleanup')], [['0'], ['0']]);
      assert.equal(chainsOf('cleanup', events).length, 4);
      assert.equal(chainsOf('finalizer', events).length, 4);

      const timed = onMain.filter(({ name, value }) => name === 'timed' && value !== 0);
      assert.ok(timed.length > 0);
      for (const { value, chainId } of timed) assert.equal(String(chainId), tagged[value - 1]);
      report(`Unsafe places${suffix}`, `${timed.length} markers in signal handlers`);
    });
  }

  it('requests leave the heap flat', async () => {
    const main = async () => {
      const { hiTraceChain: chain, hiTraceMeter: meter } = require('hitrace');
      const query = async () => void (await null, chain.getId());
      const request = () => chain.run('request', () => meter.trace('query', query));
      const heaps = [];
      for (const count of [20_000, Number(process.env.COUNT)]) {
        for (let done = 0; done < count; done += 100) {
          await Promise.all(Array.from({ length: 100 }, request));
          await new Promise(setImmediate);
        }
        globalThis.gc();
        heaps.push(process.memoryUsage().heapUsed);
      }
      console.log(heaps[1] - heaps[0]);
    };
    const count = rounds(100_000, 1_000_000);
    const env = { COUNT: `${count}`, HITRACE_MODE: 'ring', HITRACE_SIZE_KB: '256' };
    const { stdout } = await onNewest(main, { nodeArgs: ['--expose-gc'], env });
    assert.ok(Number(stdout) < 400_000, stdout);
    report('Heap', `grew by ${Number(stdout)} bytes over ${count} requests`);
  });
});
