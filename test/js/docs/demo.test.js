'use strict';

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { readRecording } = require('../../..');
const { outline } = require('../../support/peers');
const {
  exec,
  fixture,
  hitrace,
  node,
  root,
  scratchPath,
  succeeds,
} = require('../../support/programs');
const { needs, tool } = require('../../support/tools');

const example = (...names) => path.join(root, 'docs/examples', ...names);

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

test('the apps of the shop and the sign-up example have no tracing code', () => {
  for (const app of ['shop', 'sign-up']) {
    const files = fs.readdirSync(example(app)).filter((file) => file !== 'run.js');
    assert.ok(files.includes('load.js'));
    for (const file of files)
      assert.doesNotMatch(fs.readFileSync(example(app, file), 'utf8'), /trace/i);
  }
});

test("the demo records each of the shop's faults", async () => {
  const dir = scratchPath(' recording');
  const { stdout } = await succeeds(node([example('shop/run.js'), dir]));
  const ends = [...readRecording(dir)].filter(({ type }) => type === 'asyncEnd');
  const slowest = (route) =>
    ends.filter(({ name }) => name === route).sort((a, b) => b.duration - a.duration)[0];
  const namesIn = ({ chainId }) =>
    ends.filter((end) => end.chainId === chainId).map((end) => end.name);

  const cart = slowest('GET /cart/:id');
  assert.ok(stdout.includes(`${cart.chainId.toString(16)} '${dir}'`), stdout);
  assert.equal(namesIn(cart).filter((name) => name === 'select cart_items').length, 12);
  assert.ok(namesIn(slowest('GET /products/:id')).includes('wait for postgresql pool'));
  const failed = ends.filter(({ failed }) => failed).map(({ name }) => name);
  assert.deepEqual(failed, ['update products', 'POST /checkout']);

  const again = await node([example('shop/run.js'), dir]);
  assert.equal(again.status, 1);
  assert.match(again.stderr, /already holds a recording/);
});

test('each of 200 concurrent sign-ups is one whole chain', async () => {
  const dir = scratchPath();
  await succeeds(node([example('sign-up/run.js'), dir]));
  assertOneChainPerRequest(dir, '127.0.0.1');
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
  const skip = `THE TWO-HOST TEST DID NOT RUN: network namespaces may not be made here (${cause})`;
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
