'use strict';

// Builds the fuzz targets with libFuzzer, ASan and UBSan, and runs them.

const { execFile } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { findProgram, installCommand } = require('../../js/install/toolchain');
const { attempt, quietly, root } = require('../setup/shell');
const TARGETS = require('./targets');

const USAGE = `Usage: node test/fuzz/run.js [TARGET...] [OPTION...]

Without options, each target runs a few thousand inputs from a fixed seed.

Targets: ${Object.keys(TARGETS).join(', ')}

Options:
  --seconds N   search for N seconds a target, from a new seed, and keep what
                was learnt in .cache/fuzz for the next search
  --jobs N      run N targets at a time (default: one for each core)
  --input FILE  run only this input, such as a finding`;

const OPTIONS = {
  help: { type: 'boolean', short: 'h' },
  input: { type: 'string' },
  jobs: { type: 'string' },
  seconds: { type: 'string' },
};
const OUT = '.cache/fuzz';
/** An input of a few kilobytes that needs more than this is a finding. */
const LIMITS = ['-timeout=20', '-malloc_limit_mb=32', '-rss_limit_mb=1024'];
/** None of the developer's settings, and no part in a live capture. */
const env = { PATH: process.env.PATH, HITRACE_CONTROL: 'off', UBSAN_OPTIONS: 'print_stacktrace=1' };

const programOf = (name) => `${OUT}/${name}_fuzz`;

function positive(options, name) {
  if (options[name] === undefined) return undefined;
  if (/^[1-9]\d{0,8}$/.test(options[name])) return Number(options[name]);
  throw new Error(`--${name} must be a whole number above 0, got ${options[name]}`);
}

function build(names, jobs) {
  if (!findProgram('clang') || !findProgram('make')) {
    const packages = ['clang', 'libclang-rt-dev', 'make'].map((apt) => ({ apt }));
    throw new Error(`fuzzing needs clang and make.\nInstall with: ${installCommand(packages)}`);
  }
  quietly('make', ['-s', `-j${jobs}`, '-f', 'test/fuzz/Makefile', ...names.map(programOf)]);
}

/** Returns the directory, to which libFuzzer adds. */
function writeSeeds(name, keepsOld) {
  const dir = path.join(root, OUT, keepsOld ? 'learnt' : 'seeds', name);
  if (!keepsOld) fs.rmSync(dir, { recursive: true, force: true });
  fs.mkdirSync(dir, { recursive: true });
  TARGETS[name].seeds().forEach((seed, index) => {
    fs.writeFileSync(path.join(dir, `seed-${index}`), Buffer.from(seed));
  });
  return dir;
}

function argumentsOf(name, { input, seconds }) {
  if (input) return [path.resolve(input)];
  const { runs, maxSize } = TARGETS[name];
  return [
    ...(seconds ? [`-max_total_time=${seconds}`] : ['-seed=1', `-runs=${runs}`, '-reload=0']),
    `-max_len=${maxSize}`,
    `-artifact_prefix=${OUT}/${name}-`,
    writeSeeds(name, Boolean(seconds)),
  ];
}

/** Resolves to whether the target found nothing. */
function runTarget(name, options) {
  const quiet = ['-close_fd_mask=3', '-print_funcs=0'];
  const [command, ...args] = [
    ...options.launcher,
    ...[programOf(name), ...LIMITS, ...quiet, ...argumentsOf(name, options)],
  ];
  return new Promise((resolve) => {
    execFile(command, args, { cwd: root, env, maxBuffer: Infinity }, (error, _stdout, log) => {
      if (error) {
        const finding = /Test unit written to (.+)/.exec(log)?.[1] ?? options.input;
        console.log(`${log.replace(/^#\d+\t.*\n/gm, '')}\n${name}: FAILED`);
        if (finding) console.log(`Repeat with: node test/fuzz/run.js ${name} --input ${finding}`);
      } else {
        const [, runs, edges] = /^#(\d+)\tDONE +cov: (\d+)/m.exec(log) ?? [];
        console.log(`${name}: passed${runs ? `, ${runs} inputs, ${edges} edges` : ''}`);
      }
      resolve(!error);
    });
  });
}

async function main() {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  if (values.help) return console.log(USAGE);
  const names = positionals.length ? positionals : Object.keys(TARGETS);
  const unknown = names.find((name) => !Object.hasOwn(TARGETS, name));
  if (unknown) throw new Error(`there is no target ${unknown}\n\n${USAGE}`);
  const jobs = positive(values, 'jobs') ?? os.availableParallelism();
  const options = {
    input: values.input,
    seconds: positive(values, 'seconds'),
    // Older sanitizer runtimes crash at random under the address randomisation of newer kernels.
    launcher: attempt('setarch', ['-R', 'true'], { stdio: 'ignore' }) ? ['setarch', '-R'] : [],
  };

  build(names, jobs);
  const work = async () => {
    while (names.length) if (!(await runTarget(names.shift(), options))) process.exitCode = 1;
  };
  await Promise.all(Array.from({ length: Math.min(jobs, names.length) }, work));
}

main().catch((error) => {
  console.error(`fuzz: ${error.message}`);
  process.exitCode = 2;
});
