'use strict';

// What a release has offered or stored stays. Add to these fixtures, and never change them.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { it } = require('node:test');
const { contentOf } = require('../../support/frozen');
const { fixture, hitrace, node, scratchPath, script, succeeds } = require('../../support/programs');

const linesOf = (...names) =>
  fs
    .readFileSync(fixture(...names), 'utf8')
    .trimEnd()
    .split('\n');

/** `actual`, less the properties that are newer than `expected`. */
function known(actual, expected) {
  if (Object(actual) !== actual || Object(expected) !== expected) return actual;
  if (Array.isArray(actual)) return actual.map((item, index) => known(item, expected[index]));
  return Object.fromEntries(
    Object.keys(expected).map((key) => [key, known(actual[key], expected[key])]),
  );
}

for (const format of ['format-1']) {
  const dir = fixture('recordings', format);
  const [summary, ...events] = linesOf('recordings', `${format}.jsonl`).map((line) =>
    JSON.parse(line),
  );

  it(`a recording of ${format} is read whole`, () => {
    const expected = { ...summary, events };
    assert.deepEqual(known(contentOf(dir), expected), expected);
  });

  it(`the commands open a recording of ${format}`, async () => {
    const printed = async (...args) => (await succeeds(hitrace([...args, dir]))).stdout;
    assert.equal(JSON.parse(await printed('report', '--json')).events, events.length);
    assert.match(
      await printed('chain', '4bf92f3577b34da6a3ce929d0e0e4736'),
      /in a worker[^]*stuck/,
    );
    for (const output of ['text', 'json', 'perfetto']) {
      assert.match(await printed('export', '--format', output), /in a worker[^]*stuck/);
    }
    assert.match(await printed('export', '--format', 'log'), /3 items for <private>/);
    const page = scratchPath('.html');
    await printed('view', '-o', page);
    assert.ok(fs.statSync(page).size > 0);
  });
}

function printPublicNames() {
  const print = (name, value) => {
    const isConstant = typeof value === 'number' || /\.[A-Z_]+$/.test(name);
    const isPlain = typeof value !== 'object';
    if (isPlain) console.log(isConstant ? `${name} = ${value}` : `${name}: ${typeof value}`);
    if (typeof value === 'function' && /\.[A-Z]\w+$/.test(name)) {
      for (const key of Object.getOwnPropertyNames(value.prototype ?? {}))
        console.log(`${name}#${key}`);
    }
    if (!isPlain) for (const key of Object.keys(value)) print(`${name}.${key}`, value[key]);
  };
  for (const entry of Object.keys(require('hitrace/package.json').exports)) {
    const name = `hitrace${entry.slice(1)}`;
    console.log(name);
    if (!name.endsWith('.json')) print(name, require(name));
  }
  print('@ohos.bytrace', require('@ohos.bytrace'));
  console.log(
    `@kit.PerformanceAnalysisKit: ${Object.keys(require('@kit.PerformanceAnalysisKit')).sort()}`,
  );
}

it('the JS names are those of the list', async () => {
  const { stdout } = await succeeds(node([script(printPublicNames)]));
  assert.deepEqual(stdout.trimEnd().split('\n').sort(), linesOf('public', 'js-names.txt'));
});

it('the commands and their flags are those of the list', async () => {
  const help = async (...args) => (await succeeds(hitrace([...args, '--help']))).stdout;
  const flagsOf = async (command) =>
    (await help(command))
      .match(/^ +-[\w-]+(, --[\w-]+)?/gm)
      .flatMap((flags) => flags.split(','))
      .map((flag) => `${command} ${flag.trim()}`);
  const commands = (await help()).match(/(?<=^ {2})\w+(?= {2})/gm);
  const found = (await Promise.all(commands.map(flagsOf))).flat();
  assert.deepEqual(found.sort(), linesOf('public', 'flags.txt'));
});
