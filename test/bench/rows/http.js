'use strict';

// The CPU time, user and system, of a server process. Its load comes from another.

const assert = require('node:assert/strict');
const { fork } = require('node:child_process');
const { once } = require('node:events');
const path = require('node:path');
const { assertRecorded, earlierCheckout } = require('../measure');
const { installEmptyHooks, startOpenTelemetry } = require('../tracers');

const CHECKOUT = path.join(__dirname, '../../..');
const REQUESTS = 40_000;
const NAMES = ['parse', 'authorise', 'query', 'render'];
const SLICES_PER_REQUEST = NAMES.length + 1;

const step = async () => {};

/** Ten awaits and four slices. */
function createHandler(begin = () => {}, end = () => {}) {
  let taskId = 0;
  return async (_request, response) => {
    const task = ++taskId;
    await step();
    for (const name of NAMES) {
      const slice = begin(name, task);
      await step();
      await step();
      end(name, task, slice);
    }
    await step();
    response.end('hello!');
  };
}

const plainServer = (handler) =>
  require('node:http').createServer({ keepAliveTimeout: 0 }, handler);

async function fastifyServer(handler) {
  const app = require('fastify')();
  app.get('/items/:id', (request, reply) => {
    handler(request, { end: (text) => reply.send(text) });
  });
  await app.ready();
  return app.server;
}

/** Returns the microseconds for one request, and how many were served in all. */
async function measure(handler, scale, createServer = plainServer) {
  const server = await createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const load = fork(require.resolve('../http-load'), [server.address().port]);
  load.on('exit', (status) => assert.equal(status, 0, 'the status of the load generator'));
  const serve = (count) => {
    load.send(count);
    return once(load, 'message');
  };

  const count = Math.ceil(REQUESTS * scale);
  const warmUps = Math.ceil(count / 2);
  await serve(warmUps);
  const before = process.cpuUsage();
  await serve(count);
  const { user, system } = process.cpuUsage(before);
  load.disconnect();
  await once(load, 'exit');
  return { micros: (user + system) / count, total: warmUps + count };
}

async function untraced({ scale }, server) {
  return (await measure(createHandler(), scale, server)).micros;
}

function withEmptyHooks(context, server) {
  installEmptyHooks();
  return untraced(context, server);
}

async function withStorage({ scale }, server) {
  const storage = new (require('node:async_hooks').AsyncLocalStorage)();
  const handler = createHandler(() => assert(storage.getStore()));
  const inStorage = (request, response) => storage.run({}, handler, request, response);
  return (await measure(inStorage, scale, server)).micros;
}

async function withHitrace({ dir, scale }, server, mode = 'full', checkout = CHECKOUT) {
  require(path.join(checkout, 'js/register'));
  const { hiTraceMeter, readRecording, recorder } = require(checkout);
  recorder.start({ dir, mode });
  const handler = createHandler(
    (name, task) => hiTraceMeter.startTrace(name, task),
    (name, task) => hiTraceMeter.finishTrace(name, task),
  );
  const { micros, total } = await measure(handler, scale, server);
  recorder.stop();
  const isSlice = ({ type, chainId, duration }) =>
    type === 'asyncEnd' && chainId !== 0n && duration !== undefined;
  if (mode === 'full') assertRecorded(dir, total * SLICES_PER_REQUEST, isSlice);
  else assert.ok([...readRecording(dir)].some(isSlice), 'the ring holds slices');
  return micros;
}

/** Its exporter only counts, so encoding and sending spans cost it nothing here. */
async function withOpenTelemetry({ scale }, server) {
  const { registerInstrumentations } = require('@opentelemetry/instrumentation');
  const { HttpInstrumentation } = require('@opentelemetry/instrumentation-http');
  const { tracer, assertExported } = startOpenTelemetry();
  registerInstrumentations({ instrumentations: [new HttpInstrumentation()] });
  const handler = createHandler(
    (name) => tracer.startSpan(name),
    (_name, _task, span) => span.end(),
  );
  const { micros, total } = await measure(handler, scale, server);
  await assertExported(total * SLICES_PER_REQUEST);
  return micros;
}

const SIDES = {
  untraced,
  'empty hooks': withEmptyHooks,
  AsyncLocalStorage: withStorage,
  hitrace: withHitrace,
  OpenTelemetry: withOpenTelemetry,
};

const rowOf = (name, title, server) => ({
  name,
  title,
  unit: 'µs',
  sides: Object.fromEntries(
    Object.entries(SIDES).map(([side, run]) => [side, (context) => run(context, server)]),
  ),
  targets: [
    {
      of: 'what hitrace adds / what OpenTelemetry adds',
      ratio: (m) => (m.hitrace - m.untraced) / (m.OpenTelemetry - m.untraced),
      atMost: parseInt(process.versions.node, 10) < 24 ? 0.25 : 0.1,
    },
  ],
});

module.exports = [
  rowOf('http', 'CPU for an HTTP request with ten awaits and four slices', plainServer),
  rowOf('fastify', 'The same in a Fastify route', fastifyServer),
  {
    name: 'http-ring',
    title: 'The HTTP request, recorded into a ring',
    unit: 'µs',
    sides: {
      full: (context) => withHitrace(context, plainServer),
      ring: (context) => withHitrace(context, plainServer, 'ring'),
      'ring, earlier': (context) => withHitrace(context, plainServer, 'ring', earlierCheckout()),
    },
    targets: [
      { of: 'ring / full', ratio: (m) => m.ring / m.full, atMost: 1.05 },
      { of: 'ring / earlier', ratio: (m) => m.ring / m['ring, earlier'], atMost: 1.05 },
    ],
  },
];
