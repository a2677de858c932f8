'use strict';

// Runtimes that lack something hitrace relies on.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { it } = require('node:test');
const {
  cli,
  hitrace,
  node,
  recordedScript,
  scratchPath,
  script,
  succeeds,
} = require('../../support/programs');

it('works the slow way where external ArrayBuffers are refused', async () => {
  const { events, stdout } = await recordedScript(async () => {
    const { dlopen } = process;
    process.dlopen = (module, ...rest) => {
      dlopen(module, ...rest);
      Object.assign(module.exports, { shared: undefined, gate: undefined });
    };
    const { hiTraceChain, hiTraceMeter } = require('hitrace');
    await hiTraceChain.run('job', async () => {
      await null;
      hiTraceMeter.traceByValue('count', 0.5);
      console.log(String(hiTraceChain.getId().chainId));
    });
    hiTraceMeter.traceByValue('count', 2);
  });
  const chain = BigInt(stdout);
  assert.deepEqual(
    events.map(({ name, value, chainId }) => [name, value, chainId]),
    [
      ['job', undefined, chain],
      ['count', 0.5, chain],
      ['job', undefined, chain],
      ['count', 2, 0n],
    ],
  );
});

for (const [call, start] of Object.entries({
  begin: "hiTraceChain.begin('job', 9); later();",
  run: "hiTraceChain.run('job', later);",
})) {
  it(`where hooks never fire, ${call} leaves no stale id, and a message says why`, async () => {
    const program = `
      require('node:async_hooks').createHook = () => ({ enable() {} });
      require('node:v8').promiseHooks.createHook = () => {};
      const { hiTraceChain } = require('hitrace');
      const later = () => void setTimeout(() => console.log(hiTraceChain.getId().chainId));
      ${start}`;
    const env = { HITRACE_CONTEXT: 'hooks' };
    const { stdout, stderr } = await succeeds(node([script(program)], { env }));
    assert.equal(stdout, '0n\n');
    assert.match(stderr, /^hitrace: async hooks do not fire .*bind or runWith\n$/);
  });
}

it('where addons are forbidden, the message names the flag', async () => {
  const { stderr } = await node(['--no-addons', script("require('hitrace')")]);
  assert.match(stderr, /hitrace needs native addons: drop --no-addons/);
});

it('on macOS and Windows, tracing does nothing and set-up throws a coded error', async () => {
  const program = async () => {
    const assert = require('node:assert/strict');
    Object.defineProperty(process, 'platform', { value: 'darwin' });
    require('hitrace/register');
    const {
      hiTraceChain: chain,
      hiTraceMeter: meter,
      recorder,
      readRecording,
    } = require('hitrace');
    meter.startTrace('a', 1);
    assert.equal(await chain.run('job', () => meter.trace('step', async () => 5)), 5);
    assert.equal(
      chain.run(
        'job',
        chain.bind(() => chain.getId().chainId),
        0,
      ),
      0n,
    );
    assert.deepEqual([chain.begin('a').chainId, chain.createSpan().chainId], [0n, 0n]);
    assert.deepEqual([meter.isTraceEnabled(), chain.inject({})], [false, {}]);
    assert.throws(() => recorder.start({ dir: 'x' }), { code: 'ERR_HITRACE_UNSUPPORTED' });
    assert.throws(() => readRecording('x'), { code: 'ERR_HITRACE_UNSUPPORTED' });
    console.log('done');
  };
  const { stdout, stderr } = await succeeds(node([script(program)]));
  assert.deepEqual([stdout, stderr], ['done\n', '']);
});

it('hitrace/meter records, and installs no hook', async () => {
  const { events, stdout } = await recordedScript(async () => {
    // Node 22 makes a hook as it loads this class, and leaves it off.
    void require('node:async_hooks').AsyncLocalStorage;
    const refuse = () => console.log('hooked');
    require('node:async_hooks').createHook = require('node:v8').promiseHooks.createHook = refuse;
    const { hiTraceMeter } = await import('hitrace/meter');
    await hiTraceMeter.trace('slice', async () => require('hitrace/meter').traceByValue('n', 1));
  });
  assert.deepEqual([stdout, events.map(({ name }) => name)], ['', ['slice', 'n', 'slice']]);
});

it('the command does not record itself when a recorded script runs it', async () => {
  const dir = scratchPath();
  await succeeds(hitrace(['record', '-o', dir, '--', process.execPath, cli, '--version']));
  assert.deepEqual(fs.existsSync(dir) ? fs.readdirSync(dir) : [], []);
});
