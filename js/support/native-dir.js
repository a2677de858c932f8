'use strict';

// Finds and loads the native code.

const fs = require('node:fs');
const path = require('node:path');

const root = path.join(__dirname, '..', '..');
const isSupported = process.platform === 'linux';

/** @param {string} file The permission model makes existsSync throw. */
function exists(file) {
  try {
    return fs.existsSync(file);
  } catch {
    return false;
  }
}

/** Reads the loader's name from Node's own binary: `process.report` takes milliseconds. */
function usesMusl() {
  let fd;
  try {
    fd = fs.openSync(process.execPath, 'r');
    const head = Buffer.alloc(4096);
    fs.readSync(fd, head);
    return head.includes('/ld-musl-');
  } catch {
    return exists('/etc/alpine-release');
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}

/** The directory in which the package carries binaries for this machine, if it does. */
function prebuiltDir() {
  const libc = usesMusl() ? 'musl' : 'glibc';
  return path.join(root, 'prebuilds', `${process.platform}-${process.arch}-${libc}`);
}

const builtDir = path.join(root, 'build', 'Release');

/** The directory that holds libhitrace.so.1 and the two addons. A local build comes first. */
const nativeDir = exists(path.join(builtDir, 'hitrace.node')) ? builtDir : prebuiltDir();

/**
 * @param {string} file The addon that did not load.
 * @param {unknown} cause
 */
function explainFailure(file, cause) {
  if (Object(cause).code === 'ERR_DLOPEN_DISABLED') {
    return 'hitrace needs native addons: drop --no-addons, or add --allow-addons to --permission';
  }
  const script = path.join(root, 'js', 'install', 'build.js');
  if (!exists(script)) {
    return (
      `hitrace cannot find ${file}, so it seems to have been bundled. Keep it out of the ` +
      'bundle (esbuild: --external:hitrace; webpack: externals; Next.js: ' +
      'serverExternalPackages) and ship node_modules/hitrace'
    );
  }
  const fix = `Build it from source with: node '${script.replaceAll("'", "'\\''")}'`;
  if (!exists(file)) return `hitrace has no binary for this machine at ${file}. ${fix}`;
  return `hitrace cannot load ${file}: ${/** @type {Error} */ (cause).message}. ${fix}`;
}

/**
 * @param {'hitrace' | 'hitrace_reader'} name
 * @returns {any} The addon's exports.
 * @throws {Error} With the code ERR_HITRACE_UNSUPPORTED on a system other than Linux,
 *   ERR_HITRACE_VERSION_CONFLICT if the process has another version's core, and
 *   ERR_HITRACE_BINARY if the binary is missing or does not load.
 */
function loadAddon(name) {
  if (!isSupported) {
    const error = new Error(`hitrace records only on Linux, and this is ${process.platform}`);
    throw Object.assign(error, { code: 'ERR_HITRACE_UNSUPPORTED' });
  }
  const file = path.join(nativeDir, `${name}.node`);
  try {
    return require(file);
  } catch (cause) {
    if (Object(cause).code === 'ERR_HITRACE_VERSION_CONFLICT') throw cause;
    const error = new Error(explainFailure(file, cause), { cause });
    throw Object.assign(error, { code: 'ERR_HITRACE_BINARY' });
  }
}

module.exports = { nativeDir, loadAddon, isSupported, builtDir, prebuiltDir };
