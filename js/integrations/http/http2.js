'use strict';

// HTTP/2 streams, on servers and clients. The compatibility API is built on them.

const { joinSender } = require('../../context/carrier');
const { callUnder, capture } = require('../../context/current');
const { isCancellation } = require('../../context/outcome');
const { isSwitchedOn } = require('../../support/settings');
const { watchClass } = require('../classes');
const { own, ownerOf, routeEvents } = require('./events');
const { ABORTED, causeOf, pathOf } = require('./fields');
const { warnOfFault } = require('./guard');
const { IGNORED, Incoming } = require('./incoming');
const { Outgoing, findHeader, withoutTraceparent } = require('./outgoing');
const { isIgnored } = require('./settings');
const { isTracedGrpcCall, serverCallOf } = require('../libraries/grpc-streams');
const otel = require('../otel');
const { override, ownSymbol } = require('../patch');

const END_STREAM = 1;

/**
 * Tells when the program itself closes a stream. Node does so too, but only once the stream or
 * its connection is gone.
 *
 * @param {any} prototype
 */
function watchClosing(prototype) {
  for (const method of ['close', 'destroy']) {
    override(
      prototype,
      method,
      (base) =>
        function (...args) {
          const owner = ownerOf(this);
          const { session } = this;
          if (owner?.isClosed === false && !this.closed && session?.destroyed === false) {
            const isConnected = session.socket?.destroyed !== true;
            if (isConnected) owner.noteClosing?.(method === 'destroy' ? args[0] : undefined);
          }
          return Reflect.apply(base[method], this, args);
        },
    );
  }
}

class ServerStream extends Incoming {
  wasClosedHere = false;

  noteClosing() {
    this.wasClosedHere = true;
  }

  /** @type {import('./events').Owner['observe']} */
  observe(stream, type, error) {
    if ((type !== 'error' && type !== 'close') || this.hasClientLeft) return;
    const sent = stream.sentHeaders;
    const status = sent === undefined ? undefined : Number(sent[':status'] ?? 200);
    const wasCut = stream.aborted || Boolean(stream.rstCode) || status === undefined;
    // Only the compatibility API has a call that every handler ends with.
    const response = wasCut ? stream[ownSymbol(stream, 'response') ?? ''] : undefined;
    if (type === 'error' && error?.code !== 'ECONNRESET') this.close(status, causeOf(error));
    else if (!wasCut) this.close(status);
    else if (this.wasClosedHere) this.close(status, ABORTED);
    else if (status === undefined && response !== undefined) this.awaitHandler(response);
    else this.cancel(status);
  }
}

class ClientStream extends Outgoing {
  hasTimedOut = false;

  /** @param {unknown} error */
  noteClosing(error) {
    if (this.hasTimedOut) this.close('ETIMEDOUT');
    else if (!error || isCancellation(error) || this.status !== undefined) this.giveUp(error);
  }

  /** @type {import('./events').Owner['observe']} */
  observe(stream, type, argument, flags) {
    if (type === 'response') {
      this.status = argument[':status'];
      if ((flags & END_STREAM) !== 0) this.close();
    } else if (type === 'timeout') {
      this.hasTimedOut = true;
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
 * @param {import('./events').Owner} owner
 */
function ownStream(stream, owner) {
  const prototype = Object.getPrototypeOf(stream);
  if (routeEvents(prototype)) watchClosing(prototype);
  own(stream, owner);
}

/**
 * @param {any} session
 * @param {object} stream
 * @param {Record<string, string>} headers
 */
function receive(session, stream, headers) {
  try {
    const { ':method': method, traceparent, tracestate } = headers;
    const path = pathOf(headers[':path']);
    let owner = IGNORED;
    if (!isIgnored(path)) {
      const joined = joinSender(traceparent, tracestate);
      // OpenTelemetry's SDK makes no span for these requests.
      const span = otel.isPresent() ? joined : otel.agreeWith(joined, headers.baggage);
      owner =
        serverCallOf(span, headers) ??
        new ServerStream(span, traceparent, method, path, session.encrypted);
    }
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

/** @type {WeakMap<object, import('./outgoing').Origin | null>} */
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
 * @param {import('./outgoing').Origin} origin
 * @param {any} headers
 * @returns {unknown} The headers to send: a copy, if they include ours.
 */
function send(call, origin, headers) {
  const method = String(findHeader(headers, ':method') ?? 'GET');
  const target = findHeader(headers, ':path') ?? (method === 'CONNECT' ? undefined : '/');
  call.open(method, origin, target);
  const ours = call.headersFor(origin.host, (name) => findHeader(headers, name));
  if (ours.length === 0) return headers;
  const copy = withoutTraceparent(headers);
  if (!Array.isArray(copy)) return Object.assign(copy, Object.fromEntries(ours));
  const sensitive = require('node:http2').sensitiveHeaders;
  return Object.assign([...copy, ...ours.flat()], { [sensitive]: headers[sensitive] });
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
          if (origin !== null && isWellFormed && !isTracedGrpcCall(args[0])) {
            args[0] = send(call, origin, args[0]);
          }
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

function install() {
  if (!isSwitchedOn('HITRACE_HTTP2')) return;
  watchClass(['altsvc', 'origin'], patchServerSessions);
  watchClass(['request'], (prototype) => {
    if ('goaway' in prototype && 'originSet' in prototype) patchClientSessions(prototype);
  });
}

module.exports = { install };
