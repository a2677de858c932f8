'use strict';

// What tracing adds to an app with real libraries, against real servers.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { Missing, assertRecorded, median } = require('../measure');

const REQUESTS = 2500;
const STARTS = 3;
const PACKAGES = ['express', 'ioredis', 'pg', 'pino'];
const INSTRUMENTED = ['http', ...PACKAGES];

/** Nothing is detected or sent, which spares OpenTelemetry some work. */
const OTEL_SETTINGS = {
  OTEL_NODE_RESOURCE_DETECTORS: 'none',
  OTEL_TRACES_EXPORTER: 'console',
  OTEL_METRICS_EXPORTER: 'none',
  OTEL_LOGS_EXPORTER: 'none',
};

/** Runs in the app's process. Its exporter only counts. */
function startOpenTelemetry(libraries, names) {
  const load = require('node:module').createRequire(`${libraries}/`);
  const counts = {};
  const traceExporter = {
    export(spans, done) {
      for (const { instrumentationScope: scope } of spans) {
        counts[scope.name] = (counts[scope.name] ?? 0) + 1;
      }
      done({ code: 0 });
    },
    shutdown: async () => {},
  };
  const instrumentations = names.map((name) => {
    const exports = load(`@opentelemetry/instrumentation-${name}`);
    return new exports[Object.keys(exports).find((key) => key.endsWith('Instrumentation'))]();
  });
  const { NodeSDK } = load('@opentelemetry/sdk-node');
  const sdk = new NodeSDK({ traceExporter, instrumentations, autoDetectResources: false });
  sdk.start();
  globalThis.countSpans = () => sdk.shutdown().then(() => counts);
}

function toolOrMissing(name) {
  const found = require('../../support/tools').findTool(name);
  if (found === undefined) throw new Missing(`run node test/setup/install-tools.js ${name}`);
  return found;
}

async function runApp(preload, env, args = []) {
  const { appWith } = require('../../support/libraries');
  const { node, succeeds } = require('../../support/programs');
  const libraries = toolOrMissing('libraries');
  const cwd = appWith(PACKAGES, 'current', {
    'app.js': fs.readFileSync(require.resolve('../shop-app'), 'utf8'),
    'sdk.js': `(${startOpenTelemetry})(...${JSON.stringify([libraries, INSTRUMENTED])});`,
  });
  const command = [...(preload ? ['--require', preload] : []), 'app.js', ...args];
  const { stdout } = await succeeds(node(command, { cwd, env }));
  return JSON.parse(stdout.match(/^{"figure".*/m)[0]);
}

async function serve(preload, env, scale) {
  const { startServer } = require('../../support/servers');
  const names = ['postgres', 'redis-server'];
  names.forEach(toolOrMissing);
  const servers = await Promise.all(names.map(startServer));
  const count = Math.ceil(REQUESTS * scale);
  try {
    const args = [...servers.map(({ port }) => port), count, require.resolve('../http-load')];
    return { ...(await runApp(preload, env, args)), total: 2 * count };
  } finally {
    await Promise.all(servers.map(({ stop }) => stop()));
  }
}

async function serveWithHitrace({ dir, scale }) {
  const { figure, total } = await serve('hitrace/register', { HITRACE_DIR: dir }, scale);
  const isOurs = ({ type, chainId, name }) =>
    chainId !== 0n &&
    (type === 'log' || (type === 'asyncEnd' && /^(GET \/|select|get)/.test(name)));
  assertRecorded(dir, 6 * total, isOurs);
  return figure;
}

async function serveWithOpenTelemetry({ scale }) {
  const { figure, spans, total } = await serve('./sdk.js', OTEL_SETTINGS, scale);
  for (const [name, least] of Object.entries({ http: 1, express: 1, pg: 3, ioredis: 1 })) {
    const count = spans[`@opentelemetry/instrumentation-${name}`];
    assert.ok(count >= least * total, `${count} spans of ${name}`);
  }
  return figure;
}

async function start(preload, env, scale) {
  const figures = [];
  while (figures.length < STARTS * scale) figures.push((await runApp(preload, env)).figure);
  return median(figures);
}

function autoInstrumentations() {
  const paths = [toolOrMissing('libraries')];
  return require.resolve('@opentelemetry/auto-instrumentations-node/register', { paths });
}

const addedAtMost = (atMost) => ({
  of: 'what hitrace adds / what OpenTelemetry adds',
  ratio: (m) => (m.hitrace - m.untraced) / (m.OpenTelemetry - m.untraced),
  atMost,
});

module.exports = [
  {
    name: 'libraries',
    title: 'CPU for an Express request with three pg queries, a Redis call and a pino line',
    unit: 'µs',
    rounds: 3,
    sides: {
      untraced: async ({ scale }) => (await serve(undefined, {}, scale)).figure,
      hitrace: serveWithHitrace,
      OpenTelemetry: serveWithOpenTelemetry,
    },
    targets: [addedAtMost(parseInt(process.versions.node, 10) < 24 ? 0.333 : 0.2)],
  },
  {
    name: 'start-up',
    title: 'Start-up of that app, with hitrace/register or auto-instrumentations-node',
    unit: 'ms',
    sides: {
      untraced: ({ scale }) => start(undefined, {}, scale),
      hitrace: ({ dir, scale }) => start('hitrace/register', { HITRACE_DIR: dir }, scale),
      OpenTelemetry: ({ scale }) => start(autoInstrumentations(), OTEL_SETTINGS, scale),
    },
    targets: [addedAtMost(0.1)],
  },
];
