'use strict';

// Installs what is missing, builds, and runs the demo.

const { build, runScript } = require('../js/install/build');
const { checkBuildTools } = require('../js/install/toolchain');
const { installPackages } = require('./setup/packages');
const { attempt } = require('./setup/shell');

runScript(() => {
  checkBuildTools();
  installPackages();
  console.error('Building...');
  build();
  const args = ['docs/examples/shop/run.js', ...process.argv.slice(2)];
  if (!attempt(process.execPath, args)) process.exitCode = 1;
});
