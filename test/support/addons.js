'use strict';

// Compiles C and C++ against this build of the core.

const path = require('node:path');
const { nativeDir } = require('../../js/support/native-dir');
const { root, run } = require('./packaging');
const { fixture, scratchPath } = require('./programs');

const coreFlags = [
  `-I${path.join(root, 'native/include')}`,
  `-L${nativeDir}`,
  '-l:libhitrace.so.1',
  `-Wl,-rpath,${nativeDir}`,
];

function compile(source, output, flags) {
  const compiler = source.endsWith('.c') ? ['cc', '-std=gnu11'] : ['c++', '-std=c++17'];
  const options = ['-O1', '-Wall', '-Werror', '-pthread', '-o', output];
  run(compiler[0], [compiler[1], ...options, source, ...flags]);
  return output;
}

/** Returns the executable's path. */
function buildProgram(source, flags = []) {
  return compile(source, scratchPath('-program'), [...flags, ...coreFlags]);
}

/** Returns the .node file's path. Without `withCore`, the addon knows nothing of hitrace. */
function buildAddon(source, { flags = [], withCore = true } = {}) {
  return compile(source, scratchPath('.node'), [
    '-shared',
    '-fPIC',
    `-I${path.join(process.execPath, '../../include/node')}`,
    `-I${path.dirname(require.resolve('node-addon-api'))}`,
    ...flags,
    ...(withCore ? coreFlags : []),
  ]);
}

let probe;

/** The path of test/fixtures/context/probe.c, an addon that reads and changes the id from C. */
function probeAddon() {
  return (probe ??= buildAddon(fixture('context/probe.c')));
}

module.exports = { buildAddon, buildProgram, probeAddon };
