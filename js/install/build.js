'use strict';

// Builds the core and the addons into build/Release. Prints only warnings and errors.

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { isSupported } = require('../support/native-dir');
const { checkBuildTools, findNodeGyp } = require('./toolchain');

const root = path.join(__dirname, '..', '..');
/** Package managers would build at install any package that came with a binding.gyp. */
const TARGETS = path.join(root, 'native', 'node.gyp');

/**
 * @param {string} step Names the step if it fails.
 * @param {string} command
 * @param {string[]} args
 */
function run(step, command, args) {
  const { status, error } = spawnSync(command, args, {
    cwd: root,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  if (status !== 0) throw new Error(`${step} failed: ${error?.message ?? 'see above'}`);
}

/** Everything that the generated makefiles depend on. Node-API is the same in every Node. */
function describeInputs() {
  /** @param {string} dir */
  const list = (dir) => fs.readdirSync(path.join(root, dir), { recursive: true, encoding: 'utf8' });
  const sources = list('native');
  return JSON.stringify([
    root,
    process.env.CC,
    process.env.npm_config_arch,
    fs.readFileSync(TARGETS, 'utf8'),
    sources.filter((name) => /\.cc?$/.test(name)).sort(),
    list('js/tools/view/page').sort(),
  ]);
}

/** Generates the makefiles, unless those from last time still hold. */
function configure() {
  const stamp = path.join(root, 'build', 'configured.json');
  const inputs = describeInputs();
  const last = fs.existsSync(stamp) && JSON.parse(fs.readFileSync(stamp, 'utf8'));
  const binding = path.join(root, 'binding.gyp');
  if (last.inputs === inputs && [last.node, binding].every(fs.existsSync)) return;
  fs.copyFileSync(TARGETS, binding);

  // Without headers of its own, node-gyp downloads them.
  const nodeDir = path.join(process.execPath, '..', '..');
  const hasHeaders = fs.existsSync(path.join(nodeDir, 'include/node/node_api.h'));
  const options = ['--loglevel=error', ...(hasHeaders ? [`--nodedir=${nodeDir}`] : [])];
  run('node-gyp configure', process.execPath, [findNodeGyp(), 'configure', ...options]);
  fs.writeFileSync(stamp, JSON.stringify({ inputs, node: process.execPath }));
}

function build() {
  if (!isSupported) throw new Error(`the native code needs Linux, and this is ${process.platform}`);
  checkBuildTools();
  configure();
  const options = ['-C', 'build', 'BUILDTYPE=Release', `-j${os.availableParallelism()}`];
  run('the build', process.env.MAKE || 'make', options);
}

/** Make would keep binaries that are damaged, or that came from another machine. */
function removeBuild() {
  fs.rmSync(path.join(root, 'build'), { recursive: true, force: true });
}

/**
 * Runs a script's work, and reports a failure without a stack trace.
 *
 * @param {() => void} work
 */
function runScript(work) {
  try {
    work();
  } catch (error) {
    console.error(`hitrace: ${/** @type {Error} */ (error).message}`);
    process.exitCode = 1;
  }
}

module.exports = { build, runScript };

if (require.main === module) {
  runScript(() => {
    // Outside a checkout, this is run only because the binaries do not load.
    if (!fs.existsSync(path.join(root, 'test'))) removeBuild();
    build();
  });
}
