'use strict';

// A tracing backend on loopback that decodes OTLP by its schema, and answers as it is told.

const assert = require('node:assert/strict');
const { once } = require('node:events');
const http = require('node:http');
const https = require('node:https');
const { setTimeout: sleep } = require('node:timers/promises');
const zlib = require('node:zlib');
const protobuf = require('protobufjs');
const { fixture } = require('./programs');

const schema = protobuf.loadSync(fixture('send/otlp.proto'));
const encode = (type, object) => schema.lookupType(type).encode(object).finish();

function decodeRequest(bytes) {
  const type = schema.lookupType('Request');
  return type.toObject(type.decode(bytes), { longs: String });
}

const hex = (id) => (typeof id === 'object' ? Buffer.from(id).toString('hex') : id);

function valueOf({ stringValue, boolValue, intValue, doubleValue, arrayValue }) {
  if (arrayValue !== undefined) return (arrayValue.values ?? []).map(valueOf);
  const number = intValue ?? doubleValue;
  return number === undefined ? (stringValue ?? boolValue ?? null) : Number(number);
}

function attributesOf({ attributes = [] }) {
  const pairs = attributes.map(({ key, value }) => [key, valueOf(value)]);
  assert.equal(new Map(pairs).size, pairs.length, 'attribute keys are unique');
  return Object.fromEntries(pairs);
}

/** The same plain objects for protobuf and for JSON. */
function spansOf({ resourceSpans }) {
  return resourceSpans.flatMap(({ resource, scopeSpans }) => {
    const shared = attributesOf(resource);
    const all = scopeSpans.flatMap(({ scope, spans }) => spans.map((span) => [scope, span]));
    return all.map(([scope, span]) => ({
      resource: shared,
      scope: [scope.name, scope.version].filter(Boolean).join(' '),
      state: span.traceState || undefined,
      trace: hex(span.traceId),
      id: hex(span.spanId),
      parent: hex(span.parentSpanId),
      name: span.name ?? '',
      kind: span.kind,
      start: BigInt(span.startTimeUnixNano),
      end: BigInt(span.endTimeUnixNano),
      attributes: attributesOf(span),
      events: (span.events ?? []).map((event) => ({
        time: BigInt(event.timeUnixNano),
        name: event.name ?? '',
        attributes: attributesOf(event),
      })),
      links: (span.links ?? []).map((link) => ({
        trace: hex(link.traceId),
        id: hex(link.spanId),
        ...(link.attributes?.length > 0 && { attributes: attributesOf(link) }),
      })),
      dropped: [span.droppedAttributesCount, span.droppedEventsCount, span.droppedLinksCount].map(
        (count) => count ?? 0,
      ),
      status: span.status?.code ? { message: '', ...span.status } : undefined,
      flags: span.flags,
    }));
  });
}

function decodeBody(headers, raw) {
  const bytes = headers['content-encoding'] === 'gzip' ? zlib.gunzipSync(raw) : raw;
  if (headers['content-type'] === 'application/x-protobuf') return spansOf(decodeRequest(bytes));
  const json = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  return Array.isArray(json) ? json : spansOf(json);
}

/**
 * `answer(request, index)` gives nothing for success, { status, headers, body }, 'drop' or 'hang'.
 * `requests` has all that arrived, and `spans` those of the requests that got a 2xx.
 */
async function startBackend(t, answer = () => {}, { tls, port = 0 } = {}) {
  const requests = [];
  const spans = [];
  async function serve(incoming, response) {
    const pieces = await incoming.toArray().catch(() => {});
    if (!incoming.complete) return;
    const raw = Buffer.concat(pieces);
    const { url, headers, socket } = incoming;
    const request = { url, headers, socket, raw, time: Date.now() };
    request.spans = decodeBody(headers, raw);
    const reply = (await answer(request, requests.push(request) - 1)) ?? {};
    if (reply === 'drop') socket.destroy();
    if (typeof reply === 'string') return;
    const { status = 200, body } = reply;
    if (status < 300) spans.push(...request.spans);
    response.writeHead(status, { 'content-type': headers['content-type'], ...reply.headers });
    response.end(body);
  }
  const server = tls ? https.createServer(tls, serve) : http.createServer(serve);
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  t.after(close);
  const url = `http${tls ? 's' : ''}://127.0.0.1:${server.address().port}`;
  return { url, port: server.address().port, requests, spans, close };
}

/** Resolves to the first truthy result of `check`. */
async function until(check, seconds = 60) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(25)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`timed out: ${check}`);
}

/** Ids are unique and every parent is a span of the same trace, or one of `foreign`. */
function assertResolves(spans, foreign = []) {
  const known = new Set(spans.map(({ trace, id }) => trace + id));
  assert.equal(new Set(spans.map(({ id }) => id)).size, spans.length, 'span ids are unique');
  for (const { name, trace, parent } of spans) {
    if (parent === undefined || foreign.includes(parent)) continue;
    assert.ok(known.has(trace + parent), `the parent of "${name}" was sent`);
  }
}

module.exports = { assertResolves, decodeRequest, encode, spansOf, startBackend, until };
