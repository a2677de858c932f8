'use strict';

// Variables as an env file or a unit leaves them, and limits that the system sets.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { it } = require('node:test');
const { readRecording } = require('../../..');
const { buildProgram } = require('../../support/addons');
const { needsNamespaces } = require('../../support/namespaces');
const programs = require('../../support/programs');

const { cli, eventsIn, exec, fixture, node, recorded, recordedScript } = programs;
const { root, scratchPath, script, succeeds } = programs;

const program = buildProgram(fixture('recorder/daemon.c'));

async function runInNewHome(env) {
  const cwd = scratchPath();
  fs.mkdirSync(cwd);
  const { stderr } = await succeeds(exec(program, [], { cwd, env: { HOME: cwd, ...env } }));
  return { stderr, made: fs.readdirSync(cwd) };
}

it('takes a directory as its owner meant it', async () => {
  const forms = [
    't\r',
    ' t ',
    '"t"',
    "'t' # here",
    '“t”',
    '\ufefft',
    't # here',
    '~/t',
    '$HOME/t',
    '"${HOME}/t"\r',
  ];
  for (const HITRACE_DIR of forms) {
    assert.deepEqual(await runInNewHome({ HITRACE_DIR }), { stderr: '', made: ['t'] }, HITRACE_DIR);
  }
});

it('takes any name as it stands where it exists already', async () => {
  const HITRACE_DIR = scratchPath(' #1 $HOME ');
  fs.mkdirSync(HITRACE_DIR);
  await runInNewHome({ HITRACE_DIR });
  assert.equal(fs.readdirSync(HITRACE_DIR).length, 1);
});

it('names the cause when it cannot tell what was meant', async () => {
  for (const [env, cause] of [
    [{ HITRACE_DIR: '$NO_SUCH_VARIABLE/t' }, /HITRACE_DIR=.*not set/],
    [{ HITRACE_DIR: '"t' }, /HITRACE_DIR=.*quotes/],
    [{ HITRACE_DIR: 't\rHITRACE_MODE=ring\r' }, /HITRACE_DIR=.*line break/],
    [{ HITRACE_DIR: '~ann/t' }, /HITRACE_DIR=.*whole path/],
    [{ '\ufeffHITRACE_DIR': 't' }, /just HITRACE_DIR.*byte order mark/],
    [{ 'export hitrace_dir ': 't' }, /just HITRACE_DIR/],
  ]) {
    const { stderr, made } = await runInNewHome(env);
    assert.match(stderr, cause);
    assert.deepEqual(made, []);
  }
});

it('gives a child in another folder the same relative directory', async () => {
  const name = path.basename(scratchPath());
  const parent = script(() => {
    require('hitrace');
    require('node:child_process').execFileSync(process.argv[2], { cwd: 'node_modules' });
  });
  await succeeds(node([parent, program], { env: { HITRACE_DIR: name } }));
  assert.equal(readRecording(path.join(parent, '..', name)).processes.length, 2);
});

it('gives JS the same rules, for text, switches and lists', async () => {
  const env = { A: ' "a b" # c\r', B: 'FALSE\r', C: 'maybe', D: '["/a", "/b c"]', E: ' # none' };
  const source = `
    const { isSwitchedOn, listSetting, setting } =
      require(${JSON.stringify(`${root}/js/support/settings`)});
    const values =
      [setting('A'), isSwitchedOn('B'), isSwitchedOn('C'), listSetting('D'), listSetting('E')];
    console.log(JSON.stringify(values));`;
  const { stdout, stderr } = await succeeds(node(['-e', source], { env }));
  assert.deepEqual(JSON.parse(stdout), ['a b', false, true, ['/a', '/b c'], []]);
  assert.equal(stderr, 'hitrace: ignoring C=maybe: expected on|off\n');
});

it('fits a recording into a limited address space, and says so', async () => {
  const limited = ['-c', 'ulimit -v 500000; exec "$0" serve', program];
  const { stderr, events } = await recorded('sh', limited);
  assert.match(stderr, /^hitrace: recording up to 15625 KiB, .*ulimit -v.*\n$/);
  assert.equal(events.length, 40_000);
});

it('reads more files than it may have open', async () => {
  const dir = scratchPath();
  const commands = 'for i in $(seq 150); do "$0"; done; ulimit -n 48; exec "$@"';
  const args = [
    '-c',
    commands,
    program,
    'env',
    '-u',
    'HITRACE_DIR',
    process.execPath,
    cli,
    'report',
    '--json',
    dir,
  ];
  const { stdout, stderr } = await succeeds(exec('sh', args, { env: { HITRACE_DIR: dir } }));
  assert.doesNotMatch(stderr, /cannot be read/);
  assert.deepEqual(
    JSON.parse(stdout).files.map(({ state }) => state),
    Array(150).fill('exited'),
  );
});

it('puts processes of different time namespaces on one clock', needsNamespaces('-rT'), async () => {
  const { dir } = await recordedScript(
    () => {
      const { hiTraceMeter: meter } = require('hitrace');
      meter.traceByValue('before', 1);
      const args = ['-rT', '--boottime', '3600', '--fork', process.argv[2], 'serve'];
      require('node:child_process').execFileSync('unshare', args);
      meter.traceByValue('after', 1);
    },
    { args: [program] },
  );
  const names = eventsIn(dir).map(({ name }) => name);
  assert.deepEqual([names[0], names[1], names.at(-1)], ['before', 'request', 'after']);
});
