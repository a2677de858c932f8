'use strict';

// Redirecting an addon's imports, on the targets that the other tests have no Node for.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { root, run, scratchDir } = require('../js/support/packaging');
const { fixture } = require('../js/support/programs');
const { needs, tool } = require('../js/support/tools');

const FULL_RELRO = '-Wl,-z,relro,-z,now';
const LINKINGS = [['-Wl,-z,lazy'], [FULL_RELRO], [FULL_RELRO, '-fno-plt'], ['-DLOOK_UP']];

/** Builds the core, a stand-in for Node and addons with `compiler`, and runs them. */
function assertRedirects(compiler, ...runner) {
  const dir = scratchDir();
  const common = ['-D_GNU_SOURCE', '-pthread', `-I${root}/native`, `-I${root}/native/include`];
  const build = (output, ...args) => {
    run(compiler, [...common, ...args, `-Wl,-rpath,${dir}`, '-o', output], { cwd: dir });
    return path.join(dir, output);
  };
  const sources = fs.readdirSync(`${root}/native/core`).filter((name) => name.endsWith('.c'));
  const shared = ['-shared', '-fPIC'];
  const core = build('core.so', ...shared, ...sources.map((name) => `${root}/native/core/${name}`));
  const source = fixture('addons/small-host.c');
  const addons = LINKINGS.map((flags, index) =>
    build(`${index}.node`, ...shared, '-DADDON', ...flags, source, core),
  );
  const [command, ...args] = [...runner, build('host', '-rdynamic', source, core), ...addons];
  assert.equal(run(command, args), 'traced\n'.repeat(addons.length));
}

test('imports are redirected on arm64', needs('aarch64-linux-gnu-gcc', 'qemu-aarch64'), () => {
  const compiler = tool('aarch64-linux-gnu-gcc');
  const loader = run(compiler, ['-print-file-name=ld-linux-aarch64.so.1']).trim();
  assertRedirects(compiler, tool('qemu-aarch64'), '-L', path.join(loader, '../..'));
});

test('imports are redirected under musl', needs('musl-gcc'), () => {
  assertRedirects(tool('musl-gcc'));
});
