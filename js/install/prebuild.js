'use strict';

// Builds, and puts the binaries where `npm pack` takes them from. For a cross build, set CC, CXX
// and npm_config_arch, and name the target: node js/install/prebuild.js linux-arm64-glibc

const fs = require('node:fs');
const path = require('node:path');
const { builtDir, isSupported, prebuiltDir } = require('../support/native-dir');
const { build, runScript } = require('./build');

const BINARIES = ['libhitrace.so.1', 'hitrace.node', 'hitrace_reader.node'];

function prebuild() {
  const [target] = process.argv.slice(2);
  const dir = target ? path.join(prebuiltDir(), '..', target) : prebuiltDir();
  build();
  fs.rmSync(dir, { recursive: true, force: true });
  fs.mkdirSync(dir, { recursive: true });
  for (const name of BINARIES) fs.copyFileSync(path.join(builtDir, name), path.join(dir, name));
}

if (isSupported) runScript(prebuild);
