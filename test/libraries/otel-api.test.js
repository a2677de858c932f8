'use strict';

// Published packages that trace through OpenTelemetry's API, unchanged, with no SDK.

const assert = require('node:assert/strict');
const path = require('node:path');
const { test } = require('node:test');
const { appWith, needsLibraries, nodeFor } = require('../support/libraries');
const { recorded } = require('../support/programs');

const REGISTER = ['--import', 'hitrace/register'];
const PACKAGES = [
  ...['@opentelemetry/api', 'fastify', '@fastify/otel', 'graphql', '@envelop/core'],
  ...['@envelop/opentelemetry', 'dataloader', '@opentelemetry/instrumentation-dataloader'],
];

async function shop() {
  const { trace } = require('@opentelemetry/api');
  const { FastifyOtelInstrumentation } = require('@fastify/otel');
  const { DataloaderInstrumentation } = require('@opentelemetry/instrumentation-dataloader');
  new DataloaderInstrumentation();
  const DataLoader = require('dataloader');
  const graphql = require('graphql');
  const { envelop, useEngine, useSchema } = require('@envelop/core');
  const { useOpenTelemetry } = require('@envelop/opentelemetry');
  const { setTimeout: sleep } = require('node:timers/promises');

  const schema = graphql.buildSchema('type Query { price: Int }');
  const tracing = useOpenTelemetry({}, trace.getTracerProvider());
  const enveloped = envelop({ plugins: [useEngine(graphql), useSchema(schema), tracing] });
  const app = require('fastify')();
  await app.register(new FastifyOtelInstrumentation().plugin());
  app.get('/item/:id', async ({ params: { id } }) => {
    const loader = new DataLoader((ids) => sleep(20 - 3 * id, ids), { name: `item${id}` });
    const { execute, parse } = enveloped();
    const rootValue = { price: () => loader.load(Number(id)) };
    return execute({
      schema,
      document: parse(`query item${id} { price }`),
      rootValue,
      contextValue: {},
    });
  });
  const url = await app.listen({ host: '127.0.0.1', port: 0 });
  const price = async (id) => (await (await fetch(`${url}/item/${id}`)).json()).data.price;
  console.log((await Promise.all([1, 2, 3, 4].map(price))).join());
  await app.close();
}

test(
  'the spans of three packages are each under their own request',
  needsLibraries(PACKAGES, 'current'),
  async () => {
    const cwd = appWith(PACKAGES, 'current', { 'app.js': shop });
    const args = [...REGISTER, path.join(cwd, 'app.js')];
    const { events, stdout } = await recorded(nodeFor(PACKAGES, 'current'), args, { cwd });
    assert.equal(stdout, '1,2,3,4\n');
    const ends = events.filter(({ type }) => type === 'asyncEnd');
    const parentOf = (end) => ends.find(({ sliceId }) => sliceId === end.parentSliceId);
    const rootOf = (end) => (parentOf(end) === undefined ? end : rootOf(parentOf(end)));
    for (const id of [1, 2, 3, 4]) {
      const tests = [
        ({ attributes }) =>
          attributes?.['fastify.root'] && attributes['url.path'] === `/item/${id}`,
        ({ name }) => name === `query.item${id}`,
        ({ name }) => name === `dataloader.load item${id}`,
      ];
      for (const isIt of tests) {
        const found = ends.filter(isIt);
        assert.equal(found.length, 1, `${isIt} among ${ends.map(({ name }) => name)}`);
        const { name, attributes } = rootOf(found[0]);
        assert.notEqual(rootOf(found[0]), found[0]);
        assert.deepEqual([name, attributes['url.path']], ['GET /item/:id', `/item/${id}`]);
      }
    }
  },
);

test(
  'the API is served as an ES module too',
  needsLibraries(['@opentelemetry/api'], 'current'),
  async () => {
    const cwd = appWith(['@opentelemetry/api'], 'current', {
      'app.mjs': `import { trace } from '@opentelemetry/api';
      trace.getTracer('test').startSpan('imported').end();`,
    });
    const { events } = await recorded(process.execPath, [...REGISTER, path.join(cwd, 'app.mjs')], {
      cwd,
    });
    assert.equal(events.filter(({ name }) => name === 'imported').length, 2);
  },
);
