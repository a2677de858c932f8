'use strict';

// Runs programs and the command as a user would, each in a process of its own.

const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { root, scratchDir } = require('./packaging');

const cli = path.join(root, 'js/cli/main.js');
const fixture = (...names) => path.join(root, 'test/fixtures', ...names);

let project;
let pathCount = 0;

/** A new path inside a scratch project where `require('hitrace')` and our dev packages resolve. */
function scratchPath(suffix = '') {
  if (project === undefined) {
    const outer = scratchDir();
    fs.symlinkSync(path.join(root, 'node_modules'), path.join(outer, 'node_modules'));
    project = path.join(outer, 'project');
    fs.mkdirSync(path.join(project, 'node_modules'), { recursive: true });
    fs.symlinkSync(root, path.join(project, 'node_modules/hitrace'));
  }
  return path.join(project, `${++pathCount}${suffix}`);
}

/** Writes a program, given as text or as a function that uses nothing around it. */
function script(source, suffix = '.js') {
  const file = scratchPath(suffix);
  fs.writeFileSync(file, typeof source === 'function' ? `(${source})();` : source);
  return file;
}

/**
 * Starts a program. `exited` resolves to { status, signal, stdout, stderr }, and
 * `printed(pattern)` once stdout matches. `env` adds to ours.
 */
function start(command, args = [], { env, ...options } = {}) {
  const child = spawn(command, args, {
    cwd: path.dirname(scratchPath()),
    timeout: 120_000,
    killSignal: 'SIGKILL',
    env: { ...process.env, NODE_TEST_CONTEXT: undefined, ...env },
    ...options,
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name]?.setEncoding('utf8').on('data', (text) => (output[name] += text));
  }
  const exited = new Promise((resolve, reject) => {
    child.on('error', reject);
    child.on('close', (status, signal) => resolve({ status, signal, ...output }));
  });
  const printed = (pattern) =>
    new Promise((resolve, reject) => {
      const check = () => pattern.test(output.stdout) && resolve(pattern.exec(output.stdout));
      child.stdout.on('data', check);
      check();
      exited.then(({ stderr }) => reject(new Error(`never printed ${pattern}\n${stderr}`)));
    });
  return { child, exited, printed };
}

const exec = (command, args, options) => start(command, args, options).exited;
const node = (args, options) => exec(process.execPath, args, options);
const hitrace = (args, options) => node([cli, ...args], options);

/** Asserts that a program exited with 0, and passes its result on. */
async function succeeds(exited) {
  const result = await exited;
  assert.deepEqual([result.status, result.signal], [0, null], result.stdout + result.stderr);
  return result;
}

const allEventsIn = (dir) => [...require('../..').readRecording(dir)];

const VITALS = /^(GC: |event loop delay \(|heap used \(|resident memory \()/;

/** Leaves out the collector's pauses and the watcher's counters, which can come at any moment. */
const eventsIn = (dir) => allEventsIn(dir).filter(({ name }) => !VITALS.test(name));

/** Runs a program that must succeed under HITRACE_DIR. Adds `dir` and `events` to its result. */
async function recorded(command, args, { env, ...options } = {}) {
  const dir = scratchPath('-recording');
  const result = await succeeds(
    exec(command, args, { env: { HITRACE_DIR: dir, ...env }, ...options }),
  );
  return { ...result, dir, events: eventsIn(dir) };
}

/** `recorded` for Node with `nodeArgs` and the program that `script` makes of `source`. */
function recordedScript(source, { nodeArgs = [], args = [], ...options } = {}) {
  return recorded(process.execPath, [...nodeArgs, script(source), ...args], options);
}

module.exports = {
  allEventsIn,
  cli,
  eventsIn,
  exec,
  fixture,
  hitrace,
  node,
  recorded,
  recordedScript,
  root,
  scratchPath,
  script,
  start,
  succeeds,
};
