'use strict';

// An app that runs without hitrace/register runs with it.

const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { node, recorded, script, succeeds } = require('../../support/programs');

describe('where addons are forbidden, the app runs with one warning', { concurrency: 2 }, () => {
  const hasStableFlag = process.allowedNodeEnvironmentFlags.has('--permission');
  const permission = hasStableFlag ? '--permission' : '--experimental-permission';
  for (const flags of [['--no-addons'], [permission, '--allow-fs-read=*', '--allow-worker']]) {
    test(flags[0], async () => {
      const main = script(() => {
        const { hiTraceChain, hiTraceMeter } = require('hitrace');
        const { Worker, isMainThread } = require('node:worker_threads');
        console.log(hiTraceChain.run('job', () => hiTraceMeter.trace('step', () => 'served')));
        if (isMainThread) new Worker(__filename);
      });
      const { stdout, stderr } = await succeeds(node([...flags, '-r', 'hitrace/register', main]));
      assert.equal(stdout, 'served\nserved\n');
      const ours = stderr.split('\n').filter((line) => line.startsWith('hitrace'));
      assert.match(ours.join('\n'), /^hitrace: .*--allow-addons.*untraced$/);
    });
  }
});

describe('a child or worker in another folder runs, and is traced', { concurrency: 2 }, () => {
  const main = () => {
    const { fork, spawnSync } = require('node:child_process');
    const { Worker } = require('node:worker_threads');
    const job = process.argv[2];
    require('hitrace').hiTraceChain.run('parent', () => {
      fork(job, { cwd: '/' });
      const options = { cwd: '/', stdio: 'inherit' };
      spawnSync(process.execPath, [...process.execArgv, job], options);
      process.chdir('/');
      new Worker(job);
    });
  };
  const job = "console.log(require('hitrace').hiTraceChain.getId().chainId !== 0n)";
  for (const [args, NODE_OPTIONS] of [
    [['--max-old-space-size=200', '--import', 'hitrace/register']],
    [['--require=./node_modules/hitrace/js/register.js']],
    [[], '--no-warnings --import=hitrace/register'],
    [[], '-r "hitrace/register"'],
  ]) {
    test(NODE_OPTIONS ? `NODE_OPTIONS=${NODE_OPTIONS}` : args.join(' '), async () => {
      const command = [...args, script(main), script(job)];
      const { stdout, stderr } = await recorded(process.execPath, command, {
        env: { NODE_OPTIONS },
      });
      assert.deepEqual([stdout, stderr], ['true\n'.repeat(3), '']);
    });
  }
});

test('children are traced however the app loads their module', async () => {
  const run = "require('hitrace').hiTraceChain.run('job', () => execSync('true'));";
  const prelude =
    "import { createRequire } from 'module'; const require = createRequire(import.meta.url);";
  for (const main of [
    script(`const { execSync } = require('child_process'); ${run}`),
    script(`import { execSync } from 'node:child_process'; ${prelude} ${run}`, '.mjs'),
    script(`const { execSync } = process.getBuiltinModule('child_process'); ${run}`),
  ]) {
    const { events } = await recorded(process.execPath, ['--import', 'hitrace/register', main]);
    assert.ok(events.some(({ name }) => name === 'spawn sh'));
  }
});

test("each of Node's modules can be the app's first import", async () => {
  const names = ['util', 'cluster', 'test', 'worker_threads', 'child_process', 'inspector', 'v8'];
  for (const name of names) {
    const main = script(`import 'node:${name}'; console.log('ran');`, '.mjs');
    const { stdout, stderr } = await succeeds(node(['--import', 'hitrace/register', main]));
    assert.deepEqual([stdout, stderr], ['ran\n', ''], name);
  }
});
