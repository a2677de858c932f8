'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { before, describe, it } = require('node:test');
const { findProgram } = require('../../js/install/toolchain');
const { prebuiltDir } = require('../../js/support/native-dir');
const { itServesUsers } = require('../support/installed-package');
const packaging = require('../support/packaging');
const { needs } = require('../support/tools');

const { BINARIES, attempt, emptyProject, npm, root, run, scratchDir } = packaging;
const prebuilt = path.relative(root, prebuiltDir());
const USE = `
  const { hiTraceChain: chain } = require('hitrace');
  chain.run('job', () => chain.isValid(chain.getId()))`;

/** An environment whose PATH has Node, npm and a shell, and nothing to build with. */
function withoutBuildTools() {
  const bin = scratchDir();
  fs.symlinkSync(process.execPath, path.join(bin, 'node'));
  for (const name of ['npm', 'sh']) fs.symlinkSync(findProgram(name), path.join(bin, name));
  return { PATH: bin, CC: undefined, CXX: undefined, MAKE: undefined, PYTHON: undefined };
}

describe('the tarball', () => {
  const project = emptyProject();
  const env = withoutBuildTools();
  const use = (cwd) => attempt(process.execPath, ['-p', USE], { cwd });
  let tarball;

  /** A copy of the project, and the package's directory in it, to damage. */
  function copyProject() {
    const cwd = scratchDir();
    fs.cpSync(project, cwd, { recursive: true, verbatimSymlinks: true });
    return { cwd, installed: path.join(cwd, 'node_modules', 'hitrace') };
  }

  before(() => {
    const dir = scratchDir();
    npm(root, ['pack', '--pack-destination', dir]);
    tarball = path.join(dir, fs.readdirSync(dir)[0]);
    npm(project, ['install', '--ignore-scripts', tarball], env);
  });

  itServesUsers(project);

  it('holds the binaries and the sources, and no tests or build files', () => {
    const files = run('tar', ['-tzf', tarball]).replaceAll(/^package\//gm, '').split('\n');
    const wanted = BINARIES.map((name) => `${prebuilt}/${name}`);
    for (const file of [...wanted, 'native/node.gyp', 'native/CMakeLists.txt', 'LICENSE']) {
      assert.ok(files.includes(file), file);
    }
    assert.deepEqual(files.filter((file) => /^(test|build|binding|\.)/.test(file)), []);
  });

  const { glibcVersionRuntime } = process.report.getReport().header;
  const isAsDocumented = Number(glibcVersionRuntime?.split('.')[1]) <= 36;
  const skip = !isAsDocumented && 'the promise is for a machine with glibc 2.36 or older';
  it('needs no newer glibc than the docs state', { skip }, () => {
    const needed = packaging.glibcNeeded(path.join(project, 'node_modules/hitrace', prebuilt));
    assert.ok(needed <= packaging.glibcPromised('`npm pack`'), `it needs glibc 2.${needed}`);
  });

  it('loads with no compiler, by npm install and npm ci, scripts on or off', () => {
    const cwd = emptyProject();
    for (const args of [['install', tarball], ['ci'], ['ci', '--ignore-scripts']]) {
      npm(cwd, args, env);
      assert.equal(use(cwd).stdout, 'true\n', args.join(' '));
    }
    assert.equal(use(project).stdout, 'true\n');
  });

  for (const manager of ['pnpm', 'yarn']) {
    it(`installs with ${manager}, with no question and no warning`, needs('libraries'), () => {
      const cwd = emptyProject();
      const { status, stdout, stderr } = packaging.addWith(manager, cwd, [tarball]);
      assert.equal(status, 0, stdout + stderr);
      assert.doesNotMatch(stdout + stderr, /warn|build script|gyp/i);
      packaging.assertJsRecords(cwd);
    });
  }

  it('runs untraced, and names the fix, when the binary is missing', () => {
    const { cwd, installed } = copyProject();
    fs.rmSync(path.join(installed, 'prebuilds'), { recursive: true });
    const { status, stdout, stderr } = use(cwd);
    assert.deepEqual([status, stdout], [0, 'false\n']);
    assert.match(stderr, /no binary for this machine at .*hitrace\.node/);
    assert.ok(stderr.includes(`node '${installed}/js/install/build.js'`), stderr);
    assert.match(stderr, /^hitrace: .*the program runs untraced\n$/);
  });

  it('names the fix when only the JavaScript was shipped, as by a bundler', () => {
    const { cwd, installed } = copyProject();
    for (const dir of ['prebuilds', 'js/install']) {
      fs.rmSync(path.join(installed, dir), { recursive: true });
    }
    assert.match(use(cwd).stderr, /Keep it out of the bundle/);
  });

  it('names the cause and the fix when the binary does not load', () => {
    const { cwd, installed } = copyProject();
    fs.rmSync(path.join(installed, prebuilt, 'libhitrace.so.1'));
    assert.match(use(cwd).stderr, /cannot load .*libhitrace\.so\.1.* Build it from source with/);
  });

  it('names what a build from source lacks when no binary fits', () => {
    const { cwd, installed } = copyProject();
    const script = path.join(installed, 'js/install/build.js');
    const { status, stderr } = attempt(process.execPath, [script], { cwd, env });
    assert.notEqual(status, 0);
    assert.match(stderr, /needs a C compiler \(cc\), a C\+\+ compiler \(g\+\+\), make, Python 3/);
    assert.match(stderr, /Install with: .* make python3/);
  });

  for (const platform of ['darwin', 'win32']) {
    it(`installs and imports with nothing to do when Node says it is on ${platform}`, () => {
      const { cwd, installed } = copyProject();
      fs.rmSync(path.join(installed, 'prebuilds'), { recursive: true });
      const pretend = path.join(cwd, 'pretend.js');
      const value = JSON.stringify({ value: platform });
      fs.writeFileSync(pretend, `Object.defineProperty(process, 'platform', ${value});`);
      const node = (...args) => run(process.execPath, ['-r', pretend, ...args], { cwd, env });

      node(path.join(installed, 'js/install/prebuild.js'));
      const script = `
        const { hiTraceChain, hiTraceMeter, recorder } = require('hitrace');
        console.log(hiTraceChain.run('job', () => hiTraceMeter.trace('step', () => 42)));
        try { recorder.start({ dir: 'recording' }); } catch (error) { console.log(error.code); }`;
      assert.equal(node('-r', 'hitrace/register', '-e', script), '42\nERR_HITRACE_UNSUPPORTED\n');
    });
  }
});
