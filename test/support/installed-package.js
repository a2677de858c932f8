'use strict';

// What a user can do once hitrace is installed in their project, however it got there.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { it } = require('node:test');
const { assertRecords, attempt, fixtures, root, run } = require('./packaging');

const TYPED_PROGRAM = `
import 'hitrace/ohos';
import { hiTraceChain, hiTraceMeter, HiTraceFlag } from 'hitrace';
const answer: number = hiTraceChain.run('job', () => 42, HiTraceFlag.INCLUDE_ASYNC);
hiTraceMeter.startTrace('step', answer);
// @ts-expect-error: a task id is a number
hiTraceMeter.startTrace('step', {});
`;

/** Declares the tests. `project` is the user's directory. */
function itServesUsers(project) {
  const node = (...args) => run(process.execPath, args, { cwd: project });
  const npx = (...args) => run('npx', ['--no-install', 'hitrace', ...args], { cwd: project });
  const write = (name, text) => fs.writeFileSync(path.join(project, name), text);
  const entryPoints = Object.keys(require('../../package.json').exports)
    .filter((name) => name !== './package.json')
    .map((name) => path.posix.join('hitrace', name));

  it('gives require and import one instance', () => {
    const script = `
      import { createRequire } from 'node:module';
      import { hiTraceChain } from 'hitrace';
      const required = createRequire(process.cwd() + '/')('hitrace').hiTraceChain;
      const valid = hiTraceChain.run('job', () => required.isValid(required.getId()));
      console.log(required === hiTraceChain, valid);`;
    assert.equal(node('--input-type=module', '-e', script), 'true true\n');
  });

  it('loads every entry point', () => {
    for (const name of entryPoints) assert.equal(node('--import', name, '-p', '1'), '1\n');
  });

  it('has types that pass tsc --strict, as CommonJS and as ESM', () => {
    // hitrace/ohos has no exports: it declares other modules.
    const modules = entryPoints.map((name) => (name === 'hitrace/ohos' ? '@ohos.hilog' : name));
    const imports = modules.map((name, i) => `import * as entry${i} from '${name}';`);
    const files = ['typed.cts', 'typed.mts'];
    for (const file of files) write(file, `${imports.join('\n')}${TYPED_PROGRAM}`);
    const nodeTypes = ['--typeRoots', path.join(root, 'node_modules/@types'), '--types', 'node'];
    const options = ['--strict', '--noEmit', '--module', 'node16', '--lib', 'es2022', ...nodeTypes];
    const args = [require.resolve('typescript/bin/tsc'), ...options, ...files];
    // The optional peer is not installed, and only the entry point that is about it may miss it.
    assert.match(
      attempt(process.execPath, args, { cwd: project }).stdout,
      /^\S+\/otel-sdk\.d\.ts\S+ error TS2307: Cannot find module '@opentelemetry\/api'.*\n$/,
    );
  });

  it('records with npx hitrace record', () => {
    write('app.js', "require('hitrace').hiTraceMeter.trace('from-js', () => {});");
    npx('record', '-o', 'recording', '--', 'node', 'app.js');
    assert.match(npx('export', 'recording', '--format', 'text'), /from-js/);
  });

  it('shares its chain with an addon built against its headers', () => {
    const nodeHeaders = path.join(process.execPath, '../../include/node');
    const flags = npx('config', '--cflags', '--libs').trim();
    const compile = `cc -shared -fPIC -o addon.node "$0" -I"$1" ${flags}`;
    run('sh', ['-c', compile, path.join(fixtures, 'addon.c'), nodeHeaders], { cwd: project });
    write(
      'addon-user.js',
      `const addon = require('./addon.node');
      const { hiTraceChain } = require('hitrace');
      hiTraceChain.run('job', () => {
        require('node:assert').notEqual(hiTraceChain.getId().chainId, 0n);
        require('node:assert').strictEqual(addon.chainId(), hiTraceChain.getId().chainId);
      });`,
    );
    assertRecords(process.execPath, [path.join(project, 'addon-user.js')]);
  });
}

module.exports = { itServesUsers };
