'use strict';

// The rules of W3C Trace Context, on a service that calls another, and in carriers.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { traced } = require('../../../support/http');
const { node, root, script, succeeds } = require('../../../support/programs');

const TRACE = '4bf92f3577b34da6a3ce929d0e0e4736';
const PARENT = '53995c3f42cd8ad8';
const VALID = `00-${TRACE}-${PARENT}-01`;

/** Sends each list of header lines to a service, and returns what its three calls carried. */
async function relay(cases) {
  const program = async ({ connect, echo, head, http, jsonOf, listen, serve, textOf }, lists) => {
    const http2 = require('node:http2');
    const { url } = await serve(echo);
    const session = http2.connect((await listen(http2.createServer(echo))).url);
    const results = [];
    const { port } = await serve(async (_request, response) => {
      results.push([
        await jsonOf(http.request(url)),
        await (await fetch(url)).json(),
        JSON.parse(await textOf(session.request())),
      ]);
      response.end();
    });
    for (const lines of lists) {
      const socket = connect(port);
      socket.write(head('GET /', ...lines));
      await socket.until(/^HTTP\/1.1 200/);
      socket.destroy();
    }
    session.close();
    return results;
  };
  const { result } = await traced(program, { argument: cases });
  return result.map((calls) => {
    const sent = calls.map(({ parents, states, chain }) => {
      const [, trace, parent, flags] = /^00-([\da-f]{32})-([\da-f]{16})-(0[0-3])$/.exec(parents);
      return { parent, shared: { trace, flags, state: states.join('\n'), chain } };
    });
    const parents = [PARENT, '0'.repeat(16), ...sent.map(({ parent }) => parent)];
    assert.equal(new Set(parents).size, 5, 'each call has a parent id of its own');
    for (const { shared } of sent) assert.deepEqual(shared, sent[0].shared);
    return sent[0].shared;
  });
}

test('all 128 bits and both flags go out again', async () => {
  const traces = [TRACE, 'f'.repeat(32), `${'0'.repeat(31)}1`, `1${'0'.repeat(31)}`];
  const cases = [
    ...['00', '01', '02', '03'].map((flags) => [TRACE, flags, flags]),
    [TRACE, 'ff', '03'],
    [TRACE, '08', '00'],
    ...traces.map((trace) => [trace, '01', '01']),
  ];
  const results = await relay(
    cases.map(([trace, flags]) => [`traceparent: 00-${trace}-${PARENT}-${flags}`]),
  );
  assert.deepEqual(
    results.map(({ trace, flags }) => [trace, flags]),
    cases.map(([trace, , flags]) => [trace, flags]),
  );
  assert.equal(results[0].chain, TRACE.slice(-15));
});

test('a valid traceparent is joined, and any other starts a new chain', async () => {
  const valid = [
    [`TraceParent: ${VALID}`],
    [`TRACEPARENT: \t ${VALID} \t`],
    [`traceparent: 7f${VALID.slice(2)}`],
    [`traceparent: 7f${VALID.slice(2)}-more-to-come`],
  ];
  const parts = VALID.split('-');
  const badParts = [
    ['ff', '0', '000', '0g', '.0', 'AB'],
    ['0'.repeat(32), TRACE.slice(1), `${TRACE}0`, `.${TRACE.slice(1)}`, TRACE.toUpperCase()],
    ['0'.repeat(16), PARENT.slice(1), `${PARENT}0`, `${PARENT.slice(1)}.`, PARENT.toUpperCase()],
    ['1', '001', '.1', '0A', '01-', '01-more', '01.'],
  ];
  const invalid = [
    [],
    [`trace-parent: ${VALID}`],
    [`traceparent: ${VALID}`, `traceparent: ${VALID}`],
    [`traceparent: 7f${VALID.slice(2)}-a`, `traceparent: ${VALID}`],
    ...[
      '',
      'é'.repeat(55),
      `7f${VALID.slice(2)}.more`,
      `7f${VALID.slice(2)}-${'x'.repeat(8000)}`,
      ...badParts.flatMap((list, at) => list.map((bad) => parts.with(at, bad).join('-'))),
    ].map((value) => [`traceparent: ${value}`]),
  ];
  const cases = [...valid, ...invalid];
  const results = await relay(cases.map((lines) => [...lines, 'tracestate: a=1']));
  results.forEach(({ trace, state, flags, chain }, index) => {
    const expected =
      index < valid.length ? [TRACE, 'a=1', '01'] : ['0'.repeat(17) + chain, '', '03'];
    assert.deepEqual([trace, state, flags], expected, `${cases[index]}`);
  });
  assert.equal(new Set(results.map(({ trace }) => trace)).size, invalid.length + 1);
});

test('tracestate goes on in order, or not at all, and never costs the traceparent', async () => {
  const members = (count) => Array.from({ length: count }, (_, at) => `k${at}=${at}`).join();
  const printable = String.fromCharCode(...Array.from({ length: 95 }, (_, at) => 32 + at));
  const unchanged = [
    'b=2,a=1',
    'a=1,a=2',
    '0a_-*/@=1,a@b@c=2',
    `a=${printable.replace(/[,=]/g, '')}`,
    `${'k'.repeat(256)}=${'v'.repeat(256)}`,
    members(32),
  ];
  const dropped = ['', 'a', 'a=', '=1', 'A=1', '@a=1', 'a.b=1', 'a =1', 'a=1=2', 'a=é', 'a=1\t2'];
  dropped.push(`${'k'.repeat(257)}=1`, `a=${'v'.repeat(257)}`, 'a=1,bad', members(33));
  const cases = [
    ...unchanged.map((value) => [[`tracestate: ${value}`], value]),
    ...dropped.map((value) => [[`tracestate: ${value}`], '']),
    [['TraceState: a=1 \t, ,\tb= 2', 'tracestate:', 'TRACESTATE: c=3'], 'a=1,b= 2,c=3'],
    [[`tracestate: ${members(32)}`, 'tracestate: one=more'], ''],
    [['trace-state: a=1'], ''],
  ];
  const results = await relay(cases.map(([lines]) => [`traceparent: ${VALID}`, ...lines]));
  assert.deepEqual(
    results.map(({ trace, state }) => [trace, state]),
    cases.map(([, state]) => [TRACE, state]),
  );
});

test("the caller's own Traceparent, or another tracer's, is the only one", async () => {
  const { result } = await traced(async (kit) => {
    const { echo, hiTraceChain, http, jsonOf, listen, serve, textOf, traceparent } = kit;
    const http2 = require('node:http2');
    const { url } = await serve(echo);
    const session = http2.connect((await listen(http2.createServer(echo))).url);
    const headers = { Traceparent: traceparent('b') };
    hiTraceChain.setId(hiTraceChain.extract({ traceparent: traceparent('a'), tracestate: 'a=1' }));
    const results = [
      await jsonOf(http.request(url, { headers })),
      await jsonOf(http.request(url, { headers: ['Host', 'x', 'TRACEPARENT', traceparent('b')] })),
      await jsonOf(http.request(url).setHeader('traceParent', traceparent('b'))),
      await (await fetch(url, { headers })).json(),
      JSON.parse(await textOf(session.request(headers))),
    ];
    require('node:diagnostics_channel').subscribe('undici:request:create', ({ request }) => {
      request.addHeader('traceparent', traceparent('b'));
    });
    results.push(await (await fetch(url)).json());
    session.close();
    return results.map(({ parents, states }) => [...parents, ...states]);
  });
  assert.deepEqual(result, Array(6).fill([`00-${'b'.repeat(32)}-00f067aa0ba902b7-01`]));
});

test('inject and extract link a producer to its consumer', async () => {
  const program = ({ assert, chain, hiTraceChain }, valid) => {
    const { extract, inject, isValid, run, runWith } = hiTraceChain;
    assert.deepEqual(inject({ a: 1 }), { a: 1 });
    for (const carrier of [
      { traceparent: valid, tracestate: 'a=1,b=2' },
      { TraceParent: Buffer.from(valid), TRACESTATE: ['a=1', Buffer.from('b=2')] },
      new Headers({ traceparent: valid, tracestate: 'a=1, b=2' }),
    ]) {
      const id = extract(carrier);
      assert.deepEqual([chain(), id.flags], ['none', 9]);
      const out = runWith(id, () => inject({ a: 1, Traceparent: 'stale' }));
      assert.deepEqual(Object.keys(out), ['a', 'traceparent', 'tracestate']);
      assert.equal(out.traceparent.slice(0, 36), valid.slice(0, 36));
      assert.equal(out.tracestate, 'a=1,b=2');
    }
    for (const carrier of [{}, undefined, { traceparent: 5 }, { traceparent: [valid, valid] }]) {
      assert.equal(isValid(extract(carrier)), false);
    }
    const message = run('produce', () => inject(new Map([['tracestate', 'stale=1']])));
    assert.deepEqual([...message.keys()], ['traceparent']);
    runWith(extract(message), () => run('consume', () => {}));
  };
  const { events, stderr } = await traced(program, { argument: VALID, nodeArgs: [] });
  const begun = (name) =>
    events.findLast((each) => each.type === 'asyncBegin' && each.name === name);
  assert.equal(begun('inject').parentSliceId, begun('produce').sliceId);
  assert.equal(begun('consume').parentSliceId, begun('inject').sliceId);
  assert.equal(stderr, '');
});

test('a bad carrier gets a warning and no exception', async () => {
  const program = script(() => {
    const { extract, inject, run } = require('hitrace').hiTraceChain;
    const { proxy, revoke } = Proxy.revocable({}, {});
    revoke();
    for (const carrier of [7, Object.freeze({}), proxy]) {
      console.log(run('a', () => inject(carrier) === carrier && extract(carrier).chainId === 0n));
    }
  });
  const { stdout, stderr } = await succeeds(node([program]));
  assert.equal(stdout, 'true\n'.repeat(3));
  assert.match(stderr, /^.*inject: "carrier" must be an object, got 7\n.*extract: "carrier".*\n$/);
});

test('the example in docs/reference/propagation.md runs', async () => {
  const page = fs.readFileSync(path.join(root, 'docs/reference/propagation.md'), 'utf8');
  const { stdout } = await succeeds(node([script(/```js\n(.*?)```/s.exec(page)[1])]));
  assert.equal(stdout, 'true\n');
});
