'use strict';

const assert = require('node:assert/strict');
const { MAY_HANG, alsoBundled } = require('../../../support/http');

alsoBundled('Express and Fastify requests are named by route', async (traced) => {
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

alsoBundled(
  'Express names stay few, and never pass part of a route off as the whole',
  async (traced) => {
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
        ...['/inner/:shop/fail/:id', '/inner/:shop/deep/x', '/*/z', '/myApi/:id', '/myApi/:id'],
        ...[1, 2, 3, 4, 5, 6, 7, 8].map((version) => `/v${version}/:id`),
        ...['/*/:id', '/*/:id'],
      ],
    );
  },
);

alsoBundled('a request that hangs has its route, behind a wrapper too', async (traced) => {
  const { servers } = await traced(async ({ connect, head, listen, serve }) => {
    let arrive;
    const hang = () => new Promise(() => arrive());
    const app = require('express')().get('/stuck/:id', hang);
    const fastify = require('fastify')().get('/jam/:id', hang);
    await fastify.ready();
    for (const [{ port }, path] of [
      [await serve((request, response) => app(request, response)), '/stuck/1'],
      [await listen(fastify.server), '/jam/2'],
    ]) {
      connect(port).write(head(`GET ${path}`));
      await new Promise((resolve) => (arrive = resolve));
    }
    await new Promise(setImmediate);
    console.log(null);
    process.exit(0);
  }, MAY_HANG);
  assert.deepEqual(
    servers.map(({ name, error }) => [name, error]),
    [
      ['GET /stuck/:id', 'unfinished'],
      ['GET /jam/:id', 'unfinished'],
    ],
  );
});

alsoBundled('a handler runs in its own chain after a shared callback', async (traced) => {
  const { result } = await traced(async (kit) => {
    const { bodyOf, chain, http, listen, serve, traceparent, within } = kit;
    // As a session store does, it answers a batch from the callback of whoever asked last.
    const waiting = [];
    const load = (_request, _response, next) => {
      if (waiting.push(next) === 3) waiting.splice(0).forEach((resume) => resume());
    };
    const rechain = (_request, _response, next) => within('f', next);
    const answer = (_request, response) => response.send(chain()[0]);
    const app = require('express')().use(load).get('/', answer).get('/own', rechain, answer);
    const fastify = require('fastify')().addHook('onRequest', load).get('/', answer);
    fastify.get('/own', { preHandler: [load, rechain] }, answer);
    await fastify.ready();

    const seen = [];
    for (const { url } of [await serve(app), await listen(fastify.server)]) {
      for (const path of ['/', '/own']) {
        const call = (digit) =>
          bodyOf(http.request(url + path, { headers: { traceparent: traceparent(digit) } }));
        seen.push((await Promise.all([...'abc'].map(call))).join(''));
      }
    }
    return seen;
  });
  assert.deepEqual(result, ['abc', 'fff', 'abc', 'fff']);
});
