'use strict';

// Runs a program under hitrace/register, and reads back the slices of its requests.

const assert = require('node:assert/strict');
const { probeAddon } = require('./addons');
const { run } = require('./packaging');
const { fixture, recordedScript, scratchPath } = require('./programs');
const { tool } = require('./tools');

const REGISTER = ['--require', 'hitrace/register'];

/** Pairs the begin and end of each server and client slice. Every one must have closed once. */
function requestsIn(events) {
  const ends = events.filter(({ type }) => type === 'asyncEnd');
  return events
    .filter(({ type, kind }) => type === 'asyncBegin' && ['server', 'client'].includes(kind))
    .map((begin) => {
      const own = ends.filter(({ sliceId }) => sliceId === begin.sliceId);
      assert.equal(own.length, 1, `ends of ${begin.name} ${begin.attributes?.['url.path']}`);
      const [{ name, error, failed, attributes }] = own;
      assert.equal(failed === true, error !== undefined);
      const all = { ...begin.attributes, ...attributes };
      const status = all['http.response.status_code'];
      return { ...begin, name, error, attributes: all, path: all['url.path'], status };
    });
}

/**
 * Calls `program` with the kit of test/fixtures/http/kit.js and `argument`, in a recorded process.
 * Adds what it returned as `result`, and its slices as `servers` and `clients`.
 */
async function traced(program, { argument, env, nodeArgs = REGISTER } = {}) {
  const kit = JSON.stringify(fixture('http/kit.js'));
  const outcome = await recordedScript(`require(${kit})(${program}, ${JSON.stringify(argument)})`, {
    nodeArgs,
    env: { PROBE: probeAddon(), ...env },
    timeout: 60_000,
  });
  assert.doesNotMatch(outcome.stderr, /could not|Warning/);
  for (const { name, chainId } of outcome.events.filter(({ name }) => name.startsWith('seen '))) {
    assert.equal(chainId, name === 'seen none' ? 0n : BigInt(`0x${name.slice(5)}`));
  }
  const requests = requestsIn(outcome.events);
  return {
    ...outcome,
    result: JSON.parse(outcome.stdout),
    servers: requests.filter(({ kind }) => kind === 'server'),
    clients: requests.filter(({ kind }) => kind === 'client'),
  };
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

module.exports = { REGISTER, assertLinked, outcomes, requestsIn, tlsEnvironment, traced };
