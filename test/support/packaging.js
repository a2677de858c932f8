'use strict';

// What the tests of the npm package and of the installed C library share.

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const root = path.join(__dirname, '..', '..');
const fixtures = path.join(root, 'test', 'fixtures', 'install');
const BINARIES = ['hitrace.node', 'hitrace_reader.node', 'libhitrace.so.1'];

const scratchDirs = [];
process.on('exit', () => {
  for (const dir of scratchDirs) fs.rmSync(dir, { recursive: true, force: true });
});

/** A directory outside the checkout that lasts as long as this process. */
function scratchDir() {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'hitrace-package-'));
  scratchDirs.push(dir);
  return dir;
}

/** Runs a command as a user's shell would: without what `npm test` and node:test pass down. */
function attempt(command, args, { env, ...options } = {}) {
  const isPassedDown = ([name]) =>
    /^(npm_(package|lifecycle|config_(local_prefix|node_gyp))|NODE_(TEST|PATH))/.test(name);
  const inherited = Object.entries(process.env).filter((entry) => !isPassedDown(entry));
  return spawnSync(command, args, {
    encoding: 'utf8',
    timeout: 500_000,
    env: { ...Object.fromEntries(inherited), ...env },
    ...options,
  });
}

/** Returns the output of a command that must succeed. */
function run(command, args, options) {
  const { status, stdout, stderr, error } = attempt(command, args, options);
  assert.equal(status, 0, `${command} ${args.join(' ')}\n${error ?? ''}${stdout}${stderr}`);
  return stdout;
}

function npm(cwd, args, env) {
  return run('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], { cwd, env });
}

/** Adds packages with the pnpm or Yarn of test/libraries, from the registry that npm uses. */
function addWith(manager, cwd, args, env) {
  const program = path.join(root, 'test/libraries/node_modules/.bin', manager);
  const registry = run('npm', ['config', 'get', 'registry']).trim();
  return attempt(program, ['add', ...args, '--registry', registry], { cwd, env });
}

/** Asserts that an app in this project records, and that the installed command reads it. */
function assertJsRecords(cwd) {
  const script = "require('hitrace').hiTraceMeter.trace('from-js', () => {})";
  const command = path.join(cwd, 'node_modules/.bin/hitrace');
  run(command, ['record', '-o', 'recording', '--', process.execPath, '-e', script], { cwd });
  assert.match(run(command, ['export', 'recording', '--format', 'text'], { cwd }), /from-js/);
}

function emptyProject(name = 'app') {
  const dir = path.join(scratchDir(), name);
  fs.mkdirSync(dir);
  fs.writeFileSync(
    path.join(dir, 'package.json'),
    '{ "name": "app", "private": true, "license": "MIT" }\n',
  );
  return dir;
}

/** Copies what the package is made from, with nothing built. */
function copySources(dir = scratchDir()) {
  const names = ['js', 'native', 'package.json', 'package-lock.json'];
  for (const name of [...names, '.gitignore', '.yarnrc', 'test/setup', 'test/support']) {
    fs.cpSync(path.join(root, name), path.join(dir, name), { recursive: true });
  }
  return dir;
}

/** Asserts that `program` writes the slice of fixtures/install/program.c under HITRACE_DIR. */
function assertRecords(program, args = [], env = {}) {
  const dir = path.join(scratchDir(), 'recording');
  run(program, args, { env: { ...env, HITRACE_DIR: dir } });
  const command = [path.join(root, 'js/cli/main.js'), 'export', dir, '--format', 'text'];
  assert.match(run(process.execPath, command), /B\|\d+\|.*from-c.*\n.*E\|\d+/);
}

/** The values of one kind of entry, such as NEEDED, in a binary's dynamic section. */
function dynamicEntries(file, kind) {
  const pattern = new RegExp(`\\(${kind}\\).*\\[(.*)\\]`, 'g');
  return [...run('readelf', ['-d', file]).matchAll(pattern)].map((match) => match[1]);
}

/** The x of the oldest glibc 2.x that has every symbol these binaries need. */
function glibcNeeded(dir) {
  const versions = run('readelf', ['-V', ...BINARIES], { cwd: dir });
  const minors = [...versions.matchAll(/GLIBC_2\.(\d+)/g)].map((match) => Number(match[1]));
  assert.ok(minors.length > 0);
  return Math.max(...minors);
}

/** The x of the glibc 2.x that docs/how-to/install.md promises in the table row that starts so. */
function glibcPromised(row) {
  const lines = fs.readFileSync(path.join(root, 'docs/how-to/install.md'), 'utf8').split('\n');
  return Number(/glibc 2\.(\d+)/.exec(lines.find((line) => line.startsWith(`| ${row}`)))[1]);
}

/** The C and C++ files in and below these folders, relative to the root. */
function sourcesUnder(...dirs) {
  const script = path.join(root, 'js/install/list-sources.js');
  return run(process.execPath, [script, ...dirs], { cwd: root })
    .trimEnd()
    .split('\n');
}

module.exports = {
  BINARIES,
  addWith,
  assertJsRecords,
  assertRecords,
  attempt,
  copySources,
  dynamicEntries,
  emptyProject,
  fixtures,
  glibcNeeded,
  glibcPromised,
  npm,
  root,
  run,
  scratchDir,
  sourcesUnder,
};
