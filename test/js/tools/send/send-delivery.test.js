'use strict';

// `hitrace send` against servers that are busy, broken or unwilling.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { after, before, describe, test } = require('node:test');
const zlib = require('node:zlib');
const { encode, startBackend, until } = require('../../../support/backend');
const { cli, exec, scratchPath, start, succeeds } = require('../../../support/programs');
const { record, send } = require('../../../support/sending');
const { needs, tool } = require('../../../support/tools');

const THREE_BATCHES = { OTEL_BSP_MAX_EXPORT_BATCH_SIZE: '10' };

const contentsOf = (dir) =>
  fs.readdirSync(dir).map((name) => {
    const file = path.join(dir, name);
    return [name, fs.statSync(file).mtimeMs, fs.readFileSync(file)];
  });

describe('delivery', { concurrency: 4 }, () => {
  let dir, original;
  before(async () => {
    dir = await record(`each(30, (i) => chain.run('work ' + i, () => {}));`);
    original = contentsOf(dir);
  });
  after(() => assert.deepEqual(contentsOf(dir), original, 'the recording is never altered'));

  async function sendTo(t, answer, { args, env } = {}) {
    const backend = await startBackend(t, answer);
    return { ...backend, ...(await send(dir, backend, args, { ...THREE_BATCHES, ...env })) };
  }
  const first = (reply) => (_, index) => (index === 0 ? reply : undefined);

  function assertRetriedOnce({ status, stderr, requests, spans }) {
    assert.equal(status, 0, stderr);
    assert.equal(requests.length, 4);
    assert.deepEqual(requests[1].raw, requests[0].raw);
    assert.equal(new Set(spans.map(({ id }) => id)).size, 30);
    assert.match(stderr, /retrying in.*\n.*is answering again\n.*sent 30 spans/);
  }

  test('batches share one connection', async (t) => {
    const { requests } = await sendTo(t);
    assert.deepEqual([requests.length, new Set(requests.map(({ socket }) => socket)).size], [3, 1]);
  });

  for (const [status, form] of [
    [429, 'seconds'],
    [503, 'a date'],
  ]) {
    test(`${status} waits for Retry-After in ${form}`, async (t) => {
      // The server's clock is years behind ours.
      const dated = {
        date: new Date(1e12).toUTCString(),
        'retry-after': new Date(1e12 + 1000).toUTCString(),
      };
      const headers = form === 'seconds' ? { 'retry-after': '1' } : dated;
      const result = await sendTo(t, first({ status, headers }));
      assertRetriedOnce(result);
      assert.ok(result.requests[1].time - result.requests[0].time >= 990);
    });
  }

  for (const reply of [{ status: 502 }, { status: 504 }, 'drop']) {
    test(`${reply.status ?? 'a dropped connection'} is retried`, async (t) => {
      assertRetriedOnce(await sendTo(t, first(reply)));
    });
  }

  test('a reply that never comes is retried after the timeout', async (t) => {
    const result = await sendTo(t, first('hang'), { env: { OTEL_EXPORTER_OTLP_TIMEOUT: '2000' } });
    assertRetriedOnce(result);
    assert.match(result.stderr, /no reply within 2000 ms/);
  });

  test('the waits grow', async (t) => {
    const { requests } = await sendTo(t, (_, index) => (index < 3 ? { status: 503 } : undefined));
    [250, 500, 1000].forEach((least, index) => {
      assert.ok(requests[index + 1].time - requests[index].time >= least - 10);
    });
  });

  test('a server that is down at first gets everything once it is back', async (t) => {
    const down = await startBackend(t);
    down.close();
    const sender = start(process.execPath, [cli, 'send', dir, '--otlp', down.url]);
    let said = '';
    sender.child.stderr.on('data', (text) => (said += text));
    await until(() => /ECONNREFUSED/.test(said));
    const backend = await startBackend(t, undefined, { port: down.port });
    await succeeds(sender.exited);
    assert.equal(backend.spans.length, 30);
  });

  test('without --follow it gives up in the end', async (t) => {
    const busy = (seconds) => () => ({ status: 503, headers: { 'retry-after': seconds } });
    const { status, stderr, requests } = await sendTo(t, busy('0'));
    assert.deepEqual([status, requests.length], [1, 6]);
    assert.match(stderr, /gave up after 6 attempts\n.*sent nothing/);
    const later = await sendTo(t, busy('86400'));
    assert.deepEqual([later.status, later.requests.length], [1, 1]);
  });

  for (const status of [400, 413, 500]) {
    test(`${status} is not retried, and the other batches still go`, async (t) => {
      const body = encode('Failure', { code: 3, message: 'bad\x1b[31m span' });
      const result = await sendTo(t, first({ status, body }));
      assert.equal(result.status, 1);
      assert.equal(result.requests.flatMap(({ spans }) => spans).length, 30);
      assert.match(result.stderr, new RegExp(`: ${status} .*\\(bad\\\\x1b\\[31m span\\)`));
      assert.match(result.stderr, /sent 20 spans .*refused 10 more/);
      assert.equal(result.requests[1].spans.length < 10, status === 413);
    });
  }

  test('a wrong address or key stops it at once', async (t) => {
    const page = { headers: { 'content-type': 'text/html' }, body: '<html>' };
    const moved = { status: 308, headers: { location: '/elsewhere' } };
    for (const reply of [{ status: 401 }, { status: 404 }, moved, page]) {
      const { status, requests } = await sendTo(t, () => reply);
      assert.deepEqual([status, requests.length], [1, 1]);
    }
  });

  for (const args of [[], ['--json']]) {
    const reply = (partialSuccess) => ({
      body: args.length
        ? JSON.stringify({ partialSuccess })
        : encode('Response', { partialSuccess }),
    });
    test(`partial success is reported and not retried ${args}`, async (t) => {
      const replies = [{ rejectedSpans: '3', errorMessage: 'too old' }, { errorMessage: 'hm' }, {}];
      const result = await sendTo(t, (_, index) => reply(replies[index]), { args });
      assert.deepEqual([result.status, result.requests.length], [1, 3]);
      assert.match(result.stderr, /refused 3 .*too old\n.*warns: hm\n.*sent 27 .*refused 3 more\n$/);
      assert.equal((await sendTo(t, () => reply(replies[1]), { args })).status, 0);
    });
  }

  test('a reply over 4 MiB, even once unzipped, is an error and not retried', async (t) => {
    const body = Buffer.alloc(5 << 20);
    const zipped = { body: zlib.gzipSync(body), headers: { 'content-encoding': 'gzip' } };
    const replies = [{ body }, zipped];
    const { status, stderr, requests } = await sendTo(t, (_, index) => replies[index]);
    assert.deepEqual([status, requests.length], [1, 3]);
    assert.match(stderr, /over 4 MiB\n.*refused 20 more/);
  });

  test('keys reach the server and no message, even if the server repeats them', async (t) => {
    const backend = await startBackend(t, ({ headers, url }) => ({
      status: 400,
      headers: { 'content-type': 'text/plain' },
      body: `${headers['x-key'].slice(7)} ${headers.authorization} ${url} p@SECRET`,
    }));
    const url = `${backend.url.replace('//', '//user:p%40SECRET@')}/?key=q%2BSECRET`;
    const env = { OTEL_EXPORTER_OTLP_HEADERS: 'x-key=Bearer%20hSECRET' };
    const { stderr } = await send(dir, { url }, [], env);
    const { headers } = backend.requests[0];
    assert.equal(headers['x-key'], 'Bearer hSECRET');
    assert.equal(headers.authorization, `Basic ${btoa('user:p@SECRET')}`);
    assert.ok(stderr.includes('(*** *** /v1/traces?*** ***)'), stderr);
    assert.doesNotMatch(stderr, /SECRET/);
  });

  test('TLS takes a private authority and a client certificate', needs('openssl'), async (t) => {
    const [key, cert] = [scratchPath('.key'), scratchPath('.pem')];
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test
      -addext subjectAltName=IP:127.0.0.1`.split(/\s+/);
    await succeeds(exec(tool('openssl'), [...request, '-keyout', key, '-out', cert]));
    const pem = fs.readFileSync(cert);
    const tls = { key: fs.readFileSync(key), cert: pem, ca: pem, requestCert: true };
    const backend = await startBackend(t, undefined, { tls });

    const untrusted = await send(dir, backend);
    assert.equal(untrusted.status, 1);
    assert.match(untrusted.stderr, /self.signed certificate/);
    assert.doesNotMatch(untrusted.stderr, /retrying/);
    const env = {
      OTEL_EXPORTER_OTLP_CERTIFICATE: cert,
      OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE: cert,
      OTEL_EXPORTER_OTLP_CLIENT_KEY: key,
    };
    await succeeds(send(dir, backend, [], env));
    assert.equal(backend.spans.length, 30);
  });
});
