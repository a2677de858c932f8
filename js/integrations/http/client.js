'use strict';

// Outgoing requests of `http` and `https`.

const { capture } = require('../../context/current');
const { isCancellation } = require('../../context/outcome');
const { annotate } = require('../../context/slices');
const { isSwitchedOn } = require('../../support/settings');
const { watchClass } = require('../classes');
const { own, ownerOf, routeEvents } = require('./events');
const { ABORTED, causeOf } = require('./fields');
const { warnOfFault } = require('./guard');
const { Outgoing, findHeader, originBehindProxy, withoutTraceparent } = require('./outgoing');
const { override } = require('../patch');

class Call extends Outgoing {
  /** @type {import('node:http').IncomingMessage | undefined} */
  response = undefined;
  /** @type {number | undefined} */
  port = undefined;
  hasTimedOut = false;

  /**
   * @param {any} request
   * @param {unknown} [list] Headers that were given as an array.
   * @returns {[string, string][]} Our headers.
   */
  begin(request, list) {
    const { protocol, host, path } = request;
    /** @param {string} name */
    const get = (name) => (Array.isArray(list) ? findHeader(list, name) : request.getHeader(name));
    const origin = originBehindProxy(path) ?? {
      scheme: protocol.slice(0, -1),
      host,
      port: this.port,
    };
    this.open(request.method, origin, path);
    return this.headersFor(origin.host, get);
  }

  /**
   * A request keeps no port, and its Host header can name any. Only its agent is told.
   *
   * @param {any} request
   * @param {any} options
   */
  learnPort(request, options) {
    if (this.port !== undefined || options?.socketPath || originBehindProxy(request.path)) return;
    this.port = Number(options?.port) || undefined;
    if (this.slice !== undefined) annotate(this.slice, ['server.port', this.port]);
  }

  /**
   * Node destroys a request or a response only once its socket is gone. Before that, it is the
   * caller's doing.
   *
   * @param {any} message The request or its response.
   * @param {unknown} error
   */
  noteDestroy(message, error) {
    if (this.isClosed || message.socket?.destroyed) return;
    if (this.slice === undefined) this.begin(message);
    if (this.response?.complete) this.close();
    else if (this.hasTimedOut) this.close('ETIMEDOUT');
    else if (!error || isCancellation(error) || message === this.response) this.giveUp(error);
  }

  /** @param {import('node:http').IncomingMessage} response */
  receive(response) {
    this.response = response;
    this.hasTimedOut = false;
    this.status = response.statusCode;
    own(response, this);
    // A short response is complete by then, even if nobody reads it.
    process.nextTick(() => response.complete && this.close());
  }

  /** @type {import('./events').Owner['observe']} */
  observe(emitter, type, argument) {
    if (this.isClosed) return;
    if (emitter === this.response) {
      if (type === 'end') this.close();
    } else if (type === 'response') {
      this.receive(argument);
    } else if (type === 'timeout') {
      this.hasTimedOut = true;
    } else if (type === 'upgrade' || type === 'connect') {
      this.status = argument.statusCode;
      this.close();
    } else if (type === 'error' || type === 'close') {
      if (this.slice === undefined) this.begin(emitter);
      if (type === 'error') this.close(causeOf(argument));
      else this.close(this.response?.complete ? undefined : ABORTED);
    }
  }
}

/**
 * @param {object} prototype
 * @param {string} method
 * @param {(self: any, ...args: any[]) => void} note Runs before it.
 */
function listenIn(prototype, method, note) {
  override(
    prototype,
    method,
    (base) =>
      function (...args) {
        try {
          note(this, ...args);
        } catch (error) {
          warnOfFault(error);
        }
        return Reflect.apply(base[method], this, args);
      },
  );
}

/** @param {object} prototype */
function patchRequests(prototype) {
  for (const messages of [prototype, require('node:http').IncomingMessage.prototype]) {
    routeEvents(messages);
    listenIn(messages, 'destroy', (message, error) =>
      ownerOf(message)?.noteDestroy?.(message, error),
    );
  }
  // Every way of giving headers ends here. Ours go straight into the text, so the caller's
  // objects and getHeaders() stay as they were, and a retry cannot copy a stale value.
  override(
    prototype,
    '_storeHeader',
    (base) =>
      function _storeHeader(firstLine, headers) {
        let lines = '';
        try {
          for (const [name, value] of ownerOf(this)?.begin(this, headers) ?? []) {
            lines += `${name}: ${value}\r\n`;
          }
          if (lines !== '' && findHeader(headers, 'traceparent') !== undefined) {
            // A request keeps its own headers as pairs, by their names in lower case.
            headers = withoutTraceparent(Array.isArray(headers) ? headers : Object.values(headers));
          }
        } catch (error) {
          warnOfFault(error);
        }
        try {
          return base._storeHeader.call(this, firstLine + lines, headers);
        } catch (error) {
          ownerOf(this)?.close(causeOf(error));
          throw error;
        }
      },
  );
}

/** @param {object} prototype */
function patchAgents(prototype) {
  listenIn(prototype, 'addRequest', (_agent, request, options) =>
    ownerOf(request)?.learnPort(request, options),
  );
}

function install() {
  if (!isSwitchedOn('HITRACE_HTTP')) return;
  watchClass(['onSocket', '_implicitHeader', '_deferToConnect'], (prototype) => {
    patchRequests(prototype);
    patchAgents(require('node:http').Agent.prototype);
    return (request) => own(request, new Call(capture()));
  });
}

module.exports = { install };
