'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const packaging = require('../support/packaging');
const { fixture } = require('../support/programs');
const { needs, tool } = require('../support/tools');

const { BINARIES, assertRecords, dynamicEntries, fixtures, root, run, scratchDir } = packaging;
const include = `-I${path.join(root, 'native/include')}`;
const program = [path.join(fixtures, 'program.c'), include];
const FULL_RELRO = '-Wl,-z,relro,-z,now';
const LINKINGS = [['-Wl,-z,lazy'], [FULL_RELRO], [FULL_RELRO, '-fno-plt'], ['-DLOOK_UP']];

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
    assert.deepEqual(
      imports.filter((name) => !isProvided.test(name)),
      [],
    );
  }
  return { sources, dir };
}

/** Asserts that the core in `dir` traces addons, however linked, in a stand-in for Node. */
function assertRedirects(dir, compiler, ...runner) {
  const core = [path.join(dir, 'libhitrace.so.1'), `-Wl,-rpath,${dir}`];
  const common = [fixture('addons/small-host.c'), '-D_GNU_SOURCE', '-pthread', include, ...core];
  const build = (output, ...flags) => {
    run(compiler, [...common, ...flags, '-ldl', '-o', output], { cwd: dir });
    return path.join(dir, output);
  };
  const addons = LINKINGS.map((flags, index) =>
    build(`${index}.node`, '-shared', '-fPIC', '-DADDON', ...flags),
  );
  const [command, ...args] = [...runner, build('host', '-rdynamic'), ...addons];
  assert.equal(run(command, args), 'traced\n'.repeat(addons.length));
}

const X64 = 'g++-glibc-2.28-x64';
test('the x64 release traces an unmodified addon on glibc 2.28', needs(X64, 'node26'), () => {
  const { sources } = releaseBuild('x64');
  fs.rmSync(path.join(sources, 'build'), { recursive: true });
  const libc = path.join(run(tool(X64), ['-print-sysroot']).trim(), 'lib64');
  const loader = path.join(libc, 'ld-linux-x86-64.so.2');
  const node = (args, env) =>
    run(loader, ['--library-path', libc, tool('node26'), ...args], { cwd: sources, env });

  const script = `
    console.log(process.report.getReport().header.glibcVersionRuntime);
    require('.').hiTraceChain.run('job', () => require('bcrypt').hash('secret', 4));`;
  const env = { HITRACE_DIR: 'recording' };
  assert.equal(node(['-r', './js/register.js', '-e', script], env), '2.28\n');
  const text = node(['js/cli/main.js', 'export', 'recording', '--format', 'text']);
  const [, chain] = /\[(\w{15}),.*job/.exec(text);
  assert.match(text, new RegExp(`B\\|.*${chain}.*bcrypt:EncryptAsyncWorker`));
});

const ARM = 'g++-glibc-2.28-arm64';
test('the arm64 release builds, records and redirects', needs(ARM, 'qemu-aarch64'), () => {
  const { dir } = releaseBuild('arm64');
  const output = path.join(dir, 'program');
  const compiler = tool(ARM).replace(/g\+\+$/, 'gcc');
  run(compiler, [...program, path.join(dir, 'libhitrace.so.1'), '-o', output]);
  const sysroot = run(compiler, ['-print-sysroot']).trim();
  const options = ['-L', sysroot, '-E', `LD_LIBRARY_PATH=${dir}`];
  assertRecords(tool('qemu-aarch64'), [...options, output]);
  assertRedirects(dir, compiler, tool('qemu-aarch64'), ...options);
});

test('the core builds against musl, records and redirects', needs('musl-gcc'), () => {
  const build = scratchDir();
  const options = [`-DCMAKE_C_COMPILER=${tool('musl-gcc')}`, '-DHITRACE_WERROR=ON'];
  run('cmake', ['-S', path.join(root, 'native'), '-B', build, ...options]);
  run('cmake', ['--build', build, '--parallel', '2']);
  const output = path.join(build, 'program');
  for (const linking of [`-Wl,-rpath,${build}`, '-static']) {
    run(tool('musl-gcc'), [...program, `-L${build}`, '-lhitrace', linking, '-o', output]);
    assertRecords(output);
  }
  assertRedirects(build, tool('musl-gcc'));
});

test('the reader compiles against musl', needs('musl-gcc'), () => {
  const options = ['-std=c11', '-D_GNU_SOURCE', '-Wall', '-Werror', '-fsyntax-only', '-Inative'];
  run(tool('musl-gcc'), [...options, include, ...packaging.sourcesUnder('native/reader')], {
    cwd: root,
  });
});

test('the workflows pass actionlint', needs('actionlint'), () => {
  const dir = path.join(root, '.github', 'workflows');
  const workflows = fs.readdirSync(dir).map((name) => path.join(dir, name));
  assert.equal(run(tool('actionlint'), workflows), '');
});
