'use strict';

// The command on a real terminal.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { before, test } = require('node:test');
const { startBackend } = require('../../support/backend');
const { cli, exec, node, scratchPath, script, succeeds } = require('../../support/programs');

const IN_TERMINAL = `import os, pty, sys
status = pty.spawn(sys.argv[1:])
sys.exit(os.WEXITSTATUS(status) if os.WIFEXITED(status) else 99)`;
/** Makes every command a long one. */
const FAST_CLOCK = 'long times(void *unused) { static long now; return now += 1000; }';
const fastClock = { LD_PRELOAD: scratchPath('.so') };
const ERASE = '\r\x1b[K';

function inTerminal(args, { env, cwd } = {}) {
  const command = [process.execPath, cli, ...args];
  const options = { env: { TERM: 'xterm', ...fastClock, ...env }, ...(cwd && { cwd }) };
  return exec('python3', ['-c', IN_TERMINAL, ...command], options);
}

const dir = scratchPath();
let chainId;

before(async () => {
  await succeeds(
    exec('cc', ['-shared', '-fPIC', script(FAST_CLOCK, '.c'), '-o', fastClock.LD_PRELOAD]),
  );
  const program = script(() => {
    const { hiTraceChain, hiTraceMeter } = require('hitrace');
    hiTraceChain.run('first', () => console.log(hiTraceChain.getId().chainId.toString(16)));
    for (let i = 0; i < 250_000; i++) hiTraceMeter.traceByValue('noise', i);
  });
  chainId = (await succeeds(node([program], { env: { HITRACE_DIR: dir } }))).stdout.trim();
});

test('long commands show progress, even if they keep little, and erase it', async (t) => {
  const { url } = await startBackend(t);
  const commands = [
    [['report', dir], ['Reading']],
    [
      ['chain', chainId.slice(0, 4), dir],
      ['Searching', 'Reading'],
    ],
    [['export', dir, '--chain', chainId], ['Exporting']],
    [
      ['view', dir, '--to', '0', '-o', scratchPath()],
      ['Reading', 'Writing'],
    ],
    [
      ['send', dir, '--failed', '--otlp', url],
      ['Choosing', 'Sending'],
    ],
  ];
  const check = async ([args, labels]) => {
    const { stdout } = await succeeds(inTerminal(args));
    for (const label of labels) assert.match(stdout, new RegExp(`${label} [1-9]\\d%`));
    const lines = stdout.split('\n').map((line) => line.split(ERASE).at(-1));
    assert.doesNotMatch(lines.join('\n'), new RegExp(labels.join('|')));
  };
  await Promise.all(commands.map(check));
});

test('a pipe and a dumb terminal get no progress and no colour', async () => {
  const dumb = inTerminal(['report', dir], { env: { TERM: 'dumb', FORCE_COLOR: undefined } });
  const piped = node([cli, 'report', dir], { env: { ...fastClock, FORCE_COLOR: undefined } });
  for (const exited of [dumb, piped]) {
    const { stdout, stderr } = await succeeds(exited);
    assert.ok(stdout.includes('250,002 events') && !(stdout + stderr).includes('\x1b'), stdout);
  }
});

test('a terminal gets neither protobuf nor the page', async () => {
  const refusal = await inTerminal(['export', dir, '--format', 'perfetto']);
  assert.equal(refusal.status, 2);
  assert.match(refusal.stdout, /is binary; add -o FILE/);

  const cwd = scratchPath();
  fs.mkdirSync(cwd);
  const { stdout } = await succeeds(inTerminal(['view', dir, '--chain', chainId], { cwd }));
  assert.match(stdout, new RegExp(`open file:.*/${fs.readdirSync(cwd)[0]}\\s*$`));
});
