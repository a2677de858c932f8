'use strict';

// Builds the cmocka programs with CMake and runs them with CTest.

const os = require('node:os');
const path = require('node:path');
const { findProgram, installCommand } = require('../../js/install/toolchain');
const { provideCmocka } = require('./cmocka');
const { attempt, quietly, root } = require('./shell');

/** Throws if CMake or cmocka cannot be had. Returns a function that runs the tests. */
function prepareCTests({ sanitize = '', strict = false }) {
  if (!findProgram('cmake')) {
    throw new Error(`the C tests need CMake.\nInstall with: ${installCommand([{ apt: 'cmake' }])}`);
  }
  const dir = path.join(root, '.cache', `c-tests-${sanitize.replaceAll(',', '-') || 'plain'}`);
  quietly('cmake', [
    ...['-S', 'native', '-B', dir, '-DHITRACE_TESTS=ON'],
    `-DHITRACE_SANITIZE=${sanitize}`,
    `-DHITRACE_WERROR=${strict}`,
    ...provideCmocka(),
  ]);

  return (files, env) => {
    const names = files.map((file) => path.parse(file).name);
    const jobs = ['--parallel', String(os.availableParallelism())];
    quietly('cmake', ['--build', dir, ...jobs, '--target', ...names]);

    const select = ['--tests-regex', `^(${names.join('|')})$`, '--no-tests=error'];
    const ctest = ['ctest', ...jobs, ...select, '--output-on-failure'];
    // Older sanitizer runtimes crash at random under the address randomisation of newer kernels.
    const canFixAddresses = sanitize && attempt('setarch', ['-R', 'true'], { stdio: 'ignore' });
    const [command, ...args] = canFixAddresses ? ['setarch', '-R', ...ctest] : ctest;
    const defaults = { UBSAN_OPTIONS: 'print_stacktrace=1' };
    return attempt(command, args, { cwd: dir, env: { ...defaults, ...env } });
  };
}

module.exports = { prepareCTests };
