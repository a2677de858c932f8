'use strict';

// Installs the named tools of test/support/tools.js, or all that are missing.

const fs = require('node:fs');
const { runScript } = require('../../js/install/build');
const { findProgram } = require('../../js/install/toolchain');
const { TOOLS, condaPrefix, findTool, isInstalled, tool } = require('../support/tools');
const { quietly } = require('./shell');

function installFromApt(packages) {
  const command = process.getuid() === 0 ? 'env' : 'sudo';
  const apt = (...args) => quietly(command, ['DEBIAN_FRONTEND=noninteractive', 'apt-get', ...args]);
  apt('update');
  apt('install', '--yes', '--no-install-recommends', ...packages);
}

function installFromConda(name) {
  const manager = ['micromamba', 'mamba', 'conda'].find((program) => findProgram(program));
  if (!manager) {
    throw new Error(`${name} comes from conda-forge, which needs micromamba, mamba or conda`);
  }
  const prefix = condaPrefix(name);
  fs.rmSync(prefix, { recursive: true, force: true });
  const options = ['--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  quietly(manager, ['create', ...options, ...TOOLS[name].conda]);
}

function installFromNpm(project) {
  const options = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  if (!isInstalled(project)) quietly('npm', ['ci', ...options], { cwd: project });
}

runScript(() => {
  const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TOOLS);
  const missing = wanted.filter((name) => !findTool(name));
  if (missing.length) console.error(`Installing ${missing.join(', ')}...`);

  const packages = missing.flatMap((name) => TOOLS[name].apt?.split(' ') ?? []);
  if (packages.length) installFromApt(packages);
  missing.filter((name) => TOOLS[name].conda).forEach(installFromConda);
  missing.flatMap((name) => TOOLS[name].npm ?? []).forEach(installFromNpm);
  for (const name of wanted) console.log(tool(name));
});
