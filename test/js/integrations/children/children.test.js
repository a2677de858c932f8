'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { buildProgram } = require('../../../support/addons');
const { outline, runPeers, sameAsUntraced } = require('../../../support/peers');
const { fixture } = require('../../../support/programs');

const TRACEPARENT = `00-${'c'.repeat(32)}-${'1'.repeat(16)}-01`;

describe('child processes', { concurrency: 2 }, () => {
  const PROGRAM = buildProgram(fixture('peers/child.c'));

  test('A and B spawn at once in every form, and each child joins its parent', async () => {
    const { printed } = await runPeers({
      env: { PROGRAM },
      async main({ inChain, peer, print }) {
        const { exec, execFile, execFileSync, execSync, fork, spawn, spawnSync } =
          await import('node:child_process');
        const { promisify } = require('node:util');
        const { text } = require('node:stream/consumers');
        const { PROGRAM } = process.env;
        const before = JSON.stringify(process.env);
        const own = Object.freeze({ env: Object.freeze({ OWN: '1' }) });
        const forms = [
          () => text(spawn(PROGRAM).stdout),
          () => text(spawn(PROGRAM, own).stdout),
          () => text(fork(peer, { silent: true }).stdout),
          () => new Promise((resolve) => exec(PROGRAM, (_, stdout) => resolve(stdout))),
          async () => (await promisify(exec)(PROGRAM, own)).stdout,
          async () => (await promisify(execFile)(PROGRAM)).stdout,
          () => spawnSync(PROGRAM).stdout,
          () => spawnSync(PROGRAM, own).stdout,
          () => execFileSync(PROGRAM, null, own),
          () => execSync(PROGRAM),
        ];
        const all = async (letter, flags) =>
          (await Promise.all(forms.map((form) => inChain(letter, form, flags)))).join('');
        const seen = await Promise.all([all('A'), all('B'), all('-'), all('C', 8)]);
        print([...seen, JSON.stringify(process.env) === before]);
      },
      peer: ({ chain }) => process.stdout.write(chain()),
    });
    assert.deepEqual(printed, [...[...'AB--'].map((letter) => letter.repeat(10)), true]);
  });

  const showEnvironments = async ({ inChain, print }) => {
    const { execFile, execFileSync } = require('node:child_process');
    const args = ['-c', 'echo "$TRACEPARENT $TRACESTATE $OTHER"'];
    const forms = [
      (options) => execFileSync('/bin/sh', args, options),
      async (options) => (await require('util').promisify(execFile)('sh', args, options)).stdout,
    ];
    const seen = [];
    for (const form of forms) {
      const outputs = await Promise.all([
        form(),
        inChain('A', form),
        inChain('-', form),
        inChain('A', () => form({ env: { ...process.env, TRACEPARENT: 'mine' } })),
        inChain('A', () => form({ env: Object.create({ OTHER: 'kept' }) })),
      ]);
      seen.push(outputs.map((output) => `${output}`.replace(/-(?!1{16})\w{16}-/, '-new-').trim()));
    }
    print(seen);
  };

  test('a child gets the current chain, the one its caller chose, or none', async () => {
    const env = { TRACEPARENT, TRACESTATE: 'a=1' };
    const { printed } = await runPeers({ main: showEnvironments, env });
    const ofA = `00-${'0'.repeat(17)}${'a'.repeat(15)}-new-03`;
    const seen = [`00-${'c'.repeat(32)}-new-01 a=1`, ofA, '', 'mine a=1', `${ofA}  kept`];
    assert.deepEqual(printed, [seen, seen]);
  });

  test('HITRACE_CHILDREN=off leaves the environment alone', async () => {
    const env = { TRACEPARENT, HITRACE_CHILDREN: 'off' };
    const { printed } = await runPeers({ main: showEnvironments, env });
    const seen = [TRACEPARENT, TRACEPARENT, TRACEPARENT, 'mine', 'kept'];
    assert.deepEqual(printed, [seen, seen]);
  });

  test('one chain is one tree across children, workers and a pool', async () => {
    const { events } = await runPeers({
      env: { PROGRAM },
      async main({ peer, print }) {
        const { once } = require('node:events');
        const pool = new (require('piscina').Piscina)({ filename: peer, maxThreads: 1 });
        await require('hitrace').hiTraceChain.run('job', async () => {
          require('node:child_process').execFileSync(process.env.PROGRAM);
          const child = require('node:child_process').fork(peer);
          child.send(1);
          await Promise.all([once(child, 'message'), once(child, 'exit')]);
          const worker = new (require('node:worker_threads').Worker)(peer);
          worker.postMessage(1);
          await Promise.all([once(worker, 'message'), once(worker, 'exit')]);
          await pool.run(1).catch(() => {});
        });
        print(null);
      },
      peer({ chain }) {
        if (require('piscina').isWorkerThread) {
          module.exports = async () => Promise.reject(new Error(chain()));
          return;
        }
        chain();
        const { parentPort } = require('node:worker_threads');
        (parentPort ?? process).once('message', () => {
          if (parentPort) parentPort.postMessage(2);
          else process.send(2);
        });
      },
    });
    const main = events.find(({ name }) => name === 'job').pid;
    const placeOf = ({ pid, tid }) => (pid !== main ? 'child' : tid !== pid ? 'thread' : 'main');
    const tidy = (line) => line.replace(/saw ./, 'marker').replace(/\d+/, 'N');
    assert.deepEqual(outline(events, placeOf).map(tidy), [
      'job [main]',
      '  spawn N-program [main]',
      '    in C [child]',
      '  spawn node [main]',
      '    marker [child]',
      '  send [main]',
      '    message [child]',
      '      send [child]',
      '        message [main]',
      '  worker N.js [main]',
      '    marker [thread]',
      '  postMessage [main]',
      '    message [thread]',
      '      postMessage [thread]',
      '        message [main]',
      '  piscina.run [main] failed',
      '    postMessage [main]',
      '      task N.js [thread] failed',
      '        marker [thread]',
    ]);
  });

  test('results and errors are as before', async () => {
    const printed = await sameAsUntraced({
      async main({ inChain, print }) {
        const { exec, execFileSync, execSync, spawn, spawnSync } = require('node:child_process');
        const { once } = require('node:events');
        const calls = [
          () => spawn(),
          () => spawnSync(),
          () => spawnSync('true', 'text'),
          () => spawnSync('true', [], null),
          () => spawnSync('true', [], []),
          () => spawnSync('true', { env: { A: '\0' } }),
          () => spawnSync('/missing').error.message,
          () => execFileSync('echo', [], null).toString(),
          () => execFileSync('echo', () => {}).toString(),
          () => execSync('echo', null).toString(),
          () => execSync('cat', { input: 'in', encoding: 'utf8' }),
          () => execSync('exit 3'),
          () => spawn('true').eventNames(),
          () => once(spawn('/missing'), 'exit'),
          () => once(spawn('sh', ['-c', 'kill $$']), 'exit'),
          () => require('node:util').promisify(exec)('exit 4'),
          () => [spawnSync.name, spawnSync.length, execSync.length],
        ];
        const describeError = (error) => `${error.code} ${error.message}`;
        const settle = (call) => inChain('A', async () => call()).catch(describeError);
        print(await Promise.all(calls.map(settle)));
      },
    });
    assert.match(printed.at(-2), /^4 Command failed: exit 4/);
  });

  test('slices name the program and how it ended, and never its arguments', async () => {
    const { dir, events } = await runPeers({
      async main({ inChain, print }) {
        const { exec, execSync, spawn, spawnSync } = require('node:child_process');
        const closed = (child) =>
          new Promise((resolve) => child.on('error', () => {}).on('close', resolve));
        await inChain('A', async () => {
          spawnSync('/bin/echo', ['secret']);
          spawnSync('echo secret', { shell: true });
          spawnSync('missing secret');
          require('node:assert').throws(() => execSync('exit 3 # secret'));
          await closed(exec('kill $$ # secret'));
          await closed(spawn('/missing', ['secret']));
        });
        print(null);
      },
    });
    const ends = events.filter(({ type }) => type === 'asyncEnd');
    assert.deepEqual(
      ends.map(({ name, error }) => [name, error]),
      [
        ['spawn echo', undefined],
        ['spawn sh', undefined],
        ['spawn missing', 'ENOENT'],
        ['spawn sh', 'exit status 3'],
        ['spawn sh', 'killed by SIGTERM'],
        ['spawn missing', 'ENOENT'],
      ],
    );
    for (const file of fs.readdirSync(dir)) {
      assert.equal(fs.readFileSync(path.join(dir, file)).includes('secret'), false);
    }
  });
});
