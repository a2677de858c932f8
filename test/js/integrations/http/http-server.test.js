'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { MAY_HANG, outcomes, traced } = require('../../../support/http');

test('each request on a socket has its own chain, kept alive or pipelined', async () => {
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

test('a body in two pieces keeps the id in data, end, finish and close', async () => {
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
    const [{ socket }] = await once(server, 'request');
    await new Promise((resolve) => socket.on('close', resolve));
  }, MAY_HANG);
  assert.deepEqual(outcomes(servers), [
    ['/404', 404, undefined],
    ['/503', 503, 'HTTP 503'],
    ['/half', 200, 'cancelled'],
    ['/expect', 417, undefined],
    ['/no-host', 400, undefined],
    ['/destroy', undefined, 'aborted'],
    ...Array(20).fill(['/waits', undefined, 'unfinished']),
  ]);
  const { name, attributes } = servers[1];
  assert.deepEqual(
    [name, attributes['http.request.method'], attributes['error.type']],
    ['HTTP', '_OTHER', '503'],
  );
  assert.equal(attributes['http.request.method_original'], 'PURGE');
});
