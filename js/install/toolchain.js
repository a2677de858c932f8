'use strict';

// Finds what a build from source needs, and says how to install what is missing.

const fs = require('node:fs');
const path = require('node:path');

/** @typedef {{ apt: string, dnf?: string, apk?: string }} Packages Names, apt's by default. */

/** @type {Array<Packages & { what: string, variable: string, programs: string[] }>} */
const BUILD_TOOLS = [
  { what: 'a C compiler', variable: 'CC', programs: ['cc'], apt: 'gcc', apk: 'gcc musl-dev' },
  { what: 'a C++ compiler', variable: 'CXX', programs: ['g++'], apt: 'g++', dnf: 'gcc-c++' },
  { what: 'make', variable: 'MAKE', programs: ['make'], apt: 'make' },
  { what: 'Python 3', variable: 'PYTHON', programs: ['python3', 'python'], apt: 'python3' },
];

/**
 * @param {string} name A program's name or path.
 * @param {string[]} [dirs]
 * @returns {string | undefined} Its path.
 */
function findProgram(name, dirs = (process.env.PATH ?? '').split(path.delimiter)) {
  const candidates = name.includes('/') ? [name] : dirs.map((dir) => path.resolve(dir, name));
  return candidates.find((file) => {
    try {
      fs.accessSync(file, fs.constants.X_OK);
      return fs.statSync(file).isFile();
    } catch {
      return false;
    }
  });
}

/**
 * @param {Packages[]} wanted
 * @returns {string} The command that installs them on this system.
 */
function installCommand(wanted) {
  const sudo = process.getuid?.() === 0 ? '' : 'sudo ';
  /** @param {keyof Packages} manager */
  const names = (manager) => [...new Set(wanted.map((one) => one[manager] ?? one.apt))].join(' ');
  if (fs.existsSync('/etc/alpine-release')) return `${sudo}apk add ${names('apk')}`;
  if (fs.existsSync('/etc/redhat-release')) return `${sudo}dnf install ${names('dnf')}`;
  return `${sudo}apt-get install ${names('apt')}`;
}

/** Throws an error that names every missing build tool. */
function checkBuildTools() {
  const missing = BUILD_TOOLS.flatMap((tool) => {
    const chosen = process.env[tool.variable]?.trim().split(/\s+/)[0];
    if ((chosen ? [chosen] : tool.programs).some((name) => findProgram(name))) return [];
    const sought = chosen ? `${tool.variable}=${chosen}` : tool.programs[0];
    return [{ ...tool, what: sought === tool.what ? sought : `${tool.what} (${sought})` }];
  });
  if (missing.length === 0) return;
  throw new Error(
    `building from source needs ${missing.map((tool) => tool.what).join(', ')}.\n` +
      `Install with: ${installCommand(missing)}`,
  );
}

/** @returns {string} The script of node-gyp: the project's own, else the package manager's. */
function findNodeGyp() {
  const script = 'node_modules/node-gyp/bin/node-gyp.js';
  const npm = findProgram('npm');
  const found = [
    path.join(__dirname, '../..', script),
    process.env.npm_config_node_gyp,
    path.join(process.execPath, '../../lib/node_modules/npm', script),
    npm && path.join(fs.realpathSync(npm), '../..', script),
    '/usr/share/nodejs/node-gyp/bin/node-gyp.js',
    path.join(process.execPath, '../../lib', script),
  ].find((file) => file && fs.existsSync(file));
  if (found) return found;
  throw new Error('building from source needs node-gyp.\nInstall with: npm install -g node-gyp');
}

module.exports = { checkBuildTools, findNodeGyp, findProgram, installCommand };
