'use strict';

// Cancelled, failed and unfinished are three things.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { MAY_HANG, alsoBundled, assertLinked, outcomes, traced } = require('../../../support/http');

alsoBundled('a call that its caller drops is cancelled, and a timeout fails', async (traced) => {
  const { clients } = await traced(async ({ http, once, serve, within }) => {
    let onArrival;
    const { url } = await serve((request, response) => {
      response.on('close', () => response.end());
      if (request.url.endsWith('stream')) response.write('x');
      onArrival?.();
    });
    const axios = require('axios');
    const { got } = await import('got');
    const undici = require('undici');
    const viaHttp = (path, options) => once(http.get(path, options), 'response');
    const abortedOnArrival = (reason) => {
      const controller = new AbortController();
      onArrival = () => controller.abort(reason);
      return { signal: controller.signal };
    };
    const timedOut = () => abortedOnArrival(new DOMException('late', 'TimeoutError'));
    const calls = {
      'http abort': (to) => viaHttp(to, abortedOnArrival()),
      'fetch abort': (to) => fetch(to, abortedOnArrival(new Error('hedged'))),
      'undici abort': (to) => undici.request(to, abortedOnArrival()),
      'axios abort': (to) => axios.get(to, abortedOnArrival()),
      'got abort': (to) => got(to, abortedOnArrival()),
      'http stream': async (to) => (await viaHttp(to))[0].destroy(),
      'fetch stream': async (to) => (await fetch(to)).body.cancel(),
      'http signal': (to) => viaHttp(to, timedOut()),
      'fetch signal': (to) => fetch(to, timedOut()),
      'http idle': (to) => {
        const request = http.get(to, { timeout: 50 }).on('timeout', () => request.destroy());
        return once(request, 'response');
      },
      'axios timeout': (to) => axios.get(to, { timeout: 50 }),
      'got timeout': (to) => got(to, { timeout: { response: 50 }, retry: { limit: 0 } }),
    };
    for (const [name, call] of Object.entries(calls)) {
      onArrival = undefined;
      await within('a', () => call(`${url}/${name.replace(' ', '/')}`)).catch(() => {});
    }
  }, MAY_HANG);
  const errors = Object.fromEntries(clients.map(({ path, error }) => [path, error]));
  assert.equal(clients.length, 12);
  for (const [path, error] of Object.entries(errors)) {
    const expected = /abort|stream/.test(path) ? /^cancelled$/ : /timeout|timedout|ECONNABORTED/i;
    assert.match(error, expected, path);
  }
});

test('a handler outlasts a client that leaves, and one that never answers hangs', async () => {
  const { servers } = await traced(async ({ connect, head, listen, once, serve }) => {
    const http2 = require('node:http2');
    let leave;
    let done;
    const handle = async (request, response) => {
      const closed = once(response, 'close');
      if (request.url === '/stream') response.write('x');
      setImmediate(leave);
      await closed;
      if (request.url === '/late') response.end();
      done();
    };
    const { port } = await serve(handle);
    const session = http2.connect((await listen(http2.createServer(handle))).url);
    const paths = ['/late', '/never', '/stream'];
    for (const path of paths) {
      const socket = connect(port);
      socket.write(head(`GET ${path}`));
      leave = () => socket.destroy();
      await new Promise((resolve) => (done = resolve));
    }
    for (const path of paths) {
      const stream = session.request({ ':path': path });
      leave = () => stream.close(http2.constants.NGHTTP2_CANCEL);
      await new Promise((resolve) => (done = resolve));
    }
    session.destroy();
  }, MAY_HANG);
  const expected = [
    ['/late', undefined, 'cancelled'],
    ['/never', undefined, 'unfinished'],
    ['/stream', 200, 'cancelled'],
  ];
  assert.deepEqual(outcomes(servers), [...expected, ...expected]);
});

alsoBundled("each redirect and retry is a slice of the caller's", async (traced) => {
  const { clients, servers, events, result } = await traced(async ({ serve, hiTraceChain }) => {
    const tries = new Map();
    const { url } = await serve(({ url: path }, response) => {
      tries.set(path, (tries.get(path) ?? 0) + 1);
      if (path.endsWith('/moved')) response.writeHead(302, { location: 'there' }).write('unread');
      else if (path.endsWith('/flaky') && tries.get(path) === 1) response.statusCode = 503;
      setTimeout(() => response.end('body'), 5);
    });
    const axios = require('axios');
    const { got } = await import('got');
    const { Agent, RetryAgent, interceptors, request } = require('undici');
    const via = (dispatcher) => async (to) => (await request(to, { dispatcher })).body.text();
    const soon = { minTimeout: 1 };
    const retrying = axios.create();
    retrying.interceptors.response.use(undefined, (error) => retrying(error.config));
    const calls = {
      'fetch/moved': async (to) => (await fetch(to)).text(),
      'undici/moved': via(new Agent().compose(interceptors.redirect({ maxRedirections: 1 }))),
      'axios/moved': axios,
      'got/moved': got,
      'undici/flaky': via(new Agent().compose(interceptors.retry(soon))),
      'agent/flaky': via(new RetryAgent(new Agent({ connections: 1 }), soon)),
      'axios/flaky': retrying,
      'got/flaky': (to) => got(to, { retry: { calculateDelay: () => 1 } }),
    };
    const run = ([name, call]) => hiTraceChain.run(name, async () => call(`${url}/${name}`));
    await Promise.all(Object.entries(calls).map(run));
    return Object.keys(calls);
  });
  assertLinked(clients, servers);
  for (const name of result) {
    const caller = events.find((event) => event.name === name);
    const own = clients.filter(({ chainId }) => chainId === caller.chainId);
    const first = name.endsWith('moved') ? [302, undefined] : [503, 'HTTP 503'];
    assert.deepEqual(
      own.map(({ status, error, parentSliceId }) => [status, error, parentSliceId]),
      [first, [200, undefined]].map((outcome) => [...outcome, caller.sliceId]),
      name,
    );
  }
});
