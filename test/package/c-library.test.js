'use strict';

// The C library and command as a C programmer gets them, with no Node on the PATH.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { before, describe, it } = require('node:test');
const { findProgram } = require('../../js/install/toolchain');
const { nativeDir } = require('../../js/support/native-dir');
const packaging = require('../support/packaging');
const { recorded } = require('../support/programs');
const { findTool, needs, tool } = require('../support/tools');
const { slicesNamed } = require('../support/traced-addons');
const command = require('./c-command');

const { BINARIES, assertRecords, dynamicEntries, fixtures, root, run } = packaging;
const scratch = packaging.scratchDir();
const prefix = path.join(scratch, 'moved/.local');
const lib = (name) => path.join(prefix, 'lib', name);
const cores = [lib('libhitrace.so.1'), path.join(nativeDir, 'libhitrace.so.1')];
const program = path.join(fixtures, 'program.c');
const bin = path.join(scratch, 'bin');
const env = {
  PATH: `${prefix}/bin:${bin}`,
  PKG_CONFIG_PATH: lib('pkgconfig'),
  CMAKE_PREFIX_PATH: prefix,
  CMAKE_BUILD_PARALLEL_LEVEL: '2',
};

const PROMISED = fs
  .readFileSync(path.join(root, 'test/fixtures/public/c-symbols.txt'), 'utf8')
  .match(/^\w+$/gm);

function linkBuildTools() {
  fs.mkdirSync(bin);
  const dirs = process.env.PATH.split(path.delimiter).filter((dir) => !dir.includes('ccache'));
  const names = `addr2line ar as basename bash cc cmake git head ld make objcopy ranlib sed sh
    uname`.split(/\s+/);
  for (const name of names) fs.symlinkSync(findProgram(name, dirs), path.join(bin, name));
  if (findTool('pkg-config')) fs.symlinkSync(findTool('pkg-config'), path.join(bin, 'pkg-config'));
}

/** Builds docs/examples/c as a project of its own, and runs it. */
async function assertRelays(...commands) {
  const cwd = packaging.scratchDir();
  fs.cpSync(path.join(root, 'docs/examples/c'), cwd, { recursive: true });
  for (const [name, ...args] of commands) run(name, args, { cwd, env });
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

function definedSymbols(...args) {
  const lines = run('nm', ['--defined-only', '--extern-only', ...args]).split('\n');
  return lines.flatMap((line) => /^[0-9a-f]+ \w (\S+)$/.exec(line)?.[1] ?? []).sort();
}

describe('the C library, installed and then moved', () => {
  before(() => {
    linkBuildTools();
    const home = path.join(scratch, 'home');
    // With link-time optimisation and their own flags, as distributions build.
    const building = { ...env, HOME: home, CFLAGS: '-flto', CMAKE_BUILD_TYPE: 'None' };
    const [install, announce] = command.blocksOf('Install', 'sh');
    const script = `${install}${announce} hitrace --version`;
    run('sh', ['-ec', script], { cwd: packaging.copySources(), env: building });
    fs.renameSync(home, path.dirname(prefix));
    if (!fs.existsSync(lib(''))) fs.symlinkSync('lib64', lib(''));
  });

  describe('its command', () => {
    command.testRecipes(env);
    command.testSameBytes(env);
    command.testCommand(env);
  });

  it('is libhitrace.so.1, needs only libc, and is never unloaded', () => {
    for (const core of cores) {
      assert.deepEqual(dynamicEntries(core, 'SONAME'), ['libhitrace.so.1']);
      for (const name of dynamicEntries(core, 'NEEDED')) {
        assert.match(name, /^(lib(c|dl|pthread)\.|ld-)/);
      }
      assert.match(run('readelf', ['-d', core]), /NODELETE/);
    }
  });

  it('exports the promised symbols and no others, from CMake and from gyp', () => {
    for (const core of cores) assert.deepEqual(definedSymbols('--dynamic', core), PROMISED);
    assert.deepEqual(definedSymbols(lib('libhitrace.a')), PROMISED);
  });

  it('declares in its headers what it exports', () => {
    const include = path.join(prefix, 'include');
    const declared = fs
      .readdirSync(include, { recursive: true })
      .filter((name) => name.endsWith('.h'))
      .map((name) => fs.readFileSync(path.join(include, name), 'utf8'))
      .flatMap((text) => [...text.matchAll(/^HITRACE_API [^(]*?(\w+)\(/gm)])
      .map((match) => match[1]);
    // Only hitrace's own addon calls that one.
    assert.deepEqual([...declared, 'hitrace__addon_binding'].sort(), PROMISED);
  });

  it('takes a chain through a pool, a socket and shared memory, built with CMake', () =>
    assertRelays(['cmake', '.', `-DCMAKE_PREFIX_PATH=${prefix}`], ['cmake', '--build', '.']));

  it('does the same, built with make and pkg-config', needs('pkg-config'), () =>
    assertRelays(['make']),
  );

  it('is found by pkg-config, shared and static', needs('pkg-config'), () => {
    const ask = (...args) => run(tool('pkg-config'), [...args, 'hitrace'], { env }).trim();
    assert.equal(ask('--modversion'), require('../../package.json').version);

    const output = path.join(scratch, 'by-pkg-config');
    run('cc', [program, '-o', output, ...ask('--cflags', '--libs').split(/\s+/)]);
    assertRecords(output, [], { LD_LIBRARY_PATH: lib('') });

    const flags = ask('--static', '--cflags', '--libs').replace('-lhitrace', '-l:libhitrace.a');
    run('cc', [program, '-o', output, '-Wl,--gc-sections', ...flags.split(/\s+/)]);
    assertRecords(output);
  });

  it('is found by CMake, and starts recording by itself when linked statically too', () => {
    const project = packaging.scratchDir();
    fs.writeFileSync(
      path.join(project, 'CMakeLists.txt'),
      `cmake_minimum_required(VERSION 3.16)
      project(user C)
      find_package(hitrace ${require('../../package.json').version} REQUIRED)
      foreach(kind hitrace static)
        add_executable(\${kind} "${program}")
        target_link_libraries(\${kind} hitrace::\${kind})
      endforeach()`,
    );
    run('cmake', ['-S', '.', '-B', '.', `-DCMAKE_PREFIX_PATH=${prefix}`], { cwd: project });
    run('cmake', ['--build', project]);
    const usesShared = (name) =>
      dynamicEntries(path.join(project, name), 'NEEDED').includes('libhitrace.so.1');
    assert.deepEqual([usesShared('hitrace'), usesShared('static')], [true, false]);
    assertRecords(path.join(project, 'hitrace'));
    assertRecords(path.join(project, 'static'));
  });

  it('an addon that links it statically gets a warning that names both cores', () => {
    const addon = path.join(scratch, 'own-core.node');
    const includes = [`${prefix}/include`, path.join(process.execPath, '../../include/node')];
    const inputs = [path.join(fixtures, 'addon.c'), lib('libhitrace.a')];
    run('cc', ['-shared', '-fPIC', ...includes.map((dir) => `-I${dir}`), ...inputs, '-o', addon]);
    const args = ['-r', path.join(root, 'js/register.js'), addon];
    const { status, stderr } = packaging.attempt(process.execPath, args);
    assert.equal(status, 0);
    assert.ok(stderr.includes(`${addon} has a core of its own`), stderr);
    assert.ok(stderr.includes(`no ids with ${nativeDir}/`), stderr);
  });

  it('asks for no static TLS', () => {
    for (const file of [lib('libhitrace.so'), ...BINARIES.map((n) => path.join(nativeDir, n))]) {
      assert.doesNotMatch(run('readelf', ['-d', file]), /STATIC_TLS/);
    }
  });

  it('loads and records after other libraries used up static TLS', () => {
    const hogs = [4096, 2048, 1024, 512, 256, 128, 64, 32, 16, 8].flatMap((size) => {
      const hog = path.join(scratch, `hog-${size}`);
      const source = path.join(fixtures, 'static-tls.c');
      run('cc', ['-shared', '-fPIC', `-DSIZE=${size}`, source, '-o', hog]);
      return ['a', 'b', 'c'].map((copy) => {
        fs.copyFileSync(hog, hog + copy);
        return hog + copy;
      });
    });
    const loader = path.join(scratch, 'load-late');
    run('cc', [path.join(fixtures, 'load-late.c'), '-o', loader, '-ldl']);
    for (const core of cores) assertRecords(loader, [core, ...hogs]);
  });
});
