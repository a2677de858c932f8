'use strict';

// Runs a program under hitrace/register, and reads back the slices of its requests.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { probeAddon } = require('./addons');
const { run } = require('./packaging');
const { fixture, recorded, scratchPath, script } = require('./programs');
const { tool } = require('./tools');

const REGISTER = ['--require', 'hitrace/register'];

/** Options for `traced`, for a program that leaves requests open. */
const MAY_HANG = { mayHang: true };

/**
 * Pairs the begin and end of each server and client slice. Every one must have closed once,
 * unless `mayHang`. `error` is also 'cancelled' or 'unfinished'.
 */
function requestsIn(events, mayHang = false) {
  const ends = events.filter(({ type }) => type === 'asyncEnd');
  return events
    .filter(({ type, kind }) => type === 'asyncBegin' && ['server', 'client'].includes(kind))
    .map((begin) => {
      const own = ends.filter(({ sliceId }) => sliceId === begin.sliceId);
      if (own.length === 0 && mayHang) {
        const { name } = events.findLast(({ sliceId }) => sliceId === begin.sliceId);
        own.push({ name, error: 'unfinished', failed: true });
      }
      assert.equal(own.length, 1, `ends of ${begin.name} ${begin.attributes?.['url.path']}`);
      const [{ name, failed, cancelled, attributes }] = own;
      assert.equal(failed === true, own[0].error !== undefined);
      const error = cancelled === undefined ? own[0].error : 'cancelled';
      const all = { ...begin.attributes, ...attributes };
      const status = all['http.response.status_code'];
      return { ...begin, name, error, attributes: all, path: all['url.path'], status };
    });
}

/** The program and its packages as one minified file. Only hitrace and the kit stay outside. */
function bundle(file) {
  const outfile = scratchPath('.js');
  const external = ['hitrace', fixture('http/kit.js')];
  const options = { bundle: true, minify: true, platform: 'node', logLevel: 'error' };
  require('esbuild').buildSync({ entryPoints: [file], outfile, external, ...options });
  return outfile;
}

/**
 * Calls `program` with the kit of test/fixtures/http/kit.js and `argument`, in a recorded process.
 * Adds what it returned as `result`, and its slices as `servers` and `clients`.
 */
async function traced(program, options = {}) {
  const { argument, env, nodeArgs = REGISTER, mayHang } = options;
  const kit = JSON.stringify(fixture('http/kit.js'));
  const source = script(`require(${kit})(${program}, ${JSON.stringify(argument)})`);
  const main = (options.isBundled ?? process.env.TEST_BUNDLED) ? bundle(source) : source;
  const outcome = await recorded(process.execPath, [...nodeArgs, main], {
    env: { PROBE: probeAddon(), ...env },
    timeout: 60_000,
  });
  assert.doesNotMatch(outcome.stderr, /could not|Warning/);
  for (const { name, chainId } of outcome.events.filter(({ name }) => name.startsWith('seen '))) {
    assert.equal(chainId, name === 'seen none' ? 0n : BigInt(`0x${name.slice(5)}`));
  }
  const requests = requestsIn(outcome.events, mayHang);
  return {
    ...outcome,
    result: JSON.parse(outcome.stdout),
    servers: requests.filter(({ kind }) => kind === 'server'),
    clients: requests.filter(({ kind }) => kind === 'client'),
  };
}

/** Makes two tests. `check` gets `traced`, and then one that bundles the program. */
function alsoBundled(title, check) {
  test(title, () => check(traced));
  test(`${title}, bundled and minified`, () =>
    check((program, options) => traced(program, { ...options, isBundled: true })));
}

/** Each slice as [path, status, error]. */
const outcomes = (slices) => slices.map(({ path, status, error }) => [path, status, error]);

/** Asserts that the two lists are the two sides of the same requests. */
function assertLinked(clients, servers) {
  assert.notEqual(servers.length, 0);
  assert.deepEqual(
    servers.map(({ traceId, parentSliceId }) => `${traceId} ${parentSliceId}`).sort(),
    clients.map(({ traceId, sliceId }) => `${traceId} ${sliceId}`).sort(),
  );
}

/** The environment for the kit's `tlsOptions`: a new certificate for loopback, trusted. */
function tlsEnvironment() {
  const pem = scratchPath('.pem');
  run(tool('openssl'), [
    ...'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test'.split(' '),
    ...['-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', pem, '-out', pem],
  ]);
  return { NODE_EXTRA_CA_CERTS: pem };
}

module.exports = {
  MAY_HANG,
  REGISTER,
  alsoBundled,
  assertLinked,
  outcomes,
  requestsIn,
  tlsEnvironment,
  traced,
};
