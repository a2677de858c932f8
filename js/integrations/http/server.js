'use strict';

// Incoming HTTP/1 requests, with or without TLS.

const { joinSender } = require('../context/carrier');
const { callUnder, set } = require('../context/current');
const { gate } = require('../core/shared');
const { isSwitchedOn } = require('../support/switches');
const { watchClass } = require('./http/classes');
const { own, ownerOf, routeEvents } = require('./http/events');
const { expressRouteOf } = require('./http/express');
const { ABORTED } = require('./http/fields');
const { subscribeSafely, warnOfFault } = require('./http/guard');
const { Incoming } = require('./http/incoming');
const otel = require('./otel');
const { override } = require('./patch');

/** @typedef {{ request: any, response?: any, socket: any, server?: any }} Start */

class Exchange extends Incoming {
  /** @param {Start} start */
  constructor({ request, response, socket }) {
    const { traceparent, tracestate } = request.headers;
    const span = otel.agreeWith(joinSender(traceparent, tracestate));
    super(span, request.method, request.url, socket.encrypted === true);
    this.request = request;
    this.response = response;
  }

  /** @type {import('./http/events').Owner['observe']} */
  observe(emitter, type) {
    if (emitter !== this.response || this.isClosed) return;
    if (type === 'finish') this.end();
    else if (type === 'close') this.end(ABORTED);
  }

  /** @param {string} [cause] */
  end(cause) {
    const { request, response } = this;
    if (gate[0] !== 0) this.route ??= expressRouteOf(request);
    this.close(response.headersSent ? response.statusCode : undefined, cause);
  }
}

/** @type {WeakMap<object, Set<Exchange>>} */
const waitingBySocket = new WeakMap();

/**
 * A pipelined response waits for the one before it, which then sends it. If the socket
 * closes first, it gets no event.
 *
 * @param {Exchange} exchange
 * @param {import('node:net').Socket} socket
 */
function waitForTurn(exchange, socket) {
  const waiting = waitingBySocket.get(socket) ?? new Set();
  if (!waitingBySocket.has(socket)) {
    waitingBySocket.set(socket, waiting);
    socket.once('close', () => waiting.forEach((each) => each.end(ABORTED)));
  }
  waiting.add(exchange);
  override(
    exchange.response,
    'assignSocket',
    (base) =>
      function assignSocket(...args) {
        waiting.delete(exchange);
        return callUnder(exchange.context, base.assignSocket, this, args);
      },
  );
}

let isRouting = false;

/**
 * Makes the request's chain current for the rest of the parser's callback.
 *
 * @param {Start} start
 */
function begin(start) {
  if (!isRouting) {
    isRouting = true;
    const { IncomingMessage, ServerResponse } = require('node:http');
    routeEvents(IncomingMessage.prototype);
    routeEvents(ServerResponse.prototype);
  }
  const { request, response, socket } = start;
  const exchange = new Exchange(start);
  own(request, exchange);
  if (response !== undefined) {
    own(response, exchange);
    if (socket._httpMessage && socket._httpMessage !== response) waitForTurn(exchange, socket);
  }
  set(exchange.context);
  return exchange;
}

/** @param {Start} start */
function beginSafely(start) {
  try {
    return begin(start);
  } catch (error) {
    warnOfFault(error);
    return undefined;
  }
}

/**
 * The request that Node is about to emit. OpenTelemetry chooses its trace id inside `emit`.
 *
 * @type {Start | undefined}
 */
let deferred;

/**
 * @param {any} server
 * @param {unknown} type
 */
function beginDeferred(server, type) {
  const start = /** @type {Start} */ (deferred);
  deferred = undefined;
  if (type === 'request' && server.listenerCount(type) > 0) {
    server.prependOnceListener(type, () => beginSafely(start));
  } else {
    beginSafely(start);
  }
}

/**
 * No channel tells of upgrades and tunnels. Their slice covers only the listeners, since
 * the socket may then live for days.
 *
 * @param {any} server
 * @param {Function} emit
 * @param {any[]} args
 */
function emitHandover(server, emit, args) {
  const request = args[1];
  const exchange = beginSafely({ request, socket: request.socket ?? args[2] });
  try {
    return Reflect.apply(emit, server, args);
  } finally {
    exchange?.close();
  }
}

/** @param {any} request */
const isHandover = (request) =>
  request?.upgrade === true && request.httpVersionMajor === 1 && ownerOf(request) === undefined;

/** @type {WeakSet<object>} */
const adopted = new WeakSet();

/** @param {object} server Patched itself, as others replace `emit` on its prototype. */
function adoptServer(server) {
  if (adopted.has(server)) return;
  adopted.add(server);
  override(
    server,
    'emit',
    (base) =>
      function emit(...args) {
        const type = args[0];
        if (deferred !== undefined && deferred.request === args[1]) beginDeferred(this, type);
        if ((type === 'upgrade' || type === 'connect') && isHandover(args[1])) {
          return emitHandover(this, base.emit, args);
        }
        return Reflect.apply(base.emit, this, args);
      },
  );
}

function install() {
  if (!isSwitchedOn('HITRACE_HTTP')) return;
  watchClass('Server', (prototype) =>
    Object.hasOwn(prototype, 'closeIdleConnections') ? adoptServer : undefined,
  );
  watchClass('Http2SecureServer', () => adoptServer);
  subscribeSafely('http.server.request.start', (start) => {
    if (!otel.isPresent()) return void begin(start);
    adoptServer(start.server);
    deferred = start;
  });
}

module.exports = { install };
