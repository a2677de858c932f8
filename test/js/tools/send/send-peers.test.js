'use strict';

// `hitrace send` against real Jaeger and a real OpenTelemetry Collector receiver.

const assert = require('node:assert/strict');
const { once } = require('node:events');
const net = require('node:net');
const path = require('node:path');
const { test } = require('node:test');
const { until } = require('../../../support/backend');
const programs = require('../../../support/programs');
const { record } = require('../../../support/sending');
const { needs, tool } = require('../../../support/tools');

const { eventsIn, exec, hitrace, node, root, scratchPath, start, succeeds } = programs;

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => net.createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

const answers = (url) => fetch(url).then(Boolean, () => false);

async function startJaeger(t) {
  const listeners = [
    'collector.zipkin.host-port',
    'query.http-server.host-port',
    'query.grpc-server.host-port',
    'collector.grpc-server.host-port',
    'collector.http-server.host-port',
    'admin.http.host-port',
    'http-server.host-port',
    'processor.jaeger-binary.server-host-port',
    'processor.jaeger-compact.server-host-port',
    'processor.zipkin-compact.server-host-port',
  ];
  const hosts = (await freePorts(listeners.length)).map((port) => `127.0.0.1:${port}`);
  const args = listeners.map((name, index) => `--${name}=${hosts[index]}`);
  args.push(`--reporter.grpc.host-port=${hosts[3]}`, '--collector.queue-size=100000');
  // Jaeger would otherwise report its own queries to its default port.
  const jaeger = start(tool('jaeger-all-in-one'), args, { env: { JAEGER_DISABLED: 'true' } });
  t.after(() => (jaeger.child.kill('SIGKILL'), jaeger.exited));
  const [zipkin, query] = hosts.map((host) => `http://${host}`);
  await until(async () => (await answers(zipkin)) && answers(query));
  return { zipkin, query };
}

test('Jaeger shows each chain of the demo as one tree', needs('jaeger-all-in-one'), async (t) => {
  const dir = scratchPath('-demo');
  await succeeds(node([path.join(root, 'docs/examples/sign-up/run.js'), dir]));
  const sliceCounts = new Map();
  for (const { chainId, duration } of eventsIn(dir)) {
    if (chainId === 0n || duration === undefined) continue;
    sliceCounts.set(chainId, (sliceCounts.get(chainId) ?? 0) + 1);
  }
  assert.equal(sliceCounts.size, 200);
  const { zipkin, query } = await startJaeger(t);
  await succeeds(hitrace(['send', dir, '--zipkin', zipkin, '--gzip']));

  for (const [chainId, count] of sliceCounts) {
    const url = `${query}/api/traces/${chainId.toString(16).padStart(32, '0')}`;
    const { spans, processes } = await until(async () => {
      const trace = (await (await fetch(url)).json()).data?.[0];
      return trace?.spans.length >= count && trace;
    });
    const parents = new Map(spans.map((span) => [span.spanID, span.references[0]?.spanID]));
    const rootOf = (id) => (parents.get(id) === undefined ? id : rootOf(parents.get(id)));
    const roots = [...new Set(spans.map(({ spanID }) => rootOf(spanID)))];
    assert.deepEqual([parents.size, roots.length, parents.has(roots[0])], [spans.length, 1, true]);
    // Jaeger suspects the clock whenever a consumer starts after its producer has ended.
    const warnings = spans.flatMap((span) => span.warnings ?? []);
    assert.deepEqual(warnings.filter((text) => !text.startsWith('clock skew')), []);

    const isServer = ({ tags }) => tags.find(({ key }) => key === 'span.kind')?.value === 'server';
    const services = spans.filter(isServer).map((span) => processes[span.processID].serviceName);
    assert.equal(new Set(services).size, 2, `${services}`);
    assert.ok(spans.some(({ operationName }) => operationName === 'bcrypt:EncryptAsyncWorker'));
  }
});

test("the Collector's receiver takes every form of OTLP", needs('otel-tui', 'tmux'), async (t) => {
  const [http, grpc] = await freePorts(2);
  const socket = scratchPath('.tmux');
  const tmux = (...args) => exec(tool('tmux'), ['-S', socket, '-f', '/dev/null', ...args]);
  const ports = ['--host=127.0.0.1', `--http=${http}`, `--grpc=${grpc}`];
  const viewer = [tool('otel-tui'), ...ports, '--disable-internal-metrics'];
  const size = ['-x', '240', '-y', '80'];
  const started = await succeeds(tmux('new', '-d', '-P', '-F', '#{pane_pid}', ...size, ...viewer));
  const viewerPid = Number(started.stdout);
  assert.ok(viewerPid > 1, `tmux named no process: ${started.stdout}`);
  // It would outlive tmux, as it takes a hang-up as a call to reload.
  t.after(() => process.kill(viewerPid, 'SIGKILL'));
  const url = `http://127.0.0.1:${http}`;
  await until(() => answers(url));

  for (const args of [[], ['--gzip'], ['--json'], ['--json', '--gzip']]) {
    const form = `[${args.join('')}]`.replace(/\W+/g, '_');
    const dir = await record(`chain.run('root${form}', () => fail('child'));`, {
      env: { OTEL_SERVICE_NAME: `shop${form}` },
    });
    const { stderr } = await succeeds(hitrace(['send', dir, '--otlp', url, ...args]));
    assert.match(stderr, /^hitrace: sent 2 spans/);
    const row = new RegExp(`shop${form} .* root${form}\\b`);
    await until(async () => row.test((await tmux('capture-pane', '-p')).stdout), 20);
  }
  const wrongPath = await hitrace(['send', await record(`fail('x');`), '--otlp', `${url}/traces`]);
  assert.deepEqual([wrongPath.status, /404 Not Found/.test(wrongPath.stderr)], [1, true]);
});
