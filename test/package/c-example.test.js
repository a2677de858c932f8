'use strict';

// docs/examples/c, built as a separate project against an installed copy, with no Node on PATH.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { before, describe, it } = require('node:test');
const { findProgram } = require('../../js/install/toolchain');
const { root, run, scratchDir } = require('../js/support/packaging');
const { recorded } = require('../js/support/programs');
const { findTool, needs } = require('../js/support/tools');
const { slicesNamed } = require('../js/support/traced-addons');

const scratch = scratchDir();
const prefix = path.join(scratch, 'installed');
const bin = path.join(scratch, 'bin');
const env = { PATH: bin, PKG_CONFIG_PATH: path.join(prefix, 'lib/pkgconfig') };

function linkBuildTools() {
  fs.mkdirSync(bin);
  const dirs = process.env.PATH.split(path.delimiter).filter((dir) => !dir.includes('ccache'));
  const names = ['ar', 'as', 'cc', 'cmake', 'ld', 'make', 'objcopy', 'ranlib', 'sh', 'uname'];
  for (const name of names) fs.symlinkSync(findProgram(name, dirs), path.join(bin, name));
  if (findTool('pkg-config')) fs.symlinkSync(findTool('pkg-config'), path.join(bin, 'pkg-config'));
}

async function assertRelays(...commands) {
  const cwd = scratchDir();
  fs.cpSync(path.join(root, 'docs/examples/c'), cwd, { recursive: true });
  for (const [command, ...args] of commands) run(command, args, { cwd, env });
  const { stdout, events } = await recorded(path.join(cwd, 'relay'), [], { env });

  const [relay] = slicesNamed(events, 'relay');
  const steps = ['in main', 'in the pool', 'from the socket', 'from shared memory'];
  assert.equal(stdout, steps.map((name) => `${relay.chainId.toString(16)} ${name}\n`).join(''));
  const [job] = slicesNamed(events, 'job');
  assert.deepEqual(
    steps
      .flatMap((name) => slicesNamed(events, name))
      .map((slice) => [slice.chainId, slice.pid === relay.pid, slice.tid === relay.tid]),
    [
      [relay.chainId, true, true],
      [relay.chainId, true, false],
      [relay.chainId, false, false],
      [relay.chainId, false, false],
    ],
  );
  assert.equal(job.parentSliceId, relay.sliceId);
}

describe('one chain through a pool, a socket and shared memory', () => {
  before(() => {
    linkBuildTools();
    const build = path.join(scratch, 'build');
    const cmake = (...args) => run('cmake', args, { env });
    cmake('-S', path.join(root, 'native'), '-B', build, '-DCMAKE_INSTALL_LIBDIR=lib');
    cmake('--build', build, '--parallel', '2');
    cmake('--install', build, '--prefix', prefix);
  });

  it('built with CMake', () =>
    assertRelays(['cmake', '.', `-DCMAKE_PREFIX_PATH=${prefix}`], ['cmake', '--build', '.']));

  it('built with make and pkg-config', needs('pkg-config'), () => assertRelays(['make']));
});
