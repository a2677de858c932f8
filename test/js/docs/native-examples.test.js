'use strict';

// The examples of docs/how-to/addons.md and docs/how-to/c.md, and the native-work demo.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { findNodeGyp } = require('../../../js/install/toolchain');
const { nativeDir } = require('../../../js/support/native-dir');
const { buildAddon, buildProgram } = require('../../support/addons');
const { BINARIES, emptyProject, run } = require('../../support/packaging');
const programs = require('../../support/programs');
const { slicesNamed } = require('../../support/traced-addons');

const { eventsIn, node, recorded, recordedScript, root, scratchPath, script, succeeds } = programs;
const example = (name) => path.join(root, 'docs/examples', name);

/** Asserts that the last slice is on another thread than the first, and nested as listed. */
function assertNested(events, ...names) {
  const slices = names.map((name) => slicesNamed(events, name)[0]);
  assert.notEqual(slices[0].chainId, 0n);
  assert.notEqual(slices.at(-1).tid, slices[0].tid);
  slices.slice(1).forEach((slice, index) => {
    assert.equal(slice.chainId, slices[0].chainId);
    assert.equal(slice.parentSliceId, slices[index].sliceId);
  });
}

test('the demo: the JS and C slices of 100 requests carry their own id and no other', async () => {
  const dir = scratchPath('-demo');
  const { stdout } = await succeeds(node([example('native-work/run.js'), dir]));
  assert.match(stdout, /count in C +100 of 100 slices/);
  assert.ok(stdout.includes(`The recording is in ${dir}`));

  const byChain = new Map();
  for (const event of eventsIn(dir).filter(({ type }) => /begin/i.test(type))) {
    byChain.set(event.chainId, [...(byChain.get(event.chainId) ?? []), event]);
  }
  assert.equal(byChain.size, 100);
  const steps = ['timer', 'read file', 'native work', 'countPrimes (waiting)', 'countPrimes'];
  for (const begins of byChain.values()) {
    assert.deepEqual(
      begins.map(({ name }) => name),
      ['request', ...steps, 'count in C'],
    );
    assert.equal(begins.at(-1).taskId, begins[1].taskId);
    assert.notEqual(begins.at(-1).tid, begins[0].tid);
  }
});

test('the addon example builds with node-gyp, and still loads when its project moves', async () => {
  const project = emptyProject();
  const copy = (from, to) => fs.cpSync(from, path.join(project, to), { recursive: true });
  copy(example('addon'), '.');
  copy(fs.realpathSync(`${root}/node_modules/node-addon-api`), 'node_modules/node-addon-api');
  for (const name of ['js', 'native/include', 'package.json']) {
    copy(path.join(root, name), `node_modules/hitrace/${name}`);
  }
  for (const name of BINARIES) {
    copy(path.join(nativeDir, name), `node_modules/hitrace/build/Release/${name}`);
  }
  const nodeDir = `--nodedir=${path.join(process.execPath, '../..')}`;
  run(process.execPath, [findNodeGyp(), 'rebuild', '--loglevel=error', nodeDir], { cwd: project });

  const moved = `${project} moved`;
  fs.renameSync(project, moved);
  run(process.execPath, [path.join(moved, 'build/Release/words.node')]);
  const { stdout, events } = await recorded(process.execPath, [path.join(moved, 'index.js')]);
  assert.equal(stdout, '4\n');
  assertNested(events, 'count', 'countWords', 'split');
});

test('Napi::AsyncWorker is traced when <hitrace/napi.h> comes after <napi.h>', async () => {
  const text = fs.readFileSync(example('addon/words.cc'), 'utf8');
  const source = script(`#include <napi.h>\n${text}`, '.cc');
  const addon = buildAddon(source, { flags: ['-DNAPI_DISABLE_CPP_EXCEPTIONS', '-flto'] });
  const main = () => {
    const { countWords } = require(process.argv[2]);
    require('hitrace').hiTraceChain.run('count', () => countWords('a b', () => {}));
  };
  const { events } = await recordedScript(main, { args: [addon] });
  assertNested(events, 'count', 'countWords', 'split');
});

for (const name of ['hello.c', 'scopes.cc']) {
  test(`the example ${name} takes its chain to another thread`, async () => {
    const { events } = await recorded(buildProgram(example(`c/${name}`)), []);
    assertNested(events, 'upload', 'resize');
  });
}

test('the pages show the examples as they are', () => {
  const page = fs.readFileSync(path.join(root, 'docs/how-to/c.md'), 'utf8');
  const [, excerpt] = /^```c\n([^]*?)^```/m.exec(page);
  assert.ok(fs.readFileSync(example('c/thumbs.c'), 'utf8').includes(excerpt));
  const shown = {
    'how-to/addons.md': ['addon/binding.gyp', 'addon/words.cc'],
    'reference/c.md': ['c/scopes.cc'],
  };
  for (const [file, names] of Object.entries(shown)) {
    const text = fs.readFileSync(path.join(root, 'docs', file), 'utf8');
    for (const name of names) {
      assert.ok(text.includes(fs.readFileSync(example(name), 'utf8')), name);
    }
  }
});
