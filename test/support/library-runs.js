'use strict';

// Runs a workload of test/fixtures/libraries on a real library, traced and untraced.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { REQUESTS, SECRET } = require('../fixtures/libraries/kit');
const { appWith, needsLibraries, nodeFor } = require('./libraries');
const { exec, fixture, recorded, succeeds } = require('./programs');

/** How an app can load its libraries: Node's options, and its main file. */
const FORMS = {
  required: ['--require', 'hitrace/register', 'app.cjs'],
  imported: ['--import', 'hitrace/register', 'app.mjs'],
  bundled: ['--require', 'hitrace/register', 'bundled.cjs'],
};

async function writeApp({ names, version, workload, form }) {
  const main = (libraries) => `
    require(${JSON.stringify(fixture('libraries/kit.js'))}).main(
      require(${JSON.stringify(fixture('libraries', workload))}),
      ${libraries}.map((it) => it.default ?? it));`;
  const required = `[${names.map((name) => `require('${name}')`)}]`;
  const dir = appWith(names, version, {
    'app.cjs': main(required),
    'app.mjs': `${names.map((name, at) => `import * as m${at} from '${name}';`).join('\n')}
      import { createRequire } from 'node:module';
      const require = createRequire(import.meta.url);
      ${main(`[${names.map((_, at) => `m${at}`)}]`)}`,
    'libraries.cjs': `module.exports = ${required};`,
    'bundled.cjs': main("require('./bundle.cjs')"),
  });
  if (form === 'bundled') {
    const options = { bundle: true, minify: true, platform: 'node', logLevel: 'error' };
    const files = { entryPoints: [`${dir}/libraries.cjs`], outfile: `${dir}/bundle.cjs` };
    await require('esbuild').build({ ...options, ...files });
  }
  return dir;
}

/** The slices of a recording's events: each end, with what its begin knew. */
function slicesOf(events) {
  const begins = new Map();
  const slices = [];
  for (const event of events) {
    if (event.type === 'asyncBegin') begins.set(event.sliceId, event);
    if (event.type !== 'asyncEnd') continue;
    slices.push({ ...begins.get(event.sliceId), ...event });
    begins.delete(event.sliceId);
  }
  return { slices, unfinished: [...begins.values()].map(({ name }) => name) };
}

/** Runs a workload under hitrace/register. `ofRequest(i)` gives the slices of the i-th chain. */
async function runTraced(node, cwd, form, args) {
  const run = await recorded(node, [...FORMS[form], ...args], { cwd });
  const { chains, strays, results } = JSON.parse(run.stdout);
  const { slices, unfinished } = slicesOf(run.events);
  const ofRequest = (index) =>
    slices.filter(({ chainId }) => chainId.toString(16) === chains[index]);
  return { ...run, chains, strays, results, slices, unfinished, ofRequest };
}

async function untracedResults(node, cwd, form, args) {
  const { stdout } = await succeeds(exec(node, [FORMS[form].at(-1), ...args], { cwd }));
  return JSON.parse(stdout).results;
}

function assertNoSecret(dir) {
  for (const name of fs.readdirSync(dir)) {
    const bytes = fs.readFileSync(path.join(dir, name));
    const at = bytes.indexOf(SECRET);
    assert.equal(at, -1, `recorded: ${bytes.subarray(Math.max(at - 80, 0), at + 20)}`);
  }
}

/** A slice's name, with "!" if it failed. */
const labelOf = ({ name, failed }) => (failed ? `${name}!` : name);

const isPoolWait = ({ attributes }) => attributes?.['hitrace.pool'] !== undefined;

/**
 * Tests a workload in each form, against what all libraries must show.
 *
 * `expected(index, form)` lists the labels of a request's slices that are not internal, in any
 * order. `check(run, form)` asserts the rest. `args()` gives the workload's arguments.
 */
function testLibrary({ names, version, workload, forms = ['required', 'imported'], ...hooks }) {
  const { args = () => [], expected, check, ignore = () => false } = hooks;
  let untraced;
  for (const form of forms) {
    const title = `${version} ${names[0]}, ${form}: each call is in its own request's chain`;
    test(title, needsLibraries(names, version), async () => {
      const cwd = await writeApp({ names, version, workload, form });
      const how = [nodeFor(names, version), cwd, form, args().map(String)];
      // A minifier renames the classes of errors.
      if (untraced === undefined || form === 'bundled') untraced = await untracedResults(...how);
      const run = await runTraced(...how);
      assert.doesNotMatch(run.stderr, /hitrace:/);
      assert.deepEqual(run.results, untraced);
      assert.deepEqual(run.strays, []);
      assert.equal(new Set(run.chains).size, REQUESTS);
      for (let index = 0; index < REQUESTS; index++) {
        const own = run.ofRequest(index).filter((slice) => slice.kind && !ignore(slice));
        const calls = own.filter(({ kind }) => kind !== 'internal');
        assert.deepEqual(
          calls.map(labelOf).sort(),
          expected(index, form).sort(),
          `request ${index}`,
        );
      }
      assert.deepEqual(run.unfinished, []);
      assertNoSecret(run.dir);
      await check?.(run, form);
    });
  }
}

module.exports = { assertNoSecret, isPoolWait, slicesOf, testLibrary };
