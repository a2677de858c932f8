'use strict';

// What a span says: annotations, OpenTelemetry's conventions, causes, deaths and hangs.

const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { assertResolves, startBackend, until } = require('../../../support/backend');
const { hitrace, node, scratchPath, script, succeeds } = require('../../../support/programs');
const { names, record, send, startApp, startFollower } = require('../../../support/sending');

const nodeArgs = ['--require', 'hitrace/register'];
const byName = (spans) => Object.fromEntries(spans.map((span) => [span.name, span]));

async function sent(t, dir, args) {
  const backend = await startBackend(t);
  const { stderr } = await succeeds(send(dir, backend, args));
  return { spans: backend.spans, named: byName(backend.spans), stderr };
}

describe('a span', { concurrency: 2 }, () => {
  test("has its slice's annotations, by the conventions, in OTLP and Zipkin", async (t) => {
    const dir = await record(
      `const server = require('node:http').createServer((_, answer) => answer.writeHead(503).end());
      await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
      await chain.run('root', async () => {
        const slice = meter.startSlice('held', { 'process.pid': 1, real: 0.5, error: false });
        slice.addEvent('retry', { event: 'own', attempt: 2 });
        each(126, (i) => slice.setAttribute('key ' + i, i));
        slice.fail(new TypeError('boom')).end();
        await (await fetch('http://127.0.0.1:' + server.address().port)).text();
      });
      server.close();`,
      { nodeArgs },
    );
    const { spans, named } = await sent(t, dir);
    const { root, held } = named;
    assert.deepEqual((await sent(t, dir, ['--json'])).spans, spans);
    assert.deepEqual([root.flags, root.resource['telemetry.sdk.language']], [0x103, 'nodejs']);
    const { real, error, 'error.type': type } = held.attributes;
    assert.deepEqual([real, error, type, held.dropped], [0.5, false, 'TypeError', [1, 0, 0]]);
    assert.deepEqual(held.status, { code: 2, message: 'boom' });
    const [retry, exception] = held.events;
    assert.deepEqual([retry.name, retry.attributes], ['retry', { event: 'own', attempt: 2 }]);
    const { 'exception.stacktrace': stack, ...said } = exception.attributes;
    assert.deepEqual(said, { 'exception.type': 'TypeError', 'exception.message': 'boom' });
    assert.match(stack, /^TypeError: boom\n {4}at /);
    const client = spans.find(({ kind }) => kind === 3);
    assert.deepEqual([client.attributes['error.type'], client.status.message], ['503', '']);

    const zipkin = await startBackend(t);
    await succeeds(hitrace(['send', dir, '--zipkin', zipkin.url]));
    const text = zipkin.requests[0].raw.toString();
    assert.equal(text.match(/"process\.pid":/g).length, spans.length);
    assert.equal(text.match(/"error":/g).length, spans.filter(({ status }) => status).length);
    const { tags, annotations } = byName(zipkin.spans).held;
    assert.deepEqual(
      [tags['process.pid'], tags.real, tags.error, tags['otel.dropped_attributes_count']],
      ['1', '0.5', 'boom', '1'],
    );
    assert.equal(annotations[0].value, '{"event":"retry","attempt":"2"}');
    assert.deepEqual(
      zipkin.spans.filter((span) => span.remoteEndpoint).map((s) => [s.kind, s.remoteEndpoint]),
      [['CLIENT', { ipv4: '127.0.0.1', port: client.attributes['server.port'] }]],
    );
  });

  test('says how many it stands for, if it was sampled', async (t) => {
    const dir = await record(
      `each(400, (i) => (i % 2 ? fail('bad') : chain.run('good', () => {})));`,
    );
    const { spans } = await sent(t, dir, ['--sample', '0.25', '--failed']);
    const isSampled = ({ trace }) => trace.slice(-14) >= 'c';
    assert.ok(spans.some(isSampled) && !spans.every(isSampled));
    for (const span of spans) {
      const expected = isSampled(span) ? `ot=th:c;rv:${span.trace.slice(-14)}` : undefined;
      assert.equal(span.state, expected);
    }
    assert.ok((await sent(t, dir)).spans.every(({ state }) => state === undefined));
  });

  test('is chosen by --name and --where, at once or when following', async (t) => {
    const dir = await record(`
      for (const [name, tenant] of [['cart a', 'acme'], ['cart b', 'other'], ['login', 'acme']]) {
        chain.run('begun', () => {
          meter.trace('in ' + name, { tenant }, () => {});
          meter.requestSlice().setName(name);
        });
      }`);
    const args = ['--name', 'cart *', '--where', 'tenant=acme'];
    assert.deepEqual(names((await sent(t, dir, args)).spans), ['cart a', 'in cart a']);
    const backend = await startBackend(t);
    const follower = startFollower(t, dir, backend, args);
    await until(() => backend.spans.length > 0);
    await follower.kill('SIGTERM');
    assert.deepEqual(names(backend.spans), ['cart a', 'in cart a']);
    const none = await sent(t, dir, ['--name', 'logon']);
    assert.deepEqual(none.spans, []);
    assert.match(none.stderr, /no chain is named 'logon'; the nearest.*login/);
  });

  test('of a root has the top cause that `chain` gives, and no pause is a trace', async (t) => {
    const dir = await record(
      `await chain.run('root', () => meter.trace('slow', () => sleep(60)));
      gc();`,
      { nodeArgs: [...nodeArgs, '--expose-gc'] },
    );
    const { spans, named } = await sent(t, dir);
    assert.deepEqual(names(spans), ['root', 'slow']);
    const printed = await succeeds(hitrace(['chain', named.root.trace, dir, '--json']));
    const [{ kind, name, ns }] = JSON.parse(printed.stdout).causes;
    const causeOf = ({ attributes }) =>
      ['kind', 'name', 'ns'].map((key) => attributes[`hitrace.cause.${key}`]);
    assert.deepEqual(causeOf(named.root), [kind, name, ns]);
    assert.deepEqual(causeOf(named.slow), [undefined, undefined, undefined]);
  });

  test('that comes first has the name that `begin` gave its chain', async (t) => {
    const dir = await record(
      `chain.run('root', () => {});
      const id = chain.begin('nightly job');
      for (const step of ['one', 'two']) meter.trace(step, () => {});
      chain.end(id);`,
    );
    const { named } = await sent(t, dir);
    assert.deepEqual(
      ['root', 'one', 'two'].map((name) => named[name].attributes['hitrace.chain.name']),
      [undefined, 'nightly job', undefined],
    );
  });

  test('has the error that killed its process, and the innocent do not', async (t) => {
    const dir = scratchPath();
    const app = script(() => {
      const { run } = require('hitrace').hiTraceChain;
      run('innocent', () => new Promise(() => {}));
      const parse = () => {
        throw new RangeError('too far');
      };
      run('culprit', () => new Promise(() => setTimeout(parse, 5)));
    });
    assert.equal((await node([...nodeArgs, app], { env: { HITRACE_DIR: dir } })).status, 1);
    const { innocent, culprit } = (await sent(t, dir)).named;
    assert.deepEqual(culprit.status, { code: 2, message: 'too far' });
    assert.equal(culprit.attributes['error.type'], 'RangeError');
    assert.match(culprit.events[0].attributes['exception.stacktrace'], /too far\n {4}at .*parse/);
    assert.deepEqual([innocent.attributes['error.type'], innocent.events], ['_OTHER', []]);
  });

  test('goes out as unfinished when it hangs, once, and its end follows', async (t) => {
    const dir = scratchPath();
    const app = startApp(t, dir, { HITRACE_MODE: 'ring', HITRACE_SIZE_KB: '256' });
    await app.run(`
      chain.run('other', () => new Promise(() => {}));
      chain.run('begun', () => {
        meter.requestSlice().setName('hung').setAttribute('tenant', 'acme');
        globalThis.inHung = chain.bind(() => meter.trace('done', () => {}));
        return new Promise((resolve) => (globalThis.release = resolve));
      });
      each(50000, (i) => meter.traceByValue('turns the ring', i));
      inHung();`);
    const backend = await startBackend(t);
    const args = ['--slower-than', '100ms', '--hung-after', '200ms', '--name', 'hung'];
    const first = startFollower(t, dir, backend, args);
    await until(() => backend.spans.length > 0);
    await first.kill('SIGTERM');
    const { hung } = byName(backend.spans);
    assert.deepEqual(names(backend.spans), ['done', 'hung']);
    const { tenant, 'hitrace.outcome': outcome } = hung.attributes;
    assert.deepEqual([tenant, outcome, hung.status], ['acme', 'unfinished', undefined]);
    assert.ok(hung.end - hung.start > 200_000_000n);

    const second = startFollower(t, dir, backend, args);
    await app.run('release()');
    await until(() => backend.spans.length > 2);
    await second.kill('SIGTERM');
    assertResolves(backend.spans);
    assert.deepEqual(
      backend.spans
        .slice(2)
        .map(({ name, links, attributes }) => [name, links, attributes['hitrace.outcome']]),
      [['hung', [{ trace: hung.trace, id: hung.id }], undefined]],
    );
  });
});
