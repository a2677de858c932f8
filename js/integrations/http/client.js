'use strict';

// Outgoing requests of `http` and `https`.

const { capture } = require('../context/current');
const { gate } = require('../core/shared');
const { isSwitchedOn } = require('../support/switches');
const { watchClass } = require('./http/classes');
const { own, ownerOf, routeEvents } = require('./http/events');
const { ABORTED, causeOf } = require('./http/fields');
const { warnOfFault } = require('./http/guard');
const { Outgoing, findHeader, originBehindProxy, originOf } = require('./http/outgoing');
const { override } = require('./patch');

/**
 * A request keeps its port only in its Host header, which can name some other host.
 *
 * @param {any} request
 * @param {unknown} hostHeader
 * @returns {import('./http/outgoing').Origin}
 */
function originOfRequest({ protocol, host, path }, hostHeader) {
  const named = gate[0] === 0 ? undefined : originOf(`${protocol}//${hostHeader}`);
  const port = named?.host === host.toLowerCase() ? named?.port : undefined;
  return originBehindProxy(path) ?? { scheme: protocol.slice(0, -1), host, port };
}

class Call extends Outgoing {
  /** @type {import('node:http').IncomingMessage | undefined} */
  response = undefined;

  /**
   * @param {any} request
   * @param {unknown} [list] Headers that were given as an array.
   * @returns {string} Our header lines.
   */
  begin(request, list) {
    /** @param {string} name */
    const get = (name) => (Array.isArray(list) ? findHeader(list, name) : request.getHeader(name));
    const origin = originOfRequest(request, get('host'));
    this.open(request.method, origin, request.path);
    return this.headersFor(origin.host, (name) => get(name) !== undefined)
      .map(([name, value]) => `${name}: ${value}\r\n`)
      .join('');
  }

  /** @param {import('node:http').IncomingMessage} response */
  receive(response) {
    this.response = response;
    this.status = response.statusCode;
    own(response, this);
    // A short response is complete by then, even if nobody reads it.
    process.nextTick(() => response.complete && this.close());
  }

  /** @type {import('./http/events').Owner['observe']} */
  observe(emitter, type, argument) {
    if (this.isClosed) return;
    if (emitter === this.response) {
      if (type === 'end') this.close();
    } else if (type === 'response') {
      this.receive(argument);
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

/** @param {object} prototype */
function patchRequests(prototype) {
  routeEvents(prototype);
  routeEvents(require('node:http').IncomingMessage.prototype);
  // Every way of giving headers ends here. Ours go straight into the text, so the caller's
  // objects and getHeaders() stay as they were, and a retry cannot copy a stale value.
  override(
    prototype,
    '_storeHeader',
    (base) =>
      function _storeHeader(firstLine, headers) {
        let lines = '';
        try {
          lines = ownerOf(this)?.begin(this, headers) ?? '';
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

function install() {
  if (!isSwitchedOn('HITRACE_HTTP')) return;
  watchClass('ClientRequest', (prototype) => {
    if (!('_storeHeader' in prototype && Object.hasOwn(prototype, 'onSocket'))) return undefined;
    patchRequests(prototype);
    return (request) => own(request, new Call(capture()));
  });
}

module.exports = { install };
