'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { nativeDir } = require('../../../js/support/native-dir');
const { buildAddon } = require('../../support/addons');
const { BINARIES } = require('../../support/packaging');
const programs = require('../../support/programs');
const { slicesNamed, workAddon } = require('../../support/traced-addons');

const { node, recorded, recordedScript, root, scratchPath, script, succeeds } = programs;

/** One marker and one piece of async work, in a chain. */
async function useOnce({ hiTraceChain, hiTraceMeter }, addon) {
  await hiTraceChain.run('outer', async () => {
    await new Promise((done) => addon.queue(addon.create('job', 1, done)));
    hiTraceMeter.trace('marker', () => {});
  });
}

function assertEachOnce(events, count) {
  const chainsOf = (name) => slicesNamed(events, name).map(({ chainId }) => chainId);
  assert.equal(new Set(chainsOf('outer')).size, count);
  for (const name of ['job (waiting)', 'job', 'inside', 'marker']) {
    assert.deepEqual(chainsOf(name), chainsOf('outer'), name);
  }
}

test('many jest files in one process', async () => {
  const dir = scratchPath('-jest');
  fs.mkdirSync(dir);
  for (let index = 0; index < 6; index++) {
    fs.writeFileSync(
      path.join(dir, `${index}.test.js`),
      `require('hitrace/register');
      test('traces', () => (${useOnce})(require('hitrace'), require(process.env.ADDON)));`,
    );
  }
  const config = { rootDir: dir, transform: {}, cacheDirectory: path.join(dir, 'cache') };
  const jest = [require.resolve('jest/bin/jest'), '--runInBand', '--no-watchman'];
  const { events, stderr } = await recorded(
    process.execPath,
    [...jest, `--config=${JSON.stringify(config)}`],
    { env: { ADDON: workAddon() } },
  );
  assert.match(stderr, /Tests: +6 passed/);
  assert.doesNotMatch(stderr, /hitrace:/);
  assertEachOnce(events, 6);
});

test('clearing require.cache doubles no marker and piles up no hook', async () => {
  const source = `
    const assert = require('node:assert/strict');
    let hookCount = 0;
    for (const owner of [require('node:async_hooks'), require('node:v8').promiseHooks]) {
      const { createHook } = owner;
      owner.createHook = (options) => (hookCount++, createHook(options));
    }
    (async () => {
      let first;
      for (let round = 0; round < 20; round++) {
        for (const file of Object.keys(require.cache)) delete require.cache[file];
        require('hitrace/register');
        await (${useOnce})(require('hitrace'), require(process.argv[2]));
        first ??= [hookCount, process.dlopen];
        assert.ok(hookCount > 0);
        assert.deepEqual([hookCount, process.dlopen], first);
      }
    })();`;
  const { events, stderr } = await recordedScript(source, { args: [workAddon()] });
  assert.equal(stderr, '');
  assertEachOnce(events, 20);
});

function copyPackage() {
  const dir = scratchPath('-copy');
  for (const name of ['js', 'package.json']) {
    fs.cpSync(path.join(root, name), path.join(dir, name), { recursive: true });
  }
  for (const name of BINARIES) {
    fs.cpSync(path.join(nativeDir, name), path.join(dir, 'build/Release', name));
  }
  return dir;
}

test('two copies and an addon that links the core share all, in any order', async () => {
  const [a, b, addon] = [root, copyPackage(), workAddon('-DHEADER_FIRST')];
  const main = () => {
    const loaded = process.argv.slice(2).map((name) => {
      if (!name.endsWith('.node')) require(`${name}/js/register`);
      return require(name);
    });
    const addon = loaded.find((exports) => exports.queue);
    const [first, second] = loaded.filter((exports) => exports !== addon);
    first.hiTraceChain.run('outer', async () => {
      await new Promise((done) => addon.queue(addon.create('job', 1, done)));
      second.hiTraceMeter.trace('marker', () => {});
    });
  };
  const orders = [[a, b, addon], [b, a, addon], [a, addon, b], [b, addon, a], [addon, b, a]];
  for (const args of [...orders, [addon, a, b]]) {
    const { events, stderr, dir } = await recordedScript(main, { args });
    assert.deepEqual([stderr, fs.readdirSync(dir).length], ['', 1]);
    assertEachOnce(events, 1);
  }
});

test('a core of another version that came first gets a warning with both paths', async () => {
  // Our core, but for the function that says whether its internals are the ones expected.
  const source = script('void *hitrace__addon_binding(void) { return 0; }', '.c');
  const otherCore = buildAddon(source, { withCore: false });
  const main = () => {
    require('hitrace/register');
    console.log(require('hitrace').hiTraceChain.run('outer', () => 'still runs'));
  };
  const env = { LD_PRELOAD: otherCore };
  const { stdout, stderr } = await succeeds(node([script(main)], { env }));
  assert.equal(stdout, 'still runs\n');
  assert.ok(stderr.includes(otherCore) && stderr.includes(`${nativeDir}/hitrace.node`), stderr);
});
