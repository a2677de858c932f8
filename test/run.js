'use strict';

// Installs what is missing, builds, and runs the tests.

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { build, runScript } = require('../js/install/build');
const { checkBuildTools, findProgram } = require('../js/install/toolchain');
const { prepareCTests } = require('./setup/c-tests');
const { installPackages } = require('./setup/packages');
const { attempt, root } = require('./setup/shell');

const USAGE = `Usage: npm test -- [OPTION...] [PART|FOLDER|FILE...]

Parts (c, js and package unless any part or file is named):
  c          the cmocka programs in test/native
  js         the node:test files in test/js
  package    the npm tarball and the installed C library
  libraries  slow: real databases, queues and frameworks
  release    slow: builds from a git URL, for an old glibc, for musl and for arm64

Options:
  --name PATTERN   run only the JS tests whose title matches
  --node PATH      run the JS tests with another Node, on the same binaries
  --sanitize LIST  build the C tests with "address,undefined" or "thread"
  --strict         fail on a missing tool or a compiler warning in the C tests`;

const OPTIONS = {
  help: { type: 'boolean', short: 'h' },
  name: { type: 'string' },
  node: { type: 'string' },
  sanitize: { type: 'string' },
  strict: { type: 'boolean' },
};
const PARTS = {
  c: 'native',
  js: 'js',
  package: 'package',
  libraries: 'libraries',
  release: 'release',
};
const C_TEST = /_test\.cc?$/;
const JS_TEST = /\.test\.[cm]?js$/;

function filesUnder(dir) {
  return fs.readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name === 'node_modules') return [];
    const place = path.join(dir, entry.name);
    return entry.isDirectory() ? filesUnder(place) : [place];
  });
}

/** The test files that a part's name, or the path of a file or a folder, stands for. */
function expand(name) {
  const isTest = (file) => C_TEST.test(file) || JS_TEST.test(file);
  const place = Object.hasOwn(PARTS, name)
    ? path.join(__dirname, PARTS[name])
    : path.resolve(process.env.INIT_CWD ?? '', name);
  const stats = fs.statSync(place, { throwIfNoEntry: false });
  if (stats?.isFile() && isTest(place)) return [place];
  if (!stats?.isDirectory()) {
    throw new Error(`${name} is not a part, a test file or a folder\n\n${USAGE}`);
  }
  const files = filesUnder(place).filter(isTest);
  if (files.length === 0) throw new Error(`${place} has no tests`);
  return files.sort();
}

/** Keeps the developer's own settings and live captures apart from the tests. */
function testEnvironment(scratch, strict) {
  const isSetting = ([name]) => /^(HITRACE_|HILOG_|OTEL_|TRACEPARENT|TRACESTATE)/.test(name);
  return {
    ...Object.fromEntries(Object.entries(process.env).filter((entry) => !isSetting(entry))),
    HITRACE_CONTROL: path.join(scratch, 'control'),
    TEST_SKIP_LOG: path.join(scratch, 'skips'),
    TEST_STRICT: strict ? '1' : '',
  };
}

function runJsTests(files, env, options) {
  const node = options.node ? findProgram(options.node) : process.execPath;
  if (!node) throw new Error(`--node: ${options.node} is not a program`);
  const args = [
    '--test',
    '--test-reporter=spec',
    '--test-timeout=600000',
    `--test-concurrency=${os.availableParallelism()}`,
    ...(options.name ? [`--test-name-pattern=${options.name}`] : []),
    ...files.map((file) => path.relative(root, file)),
  ];
  // Tests that start `node` by name must get this one too.
  const bin = path.join(path.dirname(env.TEST_SKIP_LOG), 'bin');
  fs.mkdirSync(bin);
  fs.symlinkSync(path.resolve(node), path.join(bin, 'node'));
  return attempt(path.resolve(node), args, { env: { ...env, PATH: `${bin}:${env.PATH}` } });
}

function reportSkips(log) {
  if (!fs.existsSync(log)) return;
  const lines = new Set(fs.readFileSync(log, 'utf8').trim().split('\n'));
  console.log('\nSOME TESTS WERE SKIPPED:');
  for (const line of [...lines].sort()) console.log(`  ${line}`);
}

function main() {
  const { values: options, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  if (options.help) return console.log(USAGE);
  const files = (positionals.length ? positionals : ['c', 'js', 'package']).flatMap(expand);
  const cFiles = files.filter((file) => C_TEST.test(file));
  const jsFiles = files.filter((file) => JS_TEST.test(file));

  checkBuildTools();
  const runCTests = cFiles.length ? prepareCTests(options) : undefined;
  if (jsFiles.length) {
    installPackages();
    console.error('Building...');
    build();
  }

  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'hitrace-test-'));
  try {
    const env = testEnvironment(scratch, options.strict);
    const results = {};
    if (runCTests) results.C = runCTests(cFiles, env);
    if (jsFiles.length) results.JS = runJsTests(jsFiles, env, options);
    reportSkips(env.TEST_SKIP_LOG);
    console.log();
    for (const [kind, passed] of Object.entries(results)) {
      console.log(`${kind} tests ${passed ? 'passed' : 'FAILED'}`);
      if (!passed) process.exitCode = 1;
    }
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

runScript(main);
