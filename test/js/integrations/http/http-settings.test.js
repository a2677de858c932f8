'use strict';

// Privacy, the switches, and the ways of loading.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { REGISTER, assertLinked, requestsIn, traced } = require('../../../support/http');
const { node, recorded, script, succeeds } = require('../../../support/programs');

test('no query, credential, header value, body or error message is recorded', async () => {
  const { dir, clients, servers } = await traced(async (kit) => {
    const { bodyOf, echo, http, listen, once, serve, textOf, within } = kit;
    const http2 = require('node:http2');
    const { url, port } = await serve(echo);
    const second = await listen(http2.createServer(echo));
    const withUser = (text) => text.replace('//', '//SECRET:SECRET@');
    const session = http2.connect(withUser(second.url));
    const headers = { cookie: 'SECRET', 'user-agent': 'SECRET' };
    await within('a', async () => {
      await bodyOf(http.request(`${withUser(url)}/p?SECRET`, { headers }));
      await bodyOf(http.request({ host: '127.0.0.1', port, path: `${withUser(url)}/p?SECRET` }));
      await bodyOf(http.request(url, { path: '/p#SECRET' }));
      await (await fetch(`${url}/p?SECRET`, { method: 'POST', body: 'SECRET', headers })).text();
      await textOf(session.request({ ':path': '/p?SECRET', ...headers }));
      await once(http.request(`${url}/p`).destroy(new Error('SECRET')), 'error');
    });
    session.close();
  });
  assert.deepEqual(
    [...clients, ...servers].map((slice) => slice.path),
    Array(11).fill('/p'),
  );
  const bytes = fs.readdirSync(dir).map((name) => fs.readFileSync(path.join(dir, name), 'latin1'));
  assert.deepEqual([/url\.path/.test(bytes), /SECRET/.test(bytes)], [true, false]);
});

/** Returns the names of the calls that carried a header. Every name leads to our own server. */
async function callEach({ echo, http, jsonOf, listen, serve, textOf, within }, hosts) {
  const http2 = require('node:http2');
  const { url, port } = await serve(echo);
  const session = http2.connect((await listen(http2.createServer(echo))).url);
  const createConnection = () => require('node:net').connect(port, '127.0.0.1');
  const calls = {
    http: () => jsonOf(http.request(url)),
    fetch: async () => (await fetch(url)).json(),
    http2: async () => JSON.parse(await textOf(session.request())),
    proxied: () => jsonOf(http.request(url, { path: 'http://behind.test/' })),
  };
  for (const host of hosts ?? []) {
    calls[host] = () => jsonOf(http.request({ host, createConnection }));
  }
  const carried = [];
  for (const [name, call] of Object.entries(calls)) {
    if ((await within('a', call)).parents.length > 0) carried.push(name);
  }
  session.close();
  return carried.join(' ');
}

test('HITRACE_PROPAGATE limits the hosts that get the header, but not the slices', async () => {
  const hosts = ['API.test.', 'xapi.test', 'a.b.corp.test', 'corp.test', 'xcorp.test', '::1'];
  for (const [setting, expected, warning] of [
    ['api.test, *.Corp.test,[::1],behind.test', 'proxied API.test. a.b.corp.test ::1', /^$/],
    ['127.0.0.1,http://api.test:80', 'http fetch http2', /ignoring "http:..api.test:80" in HITR/],
    ['off', '', /^$/],
    ['On', `http fetch http2 proxied ${hosts.join(' ')}`, /^$/],
  ]) {
    const env = { HITRACE_PROPAGATE: setting };
    const { result, clients, stderr } = await traced(callEach, { argument: hosts, env });
    assert.deepEqual([result, clients.length], [expected, 10]);
    assert.match(stderr, warning);
  }
});

test('each integration has a switch of its own', async () => {
  for (const [variable, expected, ...counts] of [
    ['HITRACE_HTTP', 'fetch http2', 2, 1],
    ['HITRACE_HTTP2', 'http fetch proxied', 3, 3],
    ['HITRACE_FETCH', 'http http2 proxied', 3, 4],
  ]) {
    const { result, clients, servers } = await traced(callEach, { env: { [variable]: 'off' } });
    assert.deepEqual([result, clients.length, servers.length], [expected, ...counts]);
  }
});

async function askForEach({ bodyOf, http, serve }, paths) {
  const { url } = await serve(async (request, response) => {
    if (request.url === '/healthz?deep') await bodyOf(http.request(`${url}/static/inner`));
    response.writeHead(Number(request.url.slice(1)) || 200).end();
  });
  for (const path of paths) await bodyOf(http.request(url + path));
}

test('HITRACE_IGNORE leaves out a request, and the calls that it makes', async () => {
  const argument = [
    '/healthz?deep',
    '/healthz/',
    '/static/a/b.css',
    '/healthzz',
    '/static',
    '/a.js',
  ];
  const env = { HITRACE_IGNORE: '"healthz, /static/*,*.js,http://x/y"\r' };
  const { servers, clients, stderr } = await traced(askForEach, { argument, env });
  assert.deepEqual(
    servers.map(({ path }) => path),
    ['/healthzz', '/static'],
  );
  assert.equal(clients.length, argument.length);
  assert.match(
    stderr,
    /^hitrace: ignoring "http:\/\/x\/y" in HITRACE_IGNORE: expected paths.*\n$/,
  );
});

test('HITRACE_FAIL_STATUS decides what fails on both sides', async () => {
  const argument = ['/404', '/429', '/500', '/502'];
  const env = { HITRACE_FAIL_STATUS: '501-599, 429,teapot' };
  const { servers, clients, stderr } = await traced(askForEach, { argument, env });
  for (const slices of [servers, clients]) {
    assert.deepEqual(
      slices.map(({ error }) => error),
      [undefined, 'HTTP 429', undefined, 'HTTP 502'],
    );
  }
  assert.match(stderr, /ignoring "teapot" in HITRACE_FAIL_STATUS/);
});

test('HITRACE_PATHS=off keeps routes, and records no path', async () => {
  const program = async ({ bodyOf, http, serve }) => {
    const { url } = await serve(require('express')().get('/reset/:key', (_, out) => out.end()));
    await bodyOf(http.request(`${url}/reset/SECRET`));
    await fetch(`${url}/reset/SECRET`);
  };
  const { servers, dir } = await traced(program, { env: { HITRACE_PATHS: 'off' } });
  assert.equal(servers[1].name, 'GET /reset/:key');
  for (const name of fs.readdirSync(dir)) {
    assert.ok(!fs.readFileSync(path.join(dir, name)).includes('SECRET'));
  }
});

test('headers go out while nothing is recorded', async () => {
  const kit = JSON.stringify(require.resolve('../../../fixtures/http/kit'));
  const env = { PROBE: require('../../../support/addons').probeAddon() };
  const program = script(`require(${kit})(${callEach})`);
  const { stdout } = await succeeds(node([...REGISTER, program], { env }));
  assert.equal(JSON.parse(stdout), 'http fetch http2 proxied');
});

test('named imports, and a server made before register, are traced', async () => {
  const source = `
    import { createServer, get } from 'node:http';
    import { hiTraceChain } from 'hitrace';
    const server = createServer((request, response) => response.end());
    await import('hitrace/register');
    server.listen(0, '127.0.0.1', () => hiTraceChain.run('main', () => {
      get('http://127.0.0.1:' + server.address().port, (got) => server.close(got.resume()));
    }));`;
  const { events } = await recorded(process.execPath, [script(source, '.mjs')]);
  const [client, server] = requestsIn(events);
  assertLinked([client], [server]);
});

test('the app sees the same objects, listeners and headers', async () => {
  const program = script(() => {
    const http = require('node:http');
    const show = (object) => {
      const names = [];
      // A server gets an `emit` of its own, hidden from console.log and so from for-in.
      for (const name in object) if (object !== server || name !== 'emit') names.push(name);
      const listeners = object.eventNames().map((type) => object.listenerCount(type));
      console.log(Object.keys(object).join(), names.sort().join(), listeners.join());
    };
    const server = http.createServer((request, response) => {
      [server, request, response].forEach(show);
      console.log(Object.keys(request.headers));
      response.end();
    });
    server.listen(0, '127.0.0.1', () => {
      const request = http.get({ host: '127.0.0.1', port: server.address().port }, (response) => {
        [request, response.resume()].forEach(show);
        server.close();
      });
    });
  });
  const [bare, registered] = await Promise.all([node([program]), node([...REGISTER, program])]);
  assert.match(bare.stdout, /'host'/);
  assert.deepEqual(registered, bare);
});

test('register loads no module for networks, children or workers', async () => {
  const program = script(() => {
    const isHeavy = (name) => /http|tls|undici|child_process|worker_threads/.test(name);
    console.log(process.moduleLoadList.filter(isHeavy).join());
  });
  const [bare, registered] = await Promise.all([node([program]), node([...REGISTER, program])]);
  assert.deepEqual(registered, bare);
});
