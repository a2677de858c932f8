'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { before, describe, it } = require('node:test');
const { nativeDir } = require('../../js/native-dir');
const packaging = require('../js/support/packaging');
const { needs, tool } = require('../js/support/tools');

const { BINARIES, assertRecords, dynamicEntries, fixtures, root, run } = packaging;
const scratch = packaging.scratchDir();
const prefix = path.join(scratch, 'moved');
const lib = (name) => path.join(prefix, 'lib', name);
const program = path.join(fixtures, 'program.c');

function definedSymbols(...args) {
  const lines = run('nm', ['--defined-only', '--extern-only', ...args]).split('\n');
  return lines.flatMap((line) => /^[0-9a-f]+ \w (\S+)$/.exec(line)?.[1] ?? []).sort();
}

describe('the C library, installed and then moved', () => {
  before(() => {
    const build = path.join(scratch, 'build');
    run('cmake', ['-S', path.join(root, 'native'), '-B', build, '-DCMAKE_INSTALL_LIBDIR=lib']);
    run('cmake', ['--build', build, '--parallel', '2']);
    run('cmake', ['--install', build, '--prefix', path.join(scratch, 'installed')]);
    fs.renameSync(path.join(scratch, 'installed'), prefix);
  });

  it('is libhitrace.so.1, needs only libc, and is never unloaded', () => {
    for (const core of [lib('libhitrace.so'), path.join(nativeDir, 'libhitrace.so.1')]) {
      assert.deepEqual(dynamicEntries(core, 'SONAME'), ['libhitrace.so.1']);
      for (const name of dynamicEntries(core, 'NEEDED')) {
        assert.match(name, /^(lib(c|dl|pthread)\.|ld-)/);
      }
      assert.match(run('readelf', ['-d', core]), /NODELETE/);
    }
  });

  it('exports only public names, the same from every build', () => {
    const shared = definedSymbols('--dynamic', lib('libhitrace.so'));
    assert.ok(shared.includes('OH_HiTrace_BeginChain'));
    assert.deepEqual(shared.filter((name) => !/^(OH_|hitrace_[a-z])/.test(name)), []);
    assert.deepEqual(definedSymbols(lib('libhitrace.a')), shared);
    assert.deepEqual(definedSymbols('--dynamic', path.join(nativeDir, 'libhitrace.so.1')), shared);
  });

  it('is found by pkg-config, shared and static', needs('pkg-config'), () => {
    const env = { PKG_CONFIG_PATH: lib('pkgconfig') };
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

  it('L5: asks for no static TLS', () => {
    for (const file of [lib('libhitrace.so'), ...BINARIES.map((n) => path.join(nativeDir, n))]) {
      assert.doesNotMatch(run('readelf', ['-d', file]), /STATIC_TLS/);
    }
  });

  it('L5: loads and records after other libraries used up static TLS', () => {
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
    assertRecords(loader, [lib('libhitrace.so.1'), ...hogs]);
    assertRecords(loader, [path.join(nativeDir, 'libhitrace.so.1'), ...hogs]);
  });
});
