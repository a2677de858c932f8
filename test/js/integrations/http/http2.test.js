'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { assertLinked, outcomes, tlsEnvironment, traced } = require('../../../support/http');
const { needs } = require('../../../support/tools');

test('streams of one session keep their own chains, in both APIs', async () => {
  const { result, clients, servers } = await traced(async (kit) => {
    const { assert, chain, chainOf, listen, once, within } = kit;
    const http2 = require('node:http2');
    let checks = 0;
    const expect = (own, emitter, types) => {
      const check = () => assert.equal(chain(), own, `check ${++checks}`);
      for (const type of types) emitter.once(type, check);
    };
    const server = http2.createServer((request, response) => {
      const own = chain();
      assert.notEqual(own, chainOf('e'));
      expect(own, request.stream, ['data', 'end', 'close']);
      expect(own, request, ['data', 'end']);
      expect(own, response, ['finish', 'close']);
      request.on('end', () => response.end(request.headers.traceparent?.slice(20, 35) ?? 'none'));
    });
    const { url, port } = await within('e', () => listen(server));
    const session = within('a', () => http2.connect(url));
    const headers = Object.freeze({ ':method': 'POST', ':path': '/p?secret' });
    const call = async (digit) => {
      const stream = within(digit, () => session.request(headers));
      expect(chainOf(digit), stream, ['response', 'data', 'end', 'close']);
      stream.on('data', (text) => assert.equal(String(text), chainOf(digit))).write('1');
      setTimeout(() => stream.end('2'), 5);
      await once(stream, 'close');
    };
    await Promise.all(['a', 'b', undefined, 'c'].map(call));
    session.close();
    return { checks, port };
  });
  assert.equal(result.checks, 4 * 11);
  assertLinked(clients.toSpliced(2, 1), servers.toSpliced(2, 1));
  const shared = { 'http.request.method': 'POST', 'url.scheme': 'http', 'url.path': '/p' };
  assert.deepEqual(servers[0].attributes, { ...shared, 'http.response.status_code': 200 });
  assert.deepEqual(clients[0].attributes, {
    ...servers[0].attributes,
    'server.address': '127.0.0.1',
    'server.port': result.port,
  });
});

test('a stream closes its slices however it ends', async () => {
  const { clients, servers } = await traced(async ({ assert, listen, within }) => {
    const http2 = require('node:http2');
    const streams = {};
    const server = http2.createServer().on('stream', (stream, { ':path': path }) => {
      stream.on('error', () => {});
      if (path === '/500') stream.respond({ ':status': 500 }, { endStream: true });
      else if (path === '/head') stream.respond();
      else if (path === '/refuse') stream.close(http2.constants.NGHTTP2_REFUSED_STREAM);
      else streams[path].close(http2.constants.NGHTTP2_CANCEL);
    });
    const session = http2.connect((await listen(server)).url);
    for (const path of ['/500', '/head', '/refuse', '/cancel']) {
      const headers = { ':path': path, ':method': path === '/head' ? 'HEAD' : 'GET' };
      streams[path] = within('a', () => session.request(headers)).on('error', () => {});
      await new Promise((resolve) => streams[path].resume().on('close', resolve));
    }
    assert.throws(() => session.request('text'), { code: 'ERR_INVALID_ARG_TYPE' });
    assert.throws(() => session.request({ ':path': '/bad', ':bad': 1 }), /pseudoheader/);
    session.close();
  });
  const expected = [
    ['/500', 500, 'HTTP 500'],
    ['/head', 200, undefined],
    ['/refuse', undefined, 'ERR_HTTP2_STREAM_ERROR'],
    ['/cancel', undefined, 'cancelled'],
  ];
  assert.deepEqual(outcomes(servers), expected);
  assert.deepEqual(outcomes(clients), [
    ...expected,
    ['/bad', undefined, 'ERR_HTTP2_INVALID_PSEUDOHEADER'],
  ]);
});

test('a TLS server takes both versions, with one slice a side', needs('openssl'), async () => {
  const program = async ({ assert, chainOf, echo, jsonOf, listen, textOf, tlsOptions, within }) => {
    const http2 = require('node:http2');
    const versions = [];
    const server = http2.createSecureServer({ ...tlsOptions(), allowHTTP1: true }, echo);
    server.on('request', (request) => versions.push(request.httpVersionMajor));
    const { url } = await listen(server, 'https');
    await fetch('data:,');
    const global = (version) => globalThis[Symbol.for(`undici.globalDispatcher.${version}`)];
    const dispatcher = new (global(2) ?? global(1)).constructor({ allowH2: true });
    const session = http2.connect(url);
    // Node 20 takes no list here.
    const headers = process.version.startsWith('v20') ? {} : [':path', '/'];
    for (const call of [
      () => jsonOf(require('node:https').request(url, { agent: false })),
      async () => JSON.parse(await textOf(session.request(headers))),
      async () => (await fetch(url, { dispatcher })).json(),
    ]) {
      const { parents, chain } = await within('a', call);
      assert.deepEqual([parents.length, chain], [1, chainOf('a')]);
    }
    session.close();
    await dispatcher.close();
    return versions;
  };
  const env = { ...tlsEnvironment(), NODE_NO_WARNINGS: '1' };
  const { result, clients, servers } = await traced(program, { env });
  assert.deepEqual(result, [1, 2, 2]);
  assertLinked(clients, servers);
});
