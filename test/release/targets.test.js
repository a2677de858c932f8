'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const packaging = require('../js/support/packaging');
const { needs, tool } = require('../js/support/tools');

const { BINARIES, assertRecords, dynamicEntries, fixtures, root, run, scratchDir } = packaging;
const program = [path.join(fixtures, 'program.c'), `-I${path.join(root, 'native/include')}`];

/** Builds as the release workflow does, and checks what the binaries ask of a machine. */
function releaseBuild(arch) {
  const sources = packaging.copySources();
  fs.symlinkSync(path.join(root, 'node_modules'), path.join(sources, 'node_modules'));
  const script = ['test/setup/release-build.js', arch];
  const { status, stderr } = packaging.attempt(process.execPath, script, { cwd: sources });
  assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });

  const dir = path.join(sources, 'prebuilds', `linux-${arch}-glibc`);
  assert.ok(packaging.glibcNeeded(dir) <= packaging.glibcPromised('A release, with glibc'));
  for (const file of BINARIES.map((name) => path.join(dir, name))) {
    for (const name of dynamicEntries(file, 'NEEDED')) {
      assert.match(name, /^(lib(c|m|dl|pthread|hitrace)\.|ld-)/);
    }
    for (const paths of dynamicEntries(file, 'R(?:UN)?PATH')) {
      assert.match(paths, /^(\$ORIGIN\/?:?)+$/);
    }
    assert.doesNotMatch(run('readelf', ['-d', file]), /STATIC_TLS/);
    // A shared object links even when it calls a function that this glibc lacks.
    const imports = run('nm', ['--dynamic', '--undefined-only', file]).match(/(?<= U )\S+/g);
    const isProvided = /@|^(napi_|node_api_|uv_|OH_|hitrace_)/;
    assert.deepEqual(imports.filter((name) => !isProvided.test(name)), []);
  }
  return { sources, dir };
}

test('the x64 release binaries fit an old glibc, and run', needs('g++-glibc-2.28-x64'), () => {
  const { sources } = releaseBuild('x64');
  fs.rmSync(path.join(sources, 'build'), { recursive: true });
  const script = "require('.').hiTraceMeter.trace('from-js', () => {})";
  const node = (...args) => run(process.execPath, args, { cwd: sources });
  node('js/cli/main.js', 'record', '-o', 'recording', '--', process.execPath, '-e', script);
  assert.match(node('js/cli/main.js', 'export', 'recording', '--format', 'text'), /from-js/);
});

const ARM = 'g++-glibc-2.28-arm64';
test('the arm64 release builds, and its core records', needs(ARM, 'qemu-aarch64'), () => {
  const { dir } = releaseBuild('arm64');
  const output = path.join(dir, 'program');
  const compiler = tool(ARM).replace(/g\+\+$/, 'gcc');
  run(compiler, [...program, path.join(dir, 'libhitrace.so.1'), '-o', output]);
  const sysroot = run(compiler, ['-print-sysroot']).trim();
  assertRecords(tool('qemu-aarch64'), ['-L', sysroot, '-E', `LD_LIBRARY_PATH=${dir}`, output]);
});

test('the core builds against musl, and records', needs('musl-gcc'), () => {
  const build = scratchDir();
  const options = [`-DCMAKE_C_COMPILER=${tool('musl-gcc')}`, '-DHITRACE_WERROR=ON'];
  run('cmake', ['-S', path.join(root, 'native'), '-B', build, ...options]);
  run('cmake', ['--build', build, '--parallel', '2']);
  const output = path.join(build, 'program');
  for (const linking of [`-Wl,-rpath,${build}`, '-static']) {
    run(tool('musl-gcc'), [...program, `-L${build}`, '-lhitrace', linking, '-o', output]);
    assertRecords(output);
  }
});

test('the workflows pass actionlint', needs('actionlint'), () => {
  const dir = path.join(root, '.github', 'workflows');
  const workflows = fs.readdirSync(dir).map((name) => path.join(dir, name));
  assert.equal(run(tool('actionlint'), workflows), '');
});
