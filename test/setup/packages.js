'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { quietly, root } = require('./shell');

const readJson = (file) => JSON.parse(fs.readFileSync(path.join(root, file), 'utf8'));

/** Installs the locked npm packages, unless they are all there. */
function installPackages() {
  const { packages } = readJson('package-lock.json');
  const isInstalled = (name) => {
    const dir = `node_modules/${name}`;
    return (
      fs.existsSync(path.join(root, dir, 'package.json')) &&
      readJson(`${dir}/package.json`).version === packages[dir].version
    );
  };
  const { dependencies, devDependencies } = packages[''];
  if (Object.keys({ ...dependencies, ...devDependencies }).every(isInstalled)) return;

  console.error('Installing npm packages...');
  const quiet = ['--no-audit', '--no-fund', '--loglevel=error'];
  quietly('npm', ['ci', '--include=dev', '--ignore-scripts', ...quiet]);
}

module.exports = { installPackages };
