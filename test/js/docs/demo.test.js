'use strict';

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { readRecording } = require('../../..');
const { outline } = require('../../support/peers');
const { exec, fixture, hitrace, node, root, scratchPath, succeeds } = require('../../support/programs');
const { needs, tool } = require('../../support/tools');

const demo = path.join(root, 'docs/examples/demo');

const REQUEST = [
  'POST [gateway/gateway.js]',
  '  POST HOST [gateway/gateway.js]',
  '    POST [service/service.js]',
  '      piscina.run [service/service.js]',
  '        postMessage [service/service.js]',
  '          task avatar.js [service/service.js thread]',
  '      send [service/service.js]',
  '        message [service/registry.js]',
  '          send [service/registry.js]',
  '            message [service/service.js]',
  '      bcrypt:EncryptAsyncWorker (waiting) [service/service.js]',
  '      bcrypt:EncryptAsyncWorker [service/service.js thread]',
];

/** Returns the id of the slowest chain. */
function assertOneChainPerRequest(dirs, host) {
  const expected = REQUEST.map((line) => line.replace('HOST', host));
  const recording = readRecording(dirs);
  const chains = new Map();
  for (const event of recording) {
    if (event.chainId === 0n) continue;
    if (!chains.has(event.chainId)) chains.set(event.chainId, []);
    chains.get(event.chainId).push(event);
  }
  assert.equal(chains.size, 200);
  const places = new Map(recording.processes.map((it) => [it.key, `${it.service}/${it.script}`]));
  for (const events of chains.values()) {
    const placeOf = ({ processKey, pid, tid }) =>
      places.get(processKey) + (pid === tid ? '' : ' thread');
    assert.deepEqual(outline(events, placeOf), expected);
  }
  const ends = [...chains.values()].flat().filter(({ duration }) => duration !== undefined);
  const [slowest] = ends.sort((a, b) => b.duration - a.duration);
  const [slowestNative] = ends.filter(({ name }) => /bcrypt/.test(name));
  assert.equal(slowestNative.chainId, slowest.chainId);
  return slowest.chainId.toString(16);
}

test("the demo's app has no tracing code", () => {
  const files = fs.readdirSync(demo).filter((file) => file !== 'run.js');
  assert.ok(files.includes('service.js'));
  for (const file of files) {
    assert.doesNotMatch(fs.readFileSync(path.join(demo, file), 'utf8'), /trace/i);
  }
});

test('in the demo, each of 200 concurrent requests is one whole chain', async () => {
  const dir = scratchPath(' recording');
  const { stdout } = await succeeds(node([path.join(demo, 'run.js'), dir]));
  const slowest = assertOneChainPerRequest(dir, '127.0.0.1');
  assert.match(stdout, /200 requests made 200 chains, each across 3 processes/);
  assert.match(stdout, / 0 have a parent that is missing/);
  assert.match(stdout, /of that in ".*bcrypt/);
  assert.ok(stdout.includes(`chain ${slowest} '${dir}'`), stdout);

  const again = await node([path.join(demo, 'run.js'), dir]);
  assert.equal(again.status, 1);
  assert.match(again.stderr, /already holds a recording/);
});

const UNSHARE = ['--map-root-user', '--net'];

/** A machine may forbid namespaces, even in CI. The runner lists this skip when it ends. */
function needsNamespaces() {
  const tools = needs('ip');
  if (tools.skip) return tools;
  const cable = [tool('ip'), ...'link add name near type veth peer name far'.split(' ')];
  const { status, stderr, error } = spawnSync('unshare', [...UNSHARE, ...cable]);
  if (status === 0) return {};
  const cause = `${error?.message ?? stderr}`.trim();
  const skip = `THE TWO-HOST DEMO DID NOT RUN: network namespaces may not be made here (${cause})`;
  console.error(skip);
  if (process.env.TEST_SKIP_LOG) fs.appendFileSync(process.env.TEST_SKIP_LOG, `${skip}\n`);
  return { skip };
}

test('so it is across two network namespaces and two recordings', needsNamespaces(), async () => {
  const dirs = [scratchPath('-gateway'), scratchPath('-service')];
  const program = [process.execPath, fixture('peers/two-hosts.js'), tool('ip'), ...dirs];
  await succeeds(exec('unshare', [...UNSHARE, ...program]));
  const slowest = assertOneChainPerRequest(dirs, '192.0.2.2');

  const services = dirs.map((dir) => readRecording(dir).processes.map(({ service }) => service));
  assert.deepEqual(services, [['gateway'], ['service', 'service']]);
  const args = ['export', ...dirs, '--format', 'json', '--chain', slowest];
  const { traceEvents } = JSON.parse((await succeeds(hitrace(args))).stdout);
  const slices = traceEvents.filter(({ ph }) => ph !== 'M');
  assert.equal(new Set(slices.map(({ pid }) => pid)).size, 3);
});
