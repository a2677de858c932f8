'use strict';

// Runs an ordinary Node with the core and the addon built under a sanitizer.

const { execFileSync, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { sourcesUnder } = require('./packaging');
const { root, scratchPath, script } = require('./programs');

const SANITIZERS = {
  ASan: { flag: '-fsanitize=address,undefined', runtime: 'libasan.so' },
  TSan: { flag: '-fsanitize=thread', runtime: 'libtsan.so' },
};
const OPTIONS = {
  // Node frees little at exit, and the sanitizers cannot see its own synchronisation.
  ASAN_OPTIONS: 'detect_leaks=0',
  TSAN_OPTIONS: 'ignore_noninstrumented_modules=1',
};

function compile(compiler, dirs, flags) {
  return sourcesUnder(...dirs).map((source) => {
    const object = scratchPath('.o');
    execFileSync(compiler, [...flags, '-c', source, '-o', object], { cwd: root });
    return object;
  });
}

function build(flag) {
  const flags = [
    ...[flag, '-fno-sanitize-recover=all', '-g1', '-fPIC', '-fvisibility=hidden'],
    ...['-Inative', '-Inative/include', '-D_GNU_SOURCE'],
  ];
  const addonFlags = [
    ...['-std=c++17', '-DNAPI_VERSION=8', '-DNAPI_DISABLE_CPP_EXCEPTIONS'],
    `-I${path.join(process.execPath, '../../include/node')}`,
    `-I${path.dirname(require.resolve('node-addon-api'))}`,
  ];
  const link = (output, inputs) => {
    execFileSync('c++', [flag, '-shared', '-Wl,-z,nodelete', '-o', output, ...inputs]);
    return output;
  };
  const coreObjects = compile('cc', ['native/common', 'native/core'], ['-std=c11', ...flags]);
  // By its real name, so that an addon which links the core gets this one too.
  const name = 'libhitrace.so.1';
  const dir = scratchPath('-sanitized');
  fs.mkdirSync(dir);
  const core = link(path.join(dir, name), [...coreObjects, `-Wl,-soname,${name}`]);
  const objects = compile('c++', ['native/addon/core'], [...flags, ...addonFlags]);
  return link(scratchPath('.node'), [...objects, core, `-Wl,-rpath,${dir}`]);
}

/** `name` is ASan, which includes UBSan, or TSan. Returns how to start Node. */
function sanitizedNode(name, execPath = process.execPath) {
  const { flag, runtime } = SANITIZERS[name];
  const redirect = script(`
    const { dlopen } = process;
    const addon = ${JSON.stringify(build(flag))};
    process.dlopen = (module, file, ...rest) =>
      dlopen(module, file.endsWith('/hitrace.node') ? addon : file, ...rest);
  `);
  const library = execFileSync('cc', [`-print-file-name=${runtime}`], { encoding: 'utf8' }).trim();
  // Older sanitizer runtimes crash at random under the address randomisation of newer kernels.
  const fixAddresses = spawnSync('setarch', ['-R', 'true']).status === 0 ? ['setarch', '-R'] : [];
  const node = ['env', `LD_PRELOAD=${library}`, execPath, '--require', redirect];
  return { command: [...fixAddresses, ...node], env: OPTIONS };
}

module.exports = { sanitizedNode };
