'use strict';

// Incoming HTTP/1 requests, with or without TLS.

const { joinSender } = require('../../context/carrier');
const { callUnder, set } = require('../../context/current');
const { isSwitchedOn } = require('../../support/settings');
const { watchClass } = require('../classes');
const { own, ownerOf, routeEvents } = require('./events');
const { ABORTED, pathOf } = require('./fields');
const { subscribeSafely, warnOfFault } = require('./guard');
const { IGNORED, Incoming } = require('./incoming');
const { isIgnored } = require('./settings');
const { disabledNames } = require('../libraries');
const otel = require('../otel');
const { override } = require('../patch');

/** @typedef {{ request: any, response?: any, socket: any, server: any }} Start */

const disabled = disabledNames();
const tracesExpress = !disabled.has('express');

class Exchange extends Incoming {
  /**
   * @param {Start} start
   * @param {string | undefined} path
   */
  constructor({ request, response, socket }, path) {
    const { baggage, traceparent, tracestate } = request.headers;
    const span = otel.agreeWith(joinSender(traceparent, tracestate), baggage);
    super(span, traceparent, request.method, path, socket.encrypted === true);
    this.request = request;
    this.response = response;
    this.socket = socket;
  }

  /** @type {import('./events').Owner['observe']} */
  observe(emitter, type) {
    if (emitter !== this.response || this.isClosed) return;
    if (type === 'finish') this.close(this.noteAnswer());
    else if (type === 'close') this.loseConnection();
  }

  /** @returns {number | undefined} The status. */
  noteAnswer() {
    const { request, response } = this;
    if (this.route === undefined) adoptLateApp(request);
    return response.headersSent ? response.statusCode : undefined;
  }

  loseConnection() {
    if (this.isClosed || this.hasClientLeft) return;
    const { request, response, socket } = this;
    const status = this.noteAnswer();
    // An error that the app gave to `destroy` can be a system call's too.
    const wasReset = socket.errored?.syscall && socket.errored !== response.errored;
    if (!socket.readableEnded && !wasReset) this.close(status, ABORTED);
    else if (status === undefined && request.complete) this.awaitHandler(response);
    else this.cancel(status);
  }
}

/** @param {any} request */
function adoptLateApp(request) {
  if (request.app === undefined || !tracesExpress) return;
  try {
    express().adoptAppOf(request);
  } catch (error) {
    warnOfFault(error);
  }
}

/** @type {typeof import('../frameworks/express') | undefined} */
let expressModule;
const express = () => (expressModule ??= require('../frameworks/express'));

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
    socket.once('close', () => waiting.forEach((each) => each.loseConnection()));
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

/** @type {WeakSet<object>} */
const prepared = new WeakSet();

/** @param {any} server */
function prepare(server) {
  prepared.add(server);
  const { IncomingMessage, ServerResponse } = require('node:http');
  routeEvents(IncomingMessage.prototype);
  routeEvents(ServerResponse.prototype);
  if (!disabled.has('next')) require('../frameworks/next').watchRequests(IncomingMessage.prototype);
  for (const listener of tracesExpress ? server.listeners('request') : []) {
    if ('defaultConfiguration' in listener) express().adoptApp(listener);
  }
}

/**
 * Makes the request's chain current for the rest of the parser's callback.
 *
 * @param {Start} start
 */
function begin(start) {
  const { request, response, socket, server } = start;
  if (!prepared.has(server)) prepare(server);
  const path = pathOf(request.url);
  const exchange = isIgnored(path) ? undefined : new Exchange(start, path);
  const owner = exchange ?? IGNORED;
  own(request, owner);
  if (response !== undefined) {
    own(response, owner);
    const isWaiting = socket._httpMessage && socket._httpMessage !== response;
    if (isWaiting && exchange !== undefined) waitForTurn(exchange, socket);
  }
  set(owner.context);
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
  const exchange = beginSafely({ request, server, socket: request.socket ?? args[2] });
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
        const wasHeard = Reflect.apply(base.emit, this, args);
        if (type === 'request' && args[1]) adoptLateApp(args[1]);
        return wasHeard;
      },
  );
}

function install() {
  if (!isSwitchedOn('HITRACE_HTTP')) return;
  watchClass(['closeIdleConnections'], () => adoptServer);
  watchClass(['updateSettings'], () => adoptServer);
  if (!disabled.has('koa')) {
    watchClass(['createContext', 'handleRequest', 'callback'], (prototype) =>
      require('../frameworks/koa').patchApps(prototype),
    );
  }
  subscribeSafely('http.server.request.start', (start) => {
    if (!otel.isPresent()) return void begin(start);
    adoptServer(start.server);
    deferred = start;
  });
}

module.exports = { install };
