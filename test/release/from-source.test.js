'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { before, describe, it } = require('node:test');
const { itServesUsers } = require('../support/installed-package');
const { assertJsRecords, copySources, emptyProject, npm, run } = require('../support/packaging');
const { needs, tool } = require('../support/tools');

describe('the package from a git URL', needs('git'), () => {
  const project = emptyProject();

  before(() => {
    const cwd = copySources();
    const git = (...args) => run(tool('git'), args, { cwd });
    git('init');
    git('add', '.');
    git('-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', 'commit', '-m', 'Test');
    npm(project, ['install', `git+file://${cwd}`], { npm_config_allow_git: 'root' });
  });

  itServesUsers(project);
});

it('a tarball with no binary that fits can be built, in a path with a space', () => {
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

  // It has to replace a file that make would find up to date.
  fs.mkdirSync(path.join(installed, 'build/Release'), { recursive: true });
  fs.writeFileSync(path.join(installed, 'build/Release/hitrace.node'), 'damaged');
  run(process.execPath, [path.join(installed, 'js/install/build.js')], { cwd, env });
  assertJsRecords(cwd);
});
