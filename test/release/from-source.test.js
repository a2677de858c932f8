'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { before, describe, it } = require('node:test');
const { itServesUsers } = require('../support/installed-package');
const { copySources, emptyProject, npm, run } = require('../support/packaging');
const { needs, tool } = require('../support/tools');

describe('the package from a git URL', needs('git'), () => {
  const project = emptyProject();

  before(() => {
    const cwd = copySources();
    const git = (...args) => run(tool('git'), args, { cwd });
    git('init');
    git('add', '.');
    git('-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', 'commit', '-m', 'Test');
    npm(project, ['install', `git+file://${cwd}`]);
  });

  itServesUsers(project);
});

it('a tarball with no binary that fits builds and repairs itself, in a path with a space', () => {
  const sources = copySources();
  const { scripts, ...manifest } = require('../../package.json');
  const withoutPrepare = { ...manifest, scripts: { ...scripts, prepare: undefined } };
  fs.writeFileSync(path.join(sources, 'package.json'), JSON.stringify(withoutPrepare));
  const tarball = path.join(sources, npm(sources, ['pack']).trim());

  const cwd = emptyProject('my app');
  const env = { CFLAGS: '-O0', CXXFLAGS: '-O0' };
  npm(cwd, ['install', tarball], env);
  const installed = path.join(cwd, 'node_modules/hitrace');
  assert.ok(!fs.existsSync(path.join(installed, 'prebuilds')));
  run(process.execPath, ['-e', "require('hitrace')"], { cwd });

  // The fix that ERR_HITRACE_BINARY names has to replace a file that make finds up to date.
  fs.writeFileSync(path.join(installed, 'build/Release/hitrace.node'), 'damaged');
  run(process.execPath, [path.join(installed, 'js/install/build.js')], { cwd, env });
  const script = "require('hitrace').hiTraceMeter.trace('from-js', () => {})";
  run(process.execPath, ['-e', script], { cwd, env: { HITRACE_DIR: 'recording' } });
  const command = ['--no-install', 'hitrace', 'export', 'recording', '--format', 'text'];
  assert.match(run('npx', command, { cwd }), /from-js/);
});
