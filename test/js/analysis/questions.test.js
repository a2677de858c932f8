'use strict';

// Choosing chains, and the table of routes.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { asyncBegin, asyncEnd } = require('../../support/handmade');
const { hitrace, scratchPath } = require('../../support/programs');
const { jsonOf, sliceEvents, writeProcess } = require('../../support/scenes');

const handler = (attributes, more) => ({ kind: 'server', attributes, ...more });
const unrouted = (path) => ['GET', 0, 1, handler({ 'url.path': path })];

const ROOTS = [
  ['GET /cart/:id', 0, 10, handler({ tenant: 'acme', items: 3 })],
  [
    'GET /cart/:id',
    0,
    300,
    handler({ tenant: 'globex' }),
    ['db', 1, 9, { attributes: { shard: 'é=1' } }],
  ],
  ['GET /cart/:id/items', 0, 20, handler({ tenant: 'acme' }, { failed: true })],
  ['POST /café', 0, 30, handler({ tenant: 'acme' })],
  ...['/users/7/posts', '/users/5f3a9c0e77d1/posts', '/v2/health'].map(unrouted),
];

const dir = scratchPath();
writeProcess(dir, [
  ...ROOTS.flatMap((root, at) => sliceEvents(BigInt(at + 1), root)),
  asyncBegin(0, 'resize', 1, { chain: 8n, args: 'file=a.png, size=2' }),
  asyncEnd(5, 'resize', 1),
]);

test('the options choose by name, attribute, duration and failure', async () => {
  const cases = [
    [['--name', 'GET /cart/:id'], '1 2'],
    [['--name', ' "GET /cart/*" '], '1 2 3'],
    [['--name', '*/caf?'], '4'],
    [['--name', 'GET /users/7/posts'], '5'],
    [['--name', 'GET /users/*/posts'], '5 6'],
    [['--where', 'tenant = acme', '--where', 'items=3'], '1'],
    [['--where', 'shard=é=1'], '2'],
    [['--where', 'size=2'], '8'],
    [['--slower-than', '20ms'], '2 4'],
    [['--slower-than', '25ms', '--failed', '--where', 'tenant=acme'], '3 4'],
  ];
  for (const [options, wanted] of cases) {
    const { slowest } = await jsonOf('report', dir, ...options);
    const chosen = slowest.list.map(({ chainId }) => Number(chainId)).sort();
    assert.equal(chosen.join(' '), wanted, options.join(' '));
  }
});

test('a filter with no match names the nearest, and a malformed one gets an example', async () => {
  const cases = [
    [
      ['--name', '/crat/:id'],
      /no chain is named '\/crat\/:id'; the nearest names are 'GET \/cart\/:id', /,
    ],
    [['--where', 'Tennant=acme'], /attribute 'Tennant'; the nearest keys are 'tenant', /],
    [['--where', 'tenant=Globe'], /value 'Globe'; the nearest values are 'globex', 'acme'/],
    [['--name', 'POST *', '--where', 'items=3'], /none matches all/],
    [['--name', 'POST *', '--failed'], /no chain that matches the other options failed/],
    [['--where', 'tenant'], /as in --where tenant=acme/],
    [['--where', 'items>=3'], /as in --where tenant=acme/],
    [['--name', 'a', '--name', 'b'], /give one name or pattern/],
    [['--name', ''], /as in --name 'GET \/cart\/\*'/],
  ];
  for (const [options, wanted] of cases) {
    assert.match((await hitrace(['report', dir, ...options])).stderr, wanted);
  }
});

test('requests with no route are grouped by their path without its ids', async () => {
  const { routes } = await jsonOf('report', dir);
  assert.deepEqual(
    routes.map(({ name, count, failed }) => `${name} ${count} ${failed}`),
    [
      'GET /cart/:id 2 0',
      'POST /café 1 0',
      'GET /cart/:id/items 1 1',
      'resize 1 0',
      'GET /users/*/posts 2 0',
      'GET /v2/health 1 0',
    ],
  );
});
