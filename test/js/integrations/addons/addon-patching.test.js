'use strict';

const assert = require('node:assert/strict');
const path = require('node:path');
const { test } = require('node:test');
const { buildAddon } = require('../../../support/addons');
const { run } = require('../../../support/packaging');
const { fixture, node, recordedScript, script, succeeds } = require('../../../support/programs');
const {
  REGISTER,
  runWithAddon,
  slicesNamed,
  workAddon,
} = require('../../../support/traced-addons');

const HARDENED = ['-fno-plt', '-Wl,-z,relro,-z,now'];

/** Prints whether async work, and a call of a thread-safe function, had the chain. */
async function printReach({ addon, chain, submit }) {
  let onCall;
  const channel = addon.open(() => onCall(chain.getId()));
  await chain.run('submitter', async () => {
    const { execute } = await submit('job').done;
    addon.send(channel, 1);
    const called = await new Promise((resolve) => (onCall = resolve));
    console.log([execute, called].map((id) => id.chainId === chain.getId().chainId).join());
  });
  addon.close(channel);
}

async function assertReach(options, isTraced) {
  const result = await runWithAddon({ nodeArgs: REGISTER, ...options }, printReach);
  assert.equal(result.stdout, `${isTraced},${isTraced}\n`);
  assert.equal(slicesNamed(result.events, 'job').length, Number(isTraced));
  return result;
}

test('an addon with full RELRO and no PLT is patched, and sealed again', async () => {
  const addon = workAddon(...HARDENED);
  assert.match(run('readelf', ['-rW', addon]), /GLOB_DAT.*napi_queue_async_work/);
  assert.equal((await assertReach({ addon }, true)).stderr, '');

  const printProtections = () => {
    const maps = require('node:fs').readFileSync('/proc/self/maps', 'utf8').split('\n');
    for (const line of maps) if (line.endsWith(process.env.ADDON)) console.log(line.split(' ')[1]);
  };
  const before = await runWithAddon({ addon }, printProtections);
  const after = await runWithAddon({ addon, nodeArgs: REGISTER }, printProtections);
  assert.match(before.stdout, /r--p\nrw-p/);
  assert.equal(after.stdout, before.stdout);
});

test('an addon that looks Node-API up with dlsym is patched, and finds all else', async () => {
  const addon = workAddon('-DLOOK_UP');
  assert.doesNotMatch(run('readelf', ['-rW', addon]), /napi_queue_async_work/);
  await assertReach({ addon }, true);
});

test('an addon that was loaded first is patched, and what it had begun goes on', async () => {
  const early = script(`
    const addon = require(process.env.ADDON);
    globalThis.earlyWork = new Promise((done) => addon.queue(addon.create('early', 1, done)));`);
  const options = { addon: workAddon(), nodeArgs: ['--require', early, ...REGISTER] };
  await assertReach(options, true);
  await runWithAddon(options, async ({ addon, assert, chain, until }) => {
    let received;
    globalThis.onEarlyCall = (value) => (received = value);
    chain.run('caller', () => addon.send(addon.earlyChannel, 42));
    await Promise.all([globalThis.earlyWork, until(() => received)]);
    assert.equal(received, 42);
  });
});

test('a library that an addon links is patched too', async () => {
  const addon = buildAddon(script('', '.c'), { flags: ['-Wl,--no-as-needed', workAddon()] });
  await assertReach({ addon }, true);
});

test('HITRACE_ADDONS=off stops patching, but not the header', async () => {
  const env = { HITRACE_ADDONS: 'off' };
  await assertReach({ addon: workAddon(), env }, false);
  await assertReach({ addon: workAddon('-DHEADER_LAST'), env }, true);
});

test('an addon that cannot be patched keeps working, with one warning', async () => {
  const flags = ['-D_GNU_SOURCE'];
  const refuser = buildAddon(fixture('addons/refuse-mprotect.c'), { flags, withCore: false });
  const addon = workAddon(...HARDENED);
  const { stderr } = await assertReach({ addon, env: { LD_PRELOAD: refuser } }, false);
  assert.equal(
    stderr,
    `hitrace: ids will not follow the async work of ${addon}: Permission denied\n`,
  );
});

test('process.dlopen leaves its module and its errors as they were', async () => {
  const program = script(() => {
    const modules = [{ exports: {} }, { filename: '/a', exports: {} }];
    for (const module of [...modules, Object.freeze({ exports: {} })]) {
      process.dlopen(module, process.argv[2]);
      console.log(Object.keys(module.exports), Object.getOwnPropertyDescriptor(module, 'filename'));
    }
    for (const args of [[], [null, 'a'], [modules[1], '/missing.node']]) {
      try {
        process.dlopen(...args);
      } catch (error) {
        console.log(error.code, error.message);
      }
    }
    console.log(process.dlopen.name, process.dlopen.length, Reflect.ownKeys(modules[1]));
  });
  const [plain, traced] = await Promise.all(
    [[], REGISTER].map((nodeArgs) => succeeds(node([...nodeArgs, program, workAddon()]))),
  );
  assert.match(plain.stdout, /ERR_DLOPEN_FAILED/);
  assert.deepEqual(traced, plain);
});

test('bcrypt, sharp and @node-rs/bcrypt: 50 chains each get their own pool slices', async () => {
  const main = async () => {
    const { hiTraceChain } = require('hitrace');
    const salt = '$2b$04$abcdefghijklmnopqrstuu';
    const raw = { width: 16, height: 16, channels: 3 };
    const jobs = {
      bcrypt: (index) => require('bcrypt').hash(`secret ${index}`, salt),
      sharp: async (index) => {
        const image = require('sharp')(Buffer.alloc(768, index), { raw });
        return (await image.resize(4).png().toBuffer()).toString('base64');
      },
      rust: (index) =>
        require('@node-rs/bcrypt').hash(`secret ${index}`, { cost: 4, salt: Buffer.alloc(16) }),
    };
    const results = Object.entries(jobs).flatMap(([name, job]) =>
      Array.from({ length: 50 }, (_, index) => hiTraceChain.run(`use ${name}`, () => job(index))),
    );
    console.log(await Promise.all(results).then(JSON.stringify));
  };
  const [plain, { stdout, stderr, events }] = await Promise.all([
    succeeds(node([script(main)])),
    recordedScript(main, { nodeArgs: REGISTER, env: { UV_THREADPOOL_SIZE: '1' } }),
  ]);
  assert.equal(new Set(JSON.parse(plain.stdout)).size, 150);
  assert.deepEqual([stdout, stderr], [plain.stdout, '']);

  const names = { bcrypt: /^bcrypt:EncryptAsyncWorker$/, sharp: /sharp/, rust: /^@node-rs\/bcrypt/ };
  const runs = [];
  for (const [user, pattern] of Object.entries(names)) {
    const { name } = events.find((event) => event.type === 'begin' && pattern.test(event.name));
    const submitters = slicesNamed(events, `use ${user}`);
    const owners = (slices) => slices.map((slice) => [slice.chainId, slice.parentSliceId]).sort();
    const expected = submitters.map((slice) => [slice.chainId, slice.sliceId]).sort();
    const [waits, own] = [`${name} (waiting)`, name].map((each) => slicesNamed(events, each));
    assert.equal(expected.length, 50);
    assert.deepEqual([owners(waits), owners(own)], [expected, expected]);
    for (const [index, slice] of own.entries()) {
      assert.notEqual(slice.tid, submitters[0].tid);
      assert.ok(waits[index].chainId === slice.chainId && waits[index].end.time <= slice.time);
    }
    runs.push(...own);
  }
  // Waiting is not counted as running: on one thread, no two runs overlap.
  runs.sort((a, b) => Number(a.time - b.time));
  runs.slice(1).forEach((slice, index) => assert.ok(runs[index].end.time <= slice.time));
});

test('hitrace_uv_queue_work carries the id, and can be cancelled', async () => {
  // A Node that links a shared libuv has its header one level up.
  const flags = ['-idirafter', path.join(process.execPath, '../../include')];
  const addon = buildAddon(fixture('addons/uv.c'), { flags });
  const { events } = await runWithAddon({ addon }, async ({ addon, assert, chain, until }) => {
    const queue = (index) => {
      assert.equal(addon.queue(index), 0);
      return { ...chain.getId() };
    };
    const ids = [0, 1, 2, 3].map((index) => chain.run('submitter', () => queue(index)));
    ids.push(queue(4));
    assert.equal(addon.start(), 0);
    await until(() => addon.result(0));
    for (const [index, id] of ids.entries()) {
      const { work, afterWork, isCancelled } = addon.result(index);
      assert.equal(isCancelled, Number(index === 2));
      assert.equal(work.chainId, isCancelled ? 0n : id.chainId);
      if (index !== 3) assert.deepEqual(afterWork, id);
    }
    assert.equal(chain.getId().chainId, 0n);
  });
  assert.equal(slicesNamed(events, 'uv_queue_work').length, 4);
  assert.deepEqual(
    slicesNamed(events, 'uv_queue_work (waiting)').map(({ end }) => end.attributes?.outcome),
    [undefined, undefined, 'cancelled', undefined, undefined],
  );
});
