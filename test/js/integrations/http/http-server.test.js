'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { outcomes, traced } = require('../../../support/http');

test('C1: each request on a socket has its own chain, kept alive or pipelined', async () => {
  const { result, servers } = await traced(async (kit) => {
    const { assert, chain, connect, head, hiTraceChain, serve, within } = kit;
    const seen = [];
    const { port } = await within('a', () =>
      serve((request, response) => {
        const own = chain();
        seen.push(own);
        response.on('finish', () => assert.equal(chain(), own));
        const answer = () => {
          response.write('x', () => assert.equal(chain(), own));
          response.end(`\n${request.url}`);
        };
        if (request.url === '/3') setTimeout(answer, 20);
        else answer();
        hiTraceChain.clearId();
        hiTraceChain.begin('never ended');
        seen.push(chain());
      }),
    );
    const socket = connect(port);
    for (const path of ['/1', '/2']) {
      socket.write(head(`GET ${path}`));
      await socket.until(new RegExp(`\n${path}`));
    }
    socket.write(head('GET /3') + head('GET /4'));
    await socket.until(/\n\/4/);
    return seen;
  });
  assert.equal(new Set([...result, 'none', 'a'.repeat(15)]).size, 10);
  assert.deepEqual(
    servers.map(({ traceId, flags }) => [traceId, flags]),
    [0, 2, 4, 6].map((at) => ['0'.repeat(17) + result[at], 9]),
  );
});

test('C2: a body in two pieces keeps the id in data, end, finish and close', async () => {
  const { result, servers } = await traced(async (kit) => {
    const { chain, connect, head, once, serve, traceparent, within } = kit;
    const seen = [];
    const { server, port } = await within('a', () => serve());
    const socket = connect(port);
    socket.write(`${head('POST /in?q', `traceparent: ${traceparent('b')}`, 'Content-Length: 2')}1`);
    const [request, response] = await once(server, 'request');
    const note = (emitter, type) => emitter.on(type, () => seen.push(`${type} ${chain()}`));
    for (const type of ['data', 'end', 'close']) note(request, type);
    for (const type of ['finish', 'close']) note(response, type);
    await once(request, 'data');
    socket.write('2');
    await once(request, 'close');
    await once(response.end(), 'close');
    return seen;
  });
  const types = ['data', 'data', 'end', 'close', 'finish', 'close'];
  assert.deepEqual(
    result,
    types.map((type) => `${type} ${'b'.repeat(15)}`),
  );
  const [{ name, traceId, parentSliceId, attributes }] = servers;
  assert.deepEqual([name, traceId, parentSliceId], ['POST', 'b'.repeat(32), '00f067aa0ba902b7']);
  assert.deepEqual(attributes, {
    'http.request.method': 'POST',
    'url.scheme': 'http',
    'url.path': '/in',
    'http.response.status_code': 200,
  });
});

test('a slice closes however its request ends', async () => {
  const { servers } = await traced(async ({ connect, head, once, serve }) => {
    const { server, port } = await serve((request, response) => {
      const status = Number(request.url.slice(1));
      if (status) response.writeHead(status).end();
      else if (request.url === '/half') response.write('x');
      else if (request.url === '/destroy') response.destroy();
      request.resume();
    });
    for (const text of [
      head('GET /404'),
      head('PURGE /503'),
      head('GET /half'),
      head('GET /expect', 'Expect: something'),
      'GET /no-host HTTP/1.1\r\n\r\n',
    ]) {
      const socket = connect(port);
      socket.write(text);
      await socket.until(/HTTP/);
      socket.destroy();
    }
    const destroyed = connect(port);
    destroyed.write(head('GET /destroy'));
    await once(destroyed, 'close');

    const pipelined = connect(port);
    let count = 0;
    server.on('request', () => ++count === 20 && setImmediate(() => pipelined.resetAndDestroy()));
    pipelined.write(head('GET /waits').repeat(20));
    await once(pipelined, 'close');
  });
  assert.deepEqual(outcomes(servers), [
    ['/404', 404, undefined],
    ['/503', 503, 'HTTP 503'],
    ['/half', 200, 'aborted'],
    ['/expect', 417, undefined],
    ['/no-host', 400, undefined],
    ['/destroy', undefined, 'aborted'],
    ...Array(20).fill(['/waits', undefined, 'aborted']),
  ]);
  const { name, attributes } = servers[1];
  assert.deepEqual(
    [name, attributes['http.request.method'], attributes['error.type']],
    ['HTTP', '_OTHER', '503'],
  );
});

test('Express and Fastify requests are named by route', async () => {
  const { servers } = await traced(async ({ assert, bodyOf, chain, http, listen, serve }) => {
    const express = require('express');
    const answer = (_request, response) => response.end(chain());
    const fail = async () => Promise.reject(new Error('no'));
    const posts = express.Router().get('/', answer).get('/:post', answer).get('/:post/x', fail);
    const users = express.Router().use('/:user/posts', posts);
    const app = express().set('env', 'test').use(express.json()).get('/items/:id', answer);
    app.use('/v1', users).use('/v2', users).use('/shops/:shop', express().get('/cart', answer));

    const fastify = require('fastify')();
    fastify.addHook('onRequest', async (request, reply) => {
      if (request.url === '/books/secret') await reply.code(401).send();
    });
    fastify.register(async (books) => books.get('/:id', async () => chain()), { prefix: '/books' });
    await fastify.ready();

    for (const [{ url }, paths] of [
      [await serve(app), '/items/7 /v1/ann/posts /v2/b%20b/posts/9?q /v1/posts/posts/9/x'],
      [await serve(app), '/shops/3/cart /unknown'],
      [await listen(fastify.server), '/books/1 /books/secret /unknown'],
    ]) {
      for (const path of paths.split(' ')) {
        assert.notEqual(await bodyOf(http.request(url + path)), 'none');
      }
    }
  });
  assert.deepEqual(
    servers.map(({ name, status }) => `${name} ${status}`),
    [
      'GET /items/:id 200',
      'GET /v1/:user/posts 200',
      'GET /v2/:user/posts/:post 200',
      'GET /v1/:user/posts/:post/x 500',
      'GET /shops/:shop/cart 200',
      'GET 404',
      'GET /books/:id 200',
      'GET /books/:id 401',
      'GET 404',
    ],
  );
  assert.equal(servers[0].attributes['http.route'], '/items/:id');
});

test('Express names stay few, and never pass part of a route off as the whole', async () => {
  const { servers } = await traced(async ({ bodyOf, http, serve }) => {
    const express = require('express');
    const answer = (_request, response) => response.end();
    const fail = async () => Promise.reject(new Error('no'));
    const router = express.Router().get('/:id', answer);
    const inner = express().get('/fail/:id', fail).use('/deep', express.Router().get('/x', fail));
    const app = express().set('env', 'test').use('/inner/:shop', inner);
    app.use('/outer', express.Router().use('/app', express().get('/z', answer)));
    app.use('/myApi', router).use(/^\/v\d+/, router);

    const { url } = await serve(app);
    const paths = '/inner/1/fail/2 /inner/1/deep/x /outer/app/z /myApi/1 /MYAPI/2'.split(' ');
    for (let version = 1; version <= 10; version++) paths.push(`/v${version}/1`);
    for (const path of paths) await bodyOf(http.request(url + path));
  });
  assert.deepEqual(
    servers.map(({ attributes }) => attributes['http.route']),
    [
      ...['/inner/:shop/fail/:id', '/*/x', '/*/z', '/myApi/:id', '/myApi/:id'],
      ...[1, 2, 3, 4, 5, 6, 7, 8].map((version) => `/v${version}/:id`),
      ...['/*/:id', '/*/:id'],
    ],
  );
});
