'use strict';

// The install script: builds from source where no binary in the package fits.

const { spawnSync } = require('node:child_process');
const { isSupported } = require('../support/native-dir');
const { build, removeBuild, runScript } = require('./build');

/** Tries in a child, since a binary for another machine may crash instead of failing. */
function binariesLoad() {
  const script = `
    const { loadAddon } = require(process.argv[1]);
    loadAddon('hitrace');
    loadAddon('hitrace_reader');`;
  const args = ['-e', script, require.resolve('../support/native-dir')];
  const env = { ...process.env, HITRACE_CONTROL: 'off', HITRACE_DIR: undefined };
  return spawnSync(process.execPath, args, { env, stdio: 'ignore' }).status === 0;
}

runScript(() => {
  if (!isSupported || binariesLoad()) return;
  // A local build hides the prebuilt binaries, which may fit.
  removeBuild();
  if (binariesLoad()) return;
  console.error('hitrace: no prebuilt binary fits this machine, so building from source');
  build();
});
