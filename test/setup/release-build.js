'use strict';

// Makes prebuilds/linux-ARCH-glibc as a release does: for glibc 2.28, the oldest that Node 20
// runs on, and with no need of the system's libstdc++. Runs on x86-64 for either ARCH.

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { runScript } = require('../../js/install/build');
const { tool } = require('../support/tools');
const { quietly, root } = require('./shell');

runScript(() => {
  const [arch] = process.argv.slice(2);
  if (arch !== 'x64' && arch !== 'arm64') throw new Error('usage: release-build.js x64|arm64');
  const compiler = tool(`g++-glibc-2.28-${arch}`);

  // conda-forge's settings would write the compiler's own directory into every binary's rpath.
  const build = path.join(root, 'build');
  fs.rmSync(build, { recursive: true, force: true });
  fs.mkdirSync(build);
  fs.writeFileSync(path.join(build, 'plain.specs'), execFileSync(compiler, ['-dumpspecs']));

  const env = {
    ...process.env,
    npm_config_arch: arch,
    CC: compiler.replace(/g\+\+$/, 'gcc'),
    CXX: compiler,
    LDFLAGS:
      '-specs=plain.specs -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL,--gc-sections',
  };
  quietly(process.execPath, ['js/install/prebuild.js', `linux-${arch}-glibc`], { env });
});
