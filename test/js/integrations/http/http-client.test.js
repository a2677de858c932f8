'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { assertLinked, outcomes, tlsEnvironment, traced } = require('../../../support/http');
const { needs } = require('../../../support/tools');

async function shareOneSocket(kit, scheme) {
  const { assert, chain, chainOf, echo, listen, tlsOptions, within } = kit;
  const module = require(scheme);
  const options = scheme === 'https' ? tlsOptions() : {};
  const { server, url } = await listen(module.createServer(options, echo), scheme);
  let sockets = 0;
  server.on('connection', () => sockets++);
  const agent = new module.Agent({ keepAlive: true, maxSockets: 1 });
  const call = (digit) =>
    new Promise((resolve) => {
      const check = () => assert.equal(chain(), chainOf(digit));
      const request = within(digit, () => module.request(url, { agent, method: 'POST' }));
      for (const type of ['socket', 'finish', 'response', 'close']) request.on(type, check);
      request.on('close', resolve).on('response', (response) => {
        response.on('end', check).on('data', (text) => {
          check();
          const sent = JSON.parse(text).parents.map((value) => value.slice(20, 35));
          assert.deepEqual(sent, digit === undefined ? [] : [chainOf(digit)]);
        });
      });
      within('f', () => request.end());
    });
  for (const digit of ['a', 'b', undefined]) await call(digit);
  await Promise.all(['a', 'b', undefined, 'c'].map(call));
  return sockets;
}

const hasChain = ({ chainId }) => chainId !== 0n;
const hasParent = ({ parentSliceId }) => parentSliceId !== undefined;

for (const scheme of ['http', 'https']) {
  const options = scheme === 'https' ? needs('openssl') : {};
  test(`chains share an ${scheme} socket, in turn and queued`, options, async () => {
    const env = scheme === 'https' ? tlsEnvironment() : {};
    const { result, clients, servers } = await traced(shareOneSocket, { argument: scheme, env });
    assert.deepEqual([result, clients.length], [1, 7]);
    assertLinked(clients.filter(hasChain), servers.filter(hasParent));
    for (const { attributes } of [...clients, ...servers]) {
      assert.equal(attributes['url.scheme'], scheme);
    }
  });
}

test('chains share a fetch socket, in turn and queued', async () => {
  const { result, clients, servers } = await traced(async (kit) => {
    const { assert, chain, chainOf, echo, serve, within } = kit;
    const { server, url } = await serve(echo);
    let sockets = 0;
    server.on('connection', () => sockets++);
    await fetch('data:,');
    const global = (version) => globalThis[Symbol.for(`undici.globalDispatcher.${version}`)];
    const dispatcher = new (global(2) ?? global(1)).constructor({ connections: 1 });
    const call = (digit) =>
      within(digit, async () => {
        const { parents } = await (await fetch(url, { dispatcher })).json();
        assert.equal(chain(), chainOf(digit));
        const sent = parents.map((value) => value.slice(20, 35));
        assert.deepEqual(sent, digit === undefined ? [] : [chainOf(digit)]);
      });
    for (const digit of ['a', 'b', undefined]) await call(digit);
    await Promise.all(['a', 'b', undefined, 'c'].map(call));
    return sockets;
  });
  assert.deepEqual([result, clients.length], [1, 7]);
  assertLinked(clients.filter(hasChain), servers.filter(hasParent));
});

test('a request keeps its chain through a pool of pools, as in a BalancedPool', async () => {
  const { result } = await traced(async ({ echo, serve, within }) => {
    const { url } = await serve(echo);
    await fetch('data:,');
    const global = (version) => globalThis[Symbol.for(`undici.globalDispatcher.${version}`)];
    const agent = new (global(2) ?? global(1)).constructor({ connections: 2 });
    let Pool;
    agent.on('connect', (_origin, [, pool]) => (Pool = pool.constructor));
    await (await fetch(url, { dispatcher: agent })).text();

    const factory = () => new Pool(url, { connections: 1 });
    const dispatcher = new Pool(url, { connections: 1, factory });
    const call = (digit) =>
      within(digit, async () => {
        const { parents } = await (await fetch(url, { dispatcher })).json();
        return parents[0]?.[20] ?? '-';
      });
    return Promise.all(['a', 'b', undefined, 'c', 'd'].map(call));
  });
  assert.deepEqual(result, [...'ab-cd']);
});

test('headers in any form get ours once, and are left as they were', async () => {
  const { result, clients, servers } = await traced(async (kit) => {
    const { assert, echo, http, jsonOf, serve, within } = kit;
    const { url, port } = await serve(echo);
    const forms = [{ a: '1' }, ['Host', 'x', 'a', 'traceparent'], [['Host', 'x']], undefined];
    for (const headers of forms.map(Object.freeze)) {
      const request = within('a', () => new http.ClientRequest(`${url}/p`, { headers }));
      assert.equal((await jsonOf(request)).parents.length, 1);
      assert.equal(request.getHeader('traceparent'), undefined);
    }
    await within('a', () => fetch(`${url}/p`, { headers: [['a', 'traceparent']] }));
    return port;
  });
  assertLinked(clients, servers);
  for (const { name, attributes } of [clients[0], clients[4]]) {
    assert.equal(name, 'GET 127.0.0.1');
    assert.deepEqual(attributes, {
      'http.request.method': 'GET',
      'url.scheme': 'http',
      'url.path': '/p',
      'server.address': '127.0.0.1',
      'server.port': result,
      'http.response.status_code': 200,
    });
  }
});

test('a slice closes however its call ends', async () => {
  const { clients } = await traced(async ({ assert, http, once, serve, within }) => {
    const controllers = {};
    const { server, url } = await serve((request, response) => {
      const { url: path } = request;
      if (path === '/moved') response.writeHead(302, { location: '/404' }).end();
      else if (path === '/404') response.writeHead(404).end('unread');
      else if (path === '/reset') response.destroy();
      else if (path === '/half') response.write('x', () => response.socket.end());
      else controllers[path].abort();
      response.on('close', () => response.end());
    });
    const viaHttp = (path, signal) =>
      new Promise((resolve) => {
        const request = http.get(url + path, { signal, agent: false });
        request.on('error', () => {}).on('close', resolve);
      });
    const viaFetch = async (path, signal) => (await fetch(url + path, { signal })).text();
    await within('a', async () => {
      for (const call of [viaHttp, viaFetch]) {
        for (const path of ['/moved', '/reset', '/half', '/abort']) {
          controllers[path] = new AbortController();
          await call(path, controllers[path].signal).catch(() => {});
        }
      }
      const [unread] = await once(http.get(`${url}/404`), 'response');
      await new Promise(setImmediate);
      unread.destroy();
      await once(http.request(`${url}/unsent`).destroy(), 'error');
      assert.throws(() => http.request(`${url}/odd`, { headers: ['a'] }), /headers/);
      server.closeAllConnections();
      await once(server.close(), 'close');
      await viaHttp('/refused');
    });
  });
  assert.deepEqual(outcomes(clients), [
    ['/moved', 302, undefined],
    ['/reset', undefined, 'ECONNRESET'],
    ['/half', 200, 'aborted'],
    ['/abort', undefined, 'cancelled'],
    ['/moved', 302, undefined],
    ['/404', 404, 'HTTP 404'],
    ['/reset', undefined, 'UND_ERR_SOCKET'],
    ['/half', 200, 'UND_ERR_SOCKET'],
    ['/abort', undefined, 'cancelled'],
    ['/404', 404, 'HTTP 404'],
    ['/unsent', undefined, 'cancelled'],
    ['/odd', undefined, 'ERR_INVALID_ARG_VALUE'],
    ['/refused', undefined, 'ECONNREFUSED'],
  ]);
  assert.deepEqual([...new Set(clients.map(({ traceId }) => traceId))], ['a'.repeat(32)]);
});

test('upgrades, tunnels and 100-continue carry the chain both ways', async () => {
  const { result, clients, servers } = await traced(async (kit) => {
    const { chain, echo, http, once, serve, within } = kit;
    const { server, url, port } = await serve(echo);
    const seen = [];
    const note = (what) => seen.push(`${what} ${chain()[0]}`);
    for (const [type, status] of [
      ['upgrade', '101 OK\r\nConnection: upgrade\r\nUpgrade: x'],
      ['connect', '200 OK'],
    ]) {
      server.on(type, (_request, socket) => {
        note(type);
        socket.resume().end(`HTTP/1.1 ${status}\r\n\r\n`);
      });
    }
    const call = (digit, options, type, then) => {
      const request = within(digit, () => http.request(url, options));
      request.on(type, (_response, socket) => {
        note(type);
        if (then === undefined) socket.destroy();
        else then(request);
      });
      request.flushHeaders();
      return once(request, 'close');
    };
    await call('a', { headers: { connection: 'upgrade', upgrade: 'x' } }, 'upgrade');
    await call('b', { method: 'CONNECT', path: `127.0.0.1:${port}` }, 'connect');
    const expecting = { method: 'PUT', headers: { expect: '100-continue' } };
    await call('c', expecting, 'continue', (request) => request.end('body'));
    server.on('checkContinue', (request, response) => {
      note('checkContinue');
      response.writeContinue();
      echo(request, response);
    });
    await call('d', expecting, 'continue', (request) => request.end('body'));

    await fetch('data:,');
    await new Promise((resolve, reject) => {
      const onUpgrade = (_status, _headers, socket) => resolve(socket.destroy());
      const handler = { onConnect() {}, onError: reject, onUpgrade };
      const options = { origin: url, path: '/undici', method: 'GET', upgrade: 'x' };
      const dispatcher = globalThis[Symbol.for('undici.globalDispatcher.1')];
      within('e', () => dispatcher.dispatch(options, handler));
    });
    return seen.join();
  });
  const expected = 'upgrade a,upgrade a,connect b,connect b,continue c,checkContinue d,continue d';
  assert.equal(result, `${expected},upgrade e`);
  assertLinked(clients, servers);
  assert.deepEqual(outcomes(clients), [
    ['/', 101, undefined],
    [undefined, 200, undefined],
    ['/', 200, undefined],
    ['/', 200, undefined],
    ['/undici', 101, undefined],
  ]);
});
