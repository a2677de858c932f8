'use strict';

// The @opentelemetry/instrumentation-* packages that an app has installed.

const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { appWith, needsLibraries, nodeFor } = require('../support/libraries');
const { slicesOf } = require('../support/library-runs');
const { recorded } = require('../support/programs');
const { useServer } = require('../support/servers');

const PACKAGES = [
  ...['dataloader', 'generic-pool', 'ioredis', '@opentelemetry/api', '@opentelemetry/sdk-node'],
  ...['dataloader', 'generic-pool', 'ioredis', 'dns', 'knex'].map(
    (name) => `@opentelemetry/instrumentation-${name}`,
  ),
];
const OF_DATALOADER = ['dataloader.batch', 'dataloader.load'];
const QUIET = { OTEL_METRICS_EXPORTER: 'none', OTEL_LOGS_EXPORTER: 'none' };

async function work(DataLoader, pools, Redis, hiTraceChain) {
  const redis = new Redis({ host: '127.0.0.1', port: Number(process.argv[2]) });
  await redis.ping();
  const loader = new DataLoader((keys) => redis.mget(keys));
  const pool = pools.createPool({ create: async () => ({}), destroy: async () => {} });
  await hiTraceChain.run('request', () => pool.use(() => loader.load('a')));
  redis.disconnect();
  await process.getBuiltinModule('dns').promises.lookup('127.0.0.1');
  await globalThis.sdk?.shutdown();
}

/** Starts an SDK with the instrumentations in NAMES, and prints the spans that it exports. */
function startSdk() {
  // As exporters do, before any instrumentation is there to patch it.
  require('node:dns');
  const instrumentations = process.env.NAMES.split(',').flatMap((name) => {
    const exports = name ? require(`@opentelemetry/instrumentation-${name}`) : {};
    const keys = Object.keys(exports).filter((key) => key.endsWith('Instrumentation'));
    return keys.map((key) => new exports[key]({ requireParentSpan: false }));
  });
  const traceExporter = {
    export: (spans, done) =>
      done(
        { code: 0 },
        spans.forEach(({ name }) => console.log(name)),
      ),
    shutdown: async () => {},
  };
  const { NodeSDK } = require('@opentelemetry/sdk-node');
  globalThis.sdk = new NodeSDK({ traceExporter, instrumentations, autoDetectResources: false });
  globalThis.sdk.start();
}

const FILES = {
  'app.cjs': `(${work})(require('dataloader'), require('generic-pool'), require('ioredis'),
      require('hitrace').hiTraceChain);
    if (Object.keys(require.cache).some((file) => /-knex/.test(file))) console.log('loaded knex');`,
  'app.mjs': `import DataLoader from 'dataloader'; import Redis from 'ioredis';
    import pools from 'generic-pool'; import { hiTraceChain } from 'hitrace';
    (${work})(DataLoader, pools, Redis, hiTraceChain);`,
  'sdk.cjs': startSdk,
};

describe('installed instrumentations', needsLibraries(PACKAGES, 'current', 'redis-server'), () => {
  const server = useServer('redis-server');

  async function run(args, env) {
    const options = { cwd: appWith(PACKAGES, 'current', FILES), env: { ...QUIET, ...env } };
    const command = [...args, String(server.port)];
    const { stdout, stderr, events } = await recorded(
      nodeFor(PACKAGES, 'current'),
      command,
      options,
    );
    assert.equal(stderr, '');
    const { slices } = slicesOf(events);
    return { stdout, slices, names: slices.map(({ name }) => name).sort() };
  }
  const traced = (args, env) => run(['--require', 'hitrace/register', ...args], env);

  for (const main of ['app.cjs', 'app.mjs']) {
    test(`trace other libraries in ${main}, and repeat none of our slices`, async () => {
      const { names, slices, stdout } = await traced([main]);
      assert.deepEqual(names, [...OF_DATALOADER, 'generic-pool.acquire', 'mget', 'request']);
      assert.equal(new Set(slices.map(({ chainId }) => chainId)).size, 1);
      assert.equal(stdout, '');
    });
  }

  test('are left out by HITRACE_DISABLE', async () => {
    const { names } = await traced(['app.cjs'], { HITRACE_DISABLE: 'dataloader' });
    assert.deepEqual(names, ['generic-pool.acquire', 'mget', 'request']);
  });

  test("leave an SDK's exports as they were, and each call in the recording once", async () => {
    for (const [NAMES, copied] of [
      ['', []],
      ['dataloader,dns,ioredis', [...OF_DATALOADER, 'dns.lookup']],
    ]) {
      const args = ['--require', './sdk.cjs', 'app.cjs'];
      const [alone, beside] = await Promise.all([run(args, { NAMES }), traced(args, { NAMES })]);
      assert.equal(beside.stdout, alone.stdout);
      assert.equal(alone.stdout.includes('mget'), NAMES !== '');
      assert.deepEqual(beside.names, [...copied, 'mget', 'request']);
    }
  });
});
