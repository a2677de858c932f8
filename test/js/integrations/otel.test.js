'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { REGISTER, traced } = require('../../support/http');
const { fixture, start, succeeds } = require('../../support/programs');

const OTEL = ['--require', fixture('http/otel.js')];

test('an OpenTelemetry service calls ours and is called by ours, in one trace', async (t) => {
  const service = start(process.execPath, [...OTEL, fixture('http/otel-service.js')]);
  t.after(() => service.child.kill());
  const [, port] = await service.printed(/^(\d+)\n/);
  const program = async ({ bodyOf, chain, hiTraceChain, http, serve }, theirs) => {
    const { url } = await serve(async (_request, response) => {
      await bodyOf(http.request(theirs));
      response.end(chain());
    });
    const call = async () => (await fetch(theirs, { headers: { next: url } })).text();
    return [await call(), await hiTraceChain.run('ours', call)];
  };
  const { result, clients, servers } = await traced(program, {
    argument: `http://127.0.0.1:${port}`,
  });
  service.child.stdin.end();
  const spans = JSON.parse((await succeeds(service.exited)).stdout.split('\n')[1]);

  // They start the first trace, and we the second.
  assert.deepEqual([spans.length, servers.length], [6, 2]);
  servers.forEach((server, index) => {
    const [first, second] = clients.slice(2 * index);
    const [last, call, entry] = spans.slice(3 * index);
    for (const { traceId } of [entry, call, second, last]) assert.equal(traceId, server.traceId);
    assert.equal(result[index], server.traceId.slice(-15));
    assert.equal(server.traceId.startsWith('0'.repeat(17)), index === 1);
    assert.deepEqual(
      [entry.parent, server.parentSliceId, second.parentSliceId, last.parent],
      [index === 1 ? first.sliceId : undefined, call.spanId, server.sliceId, second.sliceId],
    );
  });
});

async function besideTheSdk(kit) {
  const { chain, connect, echo, head, hiTraceChain, http, jsonOf, once, serve, traceparent } = kit;
  const { trace } = require('@opentelemetry/api');
  const { hilog } = require('hitrace');
  const look = () => ({ chain: chain(), traceId: trace.getActiveSpan()?.spanContext().traceId });
  const back = await serve(echo);
  const requests = [];
  const { server, port } = await serve(async (request, response) => {
    const seen = [look()];
    await once(request.resume(), 'end');
    hilog.info(1, 'test', 'inside');
    const headers = { Traceparent: traceparent('f') };
    const calls = [
      await jsonOf(http.request(back.url)),
      await (await fetch(back.url)).json(),
      await jsonOf(http.request(back.url, { headers })),
    ];
    requests.push({ seen: [...seen, look()], parents: calls.map(({ parents }) => parents) });
    response.end('done');
  });
  for (const lines of [['GET /new'], ['GET /joined', `traceparent: ${traceparent('a')}`]]) {
    const socket = connect(port);
    socket.write(head(...lines));
    await socket.until(/done/);
  }
  const ignored = await new Promise((resolve) => {
    server.removeAllListeners('request').on('request', (_request, response) => {
      resolve(chain(), response.end());
    });
    connect(port).write(head('GET /ignored'));
  });
  const manual = await trace.getTracer('test').startActiveSpan('job', async () => {
    await new Promise(setImmediate);
    return look();
  });
  const caller = await hiTraceChain.run('caller', async () => [
    chain(),
    await new Promise((resolve) => http.get(back.url, (got) => resolve(chain(), got.resume()))),
  ]);
  return { requests, ignored, manual, caller, after: chain(), spans: globalThis.finishedSpans() };
}

for (const [order, nodeArgs] of [
  ['before', [...OTEL, ...REGISTER]],
  ['after', [...REGISTER, ...OTEL]],
]) {
  test(`with the SDK loaded ${order} us, there is one trace id and one header`, async () => {
    const { result, servers, events } = await traced(besideTheSdk, { nodeArgs });
    const { requests, ignored, manual, caller, after, spans } = result;
    const logs = events.filter(({ message }) => message === 'inside');
    ['/new', '/joined'].forEach((path, index) => {
      const { traceId, parentSliceId } = servers.findLast((slice) => slice.path === path);
      const { seen, parents } = requests[index];
      assert.deepEqual(seen, Array(2).fill({ traceId, chain: traceId.slice(-15) }));
      assert.equal(logs[index].traceId, traceId);
      assert.deepEqual(
        parents.map((values) => values.map((value) => value.slice(3, 35))),
        Array(3).fill([traceId]),
      );
      if (index === 1) return assert.equal(traceId, 'a'.repeat(32));
      // Theirs is still a root span, with an id of their own choosing.
      const theirs = spans.find(({ spanId }) => spanId === parentSliceId);
      assert.deepEqual(theirs, { kind: 'server', traceId, spanId: parentSliceId });
      assert.doesNotMatch(traceId, /^0{17}/);
    });
    assert.match(ignored, /^[\da-f]{15}$/);
    assert.equal(manual.chain, manual.traceId.slice(-15));
    assert.deepEqual([caller[1], after], [caller[0], 'none']);
  });
}

test("a tracer that adds to the caller's header in fetch replaces it", async () => {
  const program = async ({ echo, serve, traceparent }) => {
    const { url } = await serve(echo);
    const call = async () => {
      const response = await fetch(url, { headers: { Traceparent: traceparent('a') } });
      return (await response.json()).parents.map((value) => value[3]);
    };
    // As OpenTelemetry's undici instrumentation does, first before we hear of it and then after.
    const add = ({ request }) => request.addHeader('traceparent', traceparent('b'));
    const channel = require('node:diagnostics_channel').channel('undici:request:create');
    channel.subscribe(add);
    require('hitrace/register');
    const first = await call();
    channel.unsubscribe(add);
    channel.subscribe(add);
    return [first, await call()];
  };
  assert.deepEqual((await traced(program, { nodeArgs: OTEL })).result, [['b'], ['b']]);
});

test('HITRACE_OTEL=off leaves the two apart', async () => {
  const program = ({ chain }) =>
    require('@opentelemetry/api').trace.getTracer('test').startActiveSpan('job', chain);
  const options = { nodeArgs: [...REGISTER, ...OTEL], env: { HITRACE_OTEL: 'off' } };
  assert.equal((await traced(program, options)).result, 'none');
});
