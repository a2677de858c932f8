'use strict';

// Runs a program that has workers or children, under hitrace/register.

const assert = require('node:assert/strict');
const { probeAddon } = require('./addons');
const { fixture, node, recorded, script, succeeds } = require('./programs');

/** The text of a method is no expression until it says `function`. */
const expressionOf = (fn) => `${fn}`.replace(/^(async )?(?=\w+\()/, '$1function ');

/**
 * `main` and `peer` are functions that use nothing around them. Each gets the exports of
 * fixtures/peers/chains.js, and `main` the path of `peer` too. A `bare` peer gets nothing,
 * so that it does not load hitrace.
 */
function write({ main, peer = () => {}, bare = false }) {
  const helpers = `require(${JSON.stringify(fixture('peers/chains.js'))})`;
  const peerFile = script(`(${expressionOf(peer)})(${bare ? '' : helpers});`);
  return script(`(${expressionOf(main)})({ ...${helpers}, peer: ${JSON.stringify(peerFile)} });`);
}

/** Records the program. Adds `printed`, its output as JSON, to the result of `recorded`. */
async function runPeers({ env, preload = '--require', ...program }) {
  const result = await recorded(process.execPath, [preload, 'hitrace/register', write(program)], {
    env: { PROBE: probeAddon(), ...env },
    timeout: 60_000,
  });
  assert.equal(result.stderr, '');
  for (const { name, chainId } of result.events) {
    if (!name?.startsWith('saw ')) continue;
    assert.equal(`saw ${chainId === 0n ? '-' : chainId.toString(16)[0].toUpperCase()}`, name);
  }
  return { ...result, printed: JSON.parse(result.stdout) };
}

/** Asserts that the program prints the same without hitrace/register, and returns that. */
async function sameAsUntraced(program) {
  const [traced, plain] = await Promise.all([runPeers(program), succeeds(node([write(program)]))]);
  assert.deepEqual(traced.printed, JSON.parse(plain.stdout));
  return traced.printed;
}

/**
 * The slices of `events` as an indented tree. Asserts that every parent resolves.
 * A slice with no end is marked, and so is one that failed.
 */
function outline(events, placeOf) {
  const begins = events.filter(({ type, name }) => /begin/i.test(type) && !name.startsWith('GC: '));
  const ends = new Map(events.filter(({ type }) => /end$/i.test(type)).map((e) => [e.sliceId, e]));
  const linesUnder = (parent, indent) =>
    begins
      .filter(({ parentSliceId }) => parentSliceId === parent)
      .flatMap((begin) => {
        const end = ends.get(begin.sliceId);
        const fate = end === undefined ? ' unfinished' : end.failed ? ' failed' : '';
        const line = `${indent}${(end ?? begin).name} [${placeOf(begin)}]${fate}`;
        return [line, ...linesUnder(begin.sliceId, `${indent}  `)];
      });
  const lines = linesUnder(undefined, '');
  assert.equal(lines.length, begins.length, 'a parent is missing');
  return lines;
}

module.exports = { outline, runPeers, sameAsUntraced };
