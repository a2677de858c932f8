'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { traced } = require('../../../support/http');

test("a proxy that copies its headers is the upstream's parent, and names it", async () => {
  const { result, clients, servers } = await traced(async (kit) => {
    const { bodyOf, echo, http, listen, serve, textOf, traceparent } = kit;
    const http2 = require('node:http2');
    const upstream = await serve(echo);
    const second = await listen(http2.createServer(echo));
    const session = http2.connect(second.url);
    const to = `${upstream.url}/up`;
    const forward = {
      '/object': ({ headers }) => bodyOf(http.request(to, { headers })),
      '/list': ({ rawHeaders }) => bodyOf(http.request(to, { headers: rawHeaders })),
      '/fetch': async ({ headers }) => (await fetch(to, { headers })).text(),
      '/http2': ({ headers: { traceparent, tracestate } }) =>
        textOf(session.request({ ':path': '/up', traceparent, tracestate })),
      '/other': () => bodyOf(http.request(to, { headers: { traceparent: traceparent('b') } })),
    };
    const proxy = await serve(async (request, out) => out.end(await forward[request.url](request)));
    const headers = { TraceParent: traceparent('a'), tracestate: 'k=v' };
    const seen = [];
    for (const path of Object.keys(forward)) {
      seen.push(JSON.parse(await bodyOf(http.request(proxy.url + path, { headers }))));
    }
    session.close();
    return { seen, ports: [upstream.port, second.port], other: traceparent('b') };
  });
  const calls = clients.filter(({ path }) => path === '/up');
  const served = servers.filter(({ path }) => path === '/up');
  for (const [index, { parents, states }] of result.seen.slice(0, 4).entries()) {
    assert.deepEqual([parents.length, states], [1, ['k=v']]);
    assert.equal(served[index].parentSliceId, calls[index].sliceId);
    // The copied Host header names the proxy.
    assert.equal(calls[index].attributes['server.port'], result.ports[index === 3 ? 1 : 0]);
  }
  assert.deepEqual(result.seen[4].parents, [result.other]);
});
