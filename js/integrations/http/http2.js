'use strict';

// HTTP/2 streams, on servers and clients. The compatibility API is built on them.

const { joinSender } = require('../context/carrier');
const { callUnder, capture } = require('../context/current');
const { isSwitchedOn } = require('../support/switches');
const { watchClass } = require('./http/classes');
const { own, routeEvents } = require('./http/events');
const { ABORTED, causeOf } = require('./http/fields');
const { warnOfFault } = require('./http/guard');
const { Incoming } = require('./http/incoming');
const { Outgoing, findHeader } = require('./http/outgoing');
const { override, ownSymbol } = require('./patch');

const END_STREAM = 1;

/** @param {any} stream */
const wasCut = (stream) => stream.aborted || Boolean(stream.rstCode);

class ServerStream extends Incoming {
  /** @type {import('./http/events').Owner['observe']} */
  observe(stream, type, error) {
    if (type !== 'error' && type !== 'close') return;
    const sent = stream.sentHeaders;
    const status = sent === undefined ? undefined : Number(sent[':status'] ?? 200);
    if (type === 'error') this.close(status, causeOf(error));
    else this.close(status, wasCut(stream) || status === undefined ? ABORTED : undefined);
  }
}

class ClientStream extends Outgoing {
  /** @type {import('./http/events').Owner['observe']} */
  observe(stream, type, argument, flags) {
    if (type === 'response') {
      this.status = argument[':status'];
      if ((flags & END_STREAM) !== 0) this.close();
    } else if (type === 'error') {
      this.close(causeOf(argument));
    } else if (type === 'end' || type === 'close') {
      if (this.status !== undefined && !stream.rstCode) this.close();
      else if (type === 'close') this.close(ABORTED);
    }
  }
}

/**
 * @param {object} stream
 * @param {import('./http/events').Owner} owner
 */
function ownStream(stream, owner) {
  routeEvents(Object.getPrototypeOf(stream));
  own(stream, owner);
}

/**
 * @param {any} session
 * @param {object} stream
 * @param {Record<string, string>} headers
 */
function receive(session, stream, headers) {
  try {
    const span = joinSender(headers.traceparent, headers.tracestate);
    const owner = new ServerStream(span, headers[':method'], headers[':path'], session.encrypted);
    ownStream(stream, owner);
    return owner.context;
  } catch (error) {
    warnOfFault(error);
    return capture();
  }
}

/** @param {object} prototype */
function patchServerSessions(prototype) {
  override(
    prototype,
    'emit',
    (base) =>
      function emit(...args) {
        if (args[0] !== 'stream') return Reflect.apply(base.emit, this, args);
        return callUnder(receive(this, args[1], args[2]), base.emit, this, args);
      },
  );
}

/** @type {WeakMap<object, import('./http/outgoing').Origin | null>} */
const origins = new WeakMap();

/**
 * @param {any} session
 * @returns Null if the session is undici's, whose requests have their slices already.
 */
function originOfSession(session) {
  let origin = origins.get(session);
  if (origin === undefined) {
    /** @param {string} name */
    const read = (name) => String(session[ownSymbol(session, name) ?? name] ?? '');
    const [, host = '', port] = /^(.*):(\d+)$/.exec(read('authority')) ?? [];
    origin = { scheme: read('protocol').slice(0, -1), host, port: Number(port) || undefined };
    if (ownSymbol(session, 'open streams') !== undefined) origin = null;
    origins.set(session, origin);
  }
  return origin;
}

/**
 * @param {ClientStream} call
 * @param {import('./http/outgoing').Origin} origin
 * @param {any} headers
 * @returns {unknown} The headers to send: a copy, if they include ours.
 */
function send(call, origin, headers) {
  const method = String(findHeader(headers, ':method') ?? 'GET');
  const target = findHeader(headers, ':path') ?? (method === 'CONNECT' ? undefined : '/');
  call.open(method, origin, target);
  const ours = call.headersFor(origin.host, (name) => findHeader(headers, name) !== undefined);
  if (ours.length === 0) return headers;
  if (!Array.isArray(headers)) return { ...headers, ...Object.fromEntries(ours) };
  // The assignment keeps the list of sensitive headers.
  return Object.assign([...headers, ...ours.flat()], headers);
}

/** @param {object} prototype */
function patchClientSessions(prototype) {
  override(
    prototype,
    'request',
    (base) =>
      function request(...args) {
        const call = new ClientStream(capture());
        try {
          const origin = originOfSession(this);
          const isWellFormed = args[0] === undefined || (args[0] && typeof args[0] === 'object');
          if (origin !== null && isWellFormed) args[0] = send(call, origin, args[0]);
        } catch (error) {
          warnOfFault(error);
        }
        try {
          const stream = /** @type {object} */ (Reflect.apply(base.request, this, args));
          if (call.slice !== undefined) ownStream(stream, call);
          return stream;
        } catch (error) {
          call.close(causeOf(error));
          throw error;
        }
      },
  );
}

/** @param {object} prototype */
const isNodeSession = (prototype) => 'goaway' in prototype && 'originSet' in prototype;

function install() {
  if (!isSwitchedOn('HITRACE_HTTP2')) return;
  watchClass('ServerHttp2Session', (prototype) => {
    if (isNodeSession(prototype)) patchServerSessions(prototype);
  });
  watchClass('ClientHttp2Session', (prototype) => {
    if (isNodeSession(prototype)) patchClientSessions(prototype);
  });
}

module.exports = { install };
