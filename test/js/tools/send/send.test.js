'use strict';

// What `hitrace send` makes of a recording, and how it is configured.

const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const {
  assertResolves,
  decodeRequest,
  spansOf,
  startBackend,
} = require('../../../support/backend');
const { asyncBegin, begin, end, writeRecording } = require('../../../support/handmade');
const { hitrace, scratchPath, script, succeeds } = require('../../../support/programs');
const { names, record, send, startApp } = require('../../../support/sending');

const TRACE = '4bf92f3577b34da6a3ce929d0e0e4736';
const PARENT = '00f067aa0ba902b7';
const traceparent = `00-${TRACE}-${PARENT}-01`;

async function sent(t, dir, args, env) {
  const backend = await startBackend(t);
  const result = await succeeds(send(dir, backend, args, env));
  const named = Object.fromEntries(backend.spans.map((span) => [span.name, span]));
  return { ...backend, ...result, named };
}

describe('hitrace send', { concurrency: 2 }, () => {
  test("the tests' schema reads what OpenTelemetry's own encoder writes", async (t) => {
    const { OTLPTraceExporter } = require('@opentelemetry/exporter-trace-otlp-proto');
    const { BasicTracerProvider, SimpleSpanProcessor } = require('@opentelemetry/sdk-trace-base');
    const { ROOT_CONTEXT, trace } = require('@opentelemetry/api');
    const backend = await startBackend(t);
    const exporter = new OTLPTraceExporter({ url: `${backend.url}/v1/traces` });
    const provider = new BasicTracerProvider({
      spanProcessors: [new SimpleSpanProcessor(exporter)],
    });
    const remote = { traceId: TRACE, spanId: PARENT, traceFlags: 1, isRemote: true };
    const attributes = { a: 'b', n: -3, real: 0.5, yes: true, list: ['x', null] };
    const options = { kind: 1, startTime: [1, 2], attributes };
    const span = provider
      .getTracer('theirs')
      .startSpan('s', options, trace.setSpanContext(ROOT_CONTEXT, remote));
    span.addLink({ context: remote }).addEvent('e', { c: 'd' }, [3, 4]);
    span.setStatus({ code: 2, message: 'm' }).end([5, 6]);
    await provider.shutdown();

    const [{ resource, ...decoded }] = spansOf(decodeRequest(backend.requests[0].raw));
    assert.match(resource['service.name'], /^unknown_service/);
    assert.deepEqual(decoded, {
      trace: TRACE,
      id: span.spanContext().spanId,
      parent: PARENT,
      scope: 'theirs',
      state: undefined,
      dropped: [0, 0, 0],
      name: 's',
      kind: 2,
      start: 1000000002n,
      end: 5000000006n,
      attributes,
      events: [{ time: 3000000004n, name: 'e', attributes: { c: 'd' } }],
      links: [{ trace: TRACE, id: PARENT }],
      status: { code: 2, message: 'm' },
      flags: 0x301,
    });
  });

  test('every slice is a span, the same in protobuf, JSON, gzip and Zipkin', async (t) => {
    const odd = 'q"b\\n\n\0|</script>\x1b[31m😀';
    const before = BigInt(Date.now() - 1000) * 1_000_000n;
    const dir = await record(`
      await chain.run('root', async () => {
        await meter.trace(${JSON.stringify(odd)} + '\\ud800', () => sleep(20));
        meter.startAsyncTrace(3, 'x'.repeat(1000), 7, 'db', 'rows=3');
        meter.finishAsyncTrace(3, 'x'.repeat(1000), 7);
        fail('broken');
      });
      meter.startSyncTrace(3, 'outer');
      meter.startSyncTrace(3, 'inner');
      each(2, () => meter.finishSyncTrace(3));`);
    const { spans, named, requests, stderr } = await sent(t, dir);
    const long = 'x'.repeat(1000);
    assert.deepEqual(names(spans), ['broken', 'inner', 'outer', `${odd}\ufffd`, 'root', long]);
    assert.match(stderr, /^hitrace: sent 6 spans to http:\/\/127.0.0.1:\d+\/v1\/traces\n$/);
    assert.equal(requests[0].headers['content-type'], 'application/x-protobuf');
    assertResolves(spans);
    const { root, broken, inner, outer } = named;
    assert.match(root.trace, /^0{17}[1-9a-f]/);
    assert.ok(root.start > before && root.end - root.start > 15_000_000n);
    assert.ok(root.start <= broken.start && broken.end <= root.end);
    assert.deepEqual([root.kind, root.flags & 0x301], [1, 0x101]);
    assert.deepEqual([root.parent, root.status], [undefined, undefined]);
    assert.deepEqual([broken.parent, broken.status], [root.id, { code: 2, message: 'no' }]);
    assert.deepEqual([inner.parent, outer.parent], [outer.id, undefined]);
    assert.notEqual(outer.trace, root.trace);
    assert.equal(named[long].attributes['hitrace.category'], 'db');
    assert.equal(named[long].attributes['hitrace.args'], 'rows=3');
    assert.equal(root.attributes['thread.id'], root.resource['process.pid']);

    const json = await sent(t, dir, ['--json', '--gzip']);
    assert.equal(json.requests[0].headers['content-type'], 'application/json');
    assert.equal(json.requests[0].headers['content-encoding'], 'gzip');
    assert.deepEqual(json.spans, spans);

    const zipkin = await startBackend(t);
    const env = { OTEL_EXPORTER_OTLP_HEADERS: 'x-key=for-otlp' };
    await succeeds(hitrace(['send', dir, '--zipkin', zipkin.url], { env }));
    assert.equal(zipkin.requests[0].url, '/api/v2/spans');
    assert.equal(zipkin.requests[0].headers['x-key'], undefined);
    const us = (ns) => Number(ns / 1000n);
    assert.deepEqual(
      zipkin.spans.map((s) => [s.traceId, s.id, s.parentId, s.name, s.timestamp, s.tags.error]),
      spans.map((s) => [s.trace, s.id, s.parent, s.name, us(s.start), s.status?.message]),
    );
    assert.ok(zipkin.spans.every(({ duration }) => duration >= 1));
  });

  test('hosts that are sent separately make one tree, under a foreign parent', async (t) => {
    const nodeArgs = ['--require', 'hitrace/register'];
    const serverDir = scratchPath('-server');
    const server = startApp(t, serverDir, { NODE_OPTIONS: nodeArgs.join(' ') });
    const portFile = scratchPath();
    await server.run(`
      const server = require('node:http').createServer((_, response) => {
        response.writeHead(503).end();
      });
      await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
      require('node:fs').writeFileSync('${portFile}', String(server.address().port));`);
    const clientDir = await record(
      `await chain.runWith(chain.extract({ traceparent: '${traceparent}' }), () =>
        chain.run('job', async () => {
          const port = require('node:fs').readFileSync('${portFile}');
          await (await fetch('http://127.0.0.1:' + port + '/cart')).text();
          chain.runWith(chain.fromBytes(chain.toBytes(chain.getId())), () => fail('as bytes'));
        }));`,
      { nodeArgs },
    );
    await server.run('');
    const spans = [...(await sent(t, clientDir)).spans, ...(await sent(t, serverDir)).spans];
    assertResolves(spans, [PARENT]);
    assert.deepEqual(new Set(spans.map(({ trace }) => trace)), new Set([TRACE]));
    assert.equal(spans.find(({ name }) => name === 'job').parent, PARENT);
    const [served, called] = [2, 3].map((kind) => spans.find((span) => span.kind === kind));
    assert.deepEqual([served.parent, served.flags], [called.id, 0x301]);
    for (const { attributes, status } of [served, called]) {
      assert.equal(attributes['http.request.method'], 'GET');
      assert.equal(attributes['http.response.status_code'], 503);
      assert.equal(status.code, 2);
    }
    assert.equal(served.attributes['url.path'], '/cart');
    const port = called.attributes['server.port'];
    assert.equal(called.attributes['url.full'], `http://127.0.0.1:${port}/cart`);
  });

  test('log lines and app events go with their span, or just under it', async (t) => {
    const dir = await record(`
      const { hilog, hiAppEvent } = hitrace;
      hilog.info(1, 'shop', 'outside any chain');
      await chain.run('order', async () => {
        hilog.warn(0xab, 'shop', 'only %{public}d "left"', 2);
        await hiAppEvent.write({ domain: 'shop', name: 'paid', eventType: 4, params: { n: 1 } });
        chain.run('chatty', () => each(130, (i) => hilog.info(1, 'shop', 'line ' + i)));
        sleep(5).then(() => hilog.error(1, 'shop', 'afterwards'));
      }, 1 | 8);
      const id = chain.begin('no slice');
      chain.end(id);`);
    const { spans, named } = await sent(t, dir);
    assertResolves(spans);
    const { order, chatty } = named;
    const [line, paid] = order.events.filter(({ name }) => !name.startsWith('HiTrace'));
    assert.ok(order.start <= line.time && line.time <= paid.time && paid.time <= order.end);
    assert.deepEqual([line.name, paid.name], ['only 2 "left"', 'paid']);
    assert.deepEqual(line.attributes, {
      'hitrace.log.level': 'WARN',
      'hitrace.log.tag': 'shop',
      'hitrace.log.domain': 0xab,
    });
    assert.equal(paid.attributes['hitrace.event.domain'], 'shop');
    assert.deepEqual(JSON.parse(paid.attributes['hitrace.event.params']), { n: 1 });
    assert.equal(chatty.events.length, 128);
    assert.deepEqual(
      spans.filter(({ name }) => name === 'log').map((s) => [s.events[0].name, s.parent]),
      [
        ['line 128', chatty.id],
        ['line 129', chatty.id],
        ['afterwards', order.id],
      ],
    );
    assert.equal(spans.length, 5);
    assert.deepEqual((await sent(t, dir, ['--json'])).spans, spans);

    const zipkin = await startBackend(t);
    await succeeds(hitrace(['send', dir, '--zipkin', zipkin.url]));
    const { annotations } = zipkin.spans.find(({ name }) => name === 'order');
    const expected = { event: line.name, ...line.attributes, 'hitrace.log.domain': '171' };
    assert.deepEqual(JSON.parse(annotations[order.events.indexOf(line)].value), expected);
  });

  test('a chain begun inside an inherited one links to it', async (t) => {
    const dir = await record(`chain.begin('own', 8); meter.trace('work', () => {});`, {
      env: { TRACEPARENT: traceparent },
    });
    for (const args of [[], ['--json']]) {
      const { work } = (await sent(t, dir, args)).named;
      assert.notEqual(work.trace, TRACE);
      assert.deepEqual(work.links, [{ trace: TRACE, id: PARENT }]);
    }
  });

  test('work that is unfinished, or still running, is marked', async (t) => {
    const dir = scratchPath();
    const app = startApp(t, dir);
    await app.run(`chain.run('stuck', () => new Promise(() => meter.trace('done', () => {})));`);
    const live = (await sent(t, dir)).named.stuck;
    assert.deepEqual([live.attributes['hitrace.outcome'], live.status], ['running', undefined]);
    await app.kill();
    const { stuck, done } = (await sent(t, dir)).named;
    assert.deepEqual([stuck.attributes['hitrace.outcome'], stuck.status.code], ['unfinished', 2]);
    assert.deepEqual([done.parent, done.attributes['hitrace.outcome']], [stuck.id, undefined]);
  });

  test('a slice whose end was lost is marked, and has no length', async (t) => {
    const dir = scratchPath();
    const chain = 0xa92ab104a53adf0n;
    const whole = [begin(1, 'whole', { chain: chain + 1n }), end(3)];
    writeRecording(dir, [[asyncBegin(0, 'lost', 1, { chain }), ...whole]], { dropped: 5 });
    const { spans } = await sent(t, dir);
    assert.deepEqual(
      spans.map((span) => [span.name, span.end - span.start, span.attributes['hitrace.outcome']]),
      [
        ['whole', 2_000_000n, undefined],
        ['lost', 0n, 'lost'],
      ],
    );
  });

  test("the traced process's variables come before the sender's", async (t) => {
    const work = `meter.trace('work', () => {});`;
    const senders = {
      OTEL_SERVICE_NAME: '"sender"\r',
      OTEL_RESOURCE_ATTRIBUTES: 'zone=s,team=s # ours',
    };
    const resourceOf = async (env, own) =>
      (await sent(t, await record(work, { env }), [], own)).spans[0].resource;
    const OTEL_RESOURCE_ATTRIBUTES = 'service.name=listed, zone = a%2Cb=c,junk,host.name=h';
    const full = await resourceOf({ OTEL_SERVICE_NAME: 'cart', OTEL_RESOURCE_ATTRIBUTES }, senders);
    assert.deepEqual(
      [full['service.name'], full.zone, full.team, full['host.name']],
      ['cart', 'a,b=c', 's', 'h'],
    );
    const listed = await resourceOf({ OTEL_RESOURCE_ATTRIBUTES }, senders);
    assert.equal(listed['service.name'], 'listed');
    assert.equal((await resourceOf({}, senders))['service.name'], 'sender');
    assert.match((await resourceOf({}, {}))['service.name'], /^unknown_service:./);
  });

  test('the endpoint and its settings can come from the environment', async (t) => {
    const dir = await record(`meter.trace('work', () => {});`);
    const { url, requests } = await startBackend(t);
    const env = {
      OTEL_EXPORTER_OTLP_ENDPOINT: `“${url}/base/” # the collector`,
      OTEL_EXPORTER_OTLP_HEADERS: 'X-Key=a%20b=, other = c',
      OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
      OTEL_EXPORTER_OTLP_COMPRESSION: 'gzip',
    };
    await succeeds(hitrace(['send', dir], { env }));
    env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT = `${url}/exact`;
    env.OTEL_EXPORTER_OTLP_TRACES_HEADERS = 'x-key=traces';
    await succeeds(hitrace(['send', dir], { env }));
    await succeeds(hitrace(['send', dir, '--otlp', `${url}/given?k=1`], { env }));
    assert.deepEqual(
      requests.map(({ url, headers }) => [url, headers['x-key'], headers.other]),
      [
        ['/base/v1/traces', 'a b=', 'c'],
        ['/exact', 'traces', undefined],
        ['/given?k=1', 'traces', undefined],
      ],
    );
    assert.equal(requests[0].headers['content-type'], 'application/json');
    assert.equal(requests[0].headers['content-encoding'], 'gzip');
  });

  test('bad usage is named, and nothing is sent', async (t) => {
    const dir = await record(`meter.trace('work', () => {});`);
    const { url, requests } = await startBackend(t);
    const to = ['--otlp', url];
    const cases = [
      [[], {}, /say where to/],
      [[...to, '--zipkin', url], {}, /not both/],
      [['--otlp', url.replace('http://', 'me:SECRET@')], {}, /starts with http/],
      [[...to, '--sample', '5'], {}, /from 0 to 1/],
      [[...to, '--slower-than', '250'], {}, /with its unit/],
      [[...to, '--idle', '1s'], {}, /goes with --follow/],
      [to, { OTEL_EXPORTER_OTLP_CERTIFICATE: scratchPath() }, /CERTIFICATE names \(ENOENT/],
      [to, { OTEL_EXPORTER_OTLP_CERTIFICATE: '$SECRET/ca.pem' }, /CERTIFICATE names .*not set/],
      [[], { OTEL_EXPORTER_OTLP_ENDPOINT: url, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, /not "grpc"/],
    ];
    for (const [args, env, message] of cases) {
      const { status, stderr } = await hitrace(['send', dir, ...args], { env });
      assert.equal(status, 2, stderr);
      assert.match(stderr, message);
      assert.doesNotMatch(stderr, /SECRET/);
    }
    assert.equal((await send(scratchPath(), { url })).status, 1);
    assert.equal(requests.length, 0);
  });

  test('a malformed variable gets a warning and its default, and the app runs', async (t) => {
    const backend = await startBackend(t);
    const env = {
      OTEL_EXPORTER_OTLP_HEADERS: 'a=b,Bearer SECRET,c=SECRET%0d%0ab: c',
      OTEL_EXPORTER_OTLP_TIMEOUT: '5s',
      OTEL_EXPORTER_OTLP_PROTOCOL: 'carrier pigeon',
      OTEL_EXPORTER_OTLP_COMPRESSION: ' "gzip"\r',
      OTEL_BSP_MAX_EXPORT_BATCH_SIZE: '-1',
    };
    const app = script(`require('hitrace').hiTraceChain.run('work', () => {});`);
    const args = ['record', '--otlp', backend.url, '--', process.execPath, app];
    const { stderr } = await succeeds(hitrace(args, { env }));
    assert.deepEqual(names(backend.spans), ['work']);
    const [{ headers }] = backend.requests;
    assert.deepEqual([headers.a, headers.c, headers['content-encoding']], ['b', undefined, 'gzip']);
    assert.match(stderr, /entry 2 of OTEL_EXPORTER_OTLP_HEADERS[^]*entry 3 of/);
    assert.match(stderr, /TIMEOUT must be a whole number from 0, not "5s"; using 10000/);
    assert.match(stderr, /PROTOCOL must be .*; using http\/protobuf/);
    assert.match(stderr, /BATCH_SIZE must be .*; using 2048/);
    assert.doesNotMatch(stderr, /SECRET|COMPRESSION/);
  });

  test('record --otlp sends its own run, even if that crashes', async (t) => {
    const backend = await startBackend(t);
    const dir = await record(`meter.trace('earlier run', () => {});`);
    const app = script(`const { hiTraceChain } = require('hitrace');
      hiTraceChain.run('fine', () => {});
      hiTraceChain.run('last', () => process.exit(7));`);
    const run = (...args) => hitrace(['record', ...args, '--', process.execPath, app]);
    const { status, stderr } = await run('-o', dir, '--otlp', backend.url);
    assert.equal(status, 7, stderr);
    assert.deepEqual(names(backend.spans.splice(0)), ['fine', 'last']);
    await run('--otlp', backend.url, '--failed', '--json', '--gzip');
    assert.deepEqual(names(backend.spans), ['last']);
    assert.equal((await run('--failed')).status, 2);
  });

  test('record --otlp lets the command finish when spans are refused, and exits 1', async (t) => {
    const backend = await startBackend(t, () => ({ status: 401 }));
    const app = script(`require('hitrace').hiTraceChain.run('work', () => {});
      setTimeout(() => console.log('finished'), 1500);`);
    const result = await hitrace(['record', '--otlp', backend.url, '--', process.execPath, app]);
    assert.deepEqual([result.status, result.stdout.split('\n')[0]], [1, 'finished']);
    assert.match(result.stderr, /401 Unauthorized/);
  });
});
