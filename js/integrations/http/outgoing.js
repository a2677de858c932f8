'use strict';

// The client's slice of one request, and the headers that name it.

const { callUnder } = require('../../context/current');
const { gate } = require('../../core/shared');
const { SliceKind, close, openChild, traceparentOf } = require('../../context/slices');
const { attributeOfMethod, nameOfMethod, outcomeOf, pathOf } = require('./fields');
const { mayPropagateTo } = require('./hosts');

/** @typedef {{ scheme?: string, host: string, port?: number }} Origin */

const FIRST_FAILURE = 400;

class Outgoing {
  /** @type {import('../../context/slices').Slice | undefined} */
  slice = undefined;
  /** @type {number | undefined} */
  status = undefined;
  isClosed = false;

  /** @param {import('../../context/context').Context} context The caller's. */
  constructor(context) {
    this.context = context;
  }

  /**
   * @param {string} method
   * @param {Origin} origin
   * @param {unknown} target
   */
  open(method, { scheme, host, port }, target) {
    if (this.slice !== undefined) return;
    const name = `${nameOfMethod(method)} ${host}`;
    const fields =
      gate[0] === 0
        ? undefined
        : [
            ...['http.request.method', attributeOfMethod(method)],
            ...['url.scheme', scheme, 'url.path', pathOf(target)],
            ...['server.address', host, 'server.port', port],
          ];
    this.slice = callUnder(this.context, openChild, undefined, [name, SliceKind.CLIENT, fields]);
  }

  /**
   * @param {string} host
   * @param {(name: string) => boolean} isSet Whether the caller has set a header, which stands.
   * @returns {[string, string][]}
   */
  headersFor(host, isSet) {
    const { slice } = this;
    if (!slice?.context.isValid || !mayPropagateTo(host) || isSet('traceparent')) return [];
    /** @type {[string, string][]} */
    const headers = [['traceparent', /** @type {string} */ (traceparentOf(slice))]];
    const { tracestate } = slice.context;
    if (tracestate !== undefined && !isSet('tracestate')) headers.push(['tracestate', tracestate]);
    return headers;
  }

  /** @param {string} [cause] Why it failed, if not for its status. */
  close(cause) {
    if (this.isClosed || this.slice === undefined) return;
    this.isClosed = true;
    if (gate[0] === 0) return;
    const { hasFailed, fields } = outcomeOf(this.status, FIRST_FAILURE, cause);
    close(this.slice, hasFailed, fields);
  }
}

/**
 * @param {any} headers An object, a list of pairs, or a list of names and values in turn.
 * @param {string} name In lower case.
 * @returns {unknown}
 */
function findHeader(headers, name) {
  /** @param {unknown} key */
  const isName = (key) => typeof key === 'string' && key.toLowerCase() === name;
  if (!Array.isArray(headers)) {
    const key = Object.keys(headers ?? {}).find((own) => isName(own) && headers[own] !== undefined);
    return key === undefined ? undefined : headers[key];
  }
  if (Array.isArray(headers[0])) return headers.find((pair) => isName(pair?.[0]))?.[1];
  return headers.find((_, index) => index % 2 === 1 && isName(headers[index - 1]));
}

/**
 * @param {string | URL} url
 * @returns {Origin | undefined}
 */
function originOf(url) {
  try {
    const { protocol, hostname, port } = new URL(url);
    const host = hostname[0] === '[' ? hostname.slice(1, -1) : hostname;
    const usualPort = protocol === 'https:' ? 443 : 80;
    return { scheme: protocol.slice(0, -1), host, port: Number(port) || usualPort };
  } catch {
    return undefined;
  }
}

/**
 * @param {unknown} target
 * @returns {Origin | undefined} Where a proxy is asked to send the request.
 */
function originBehindProxy(target) {
  return typeof target === 'string' && /^https?:\/\//i.test(target) ? originOf(target) : undefined;
}

module.exports = { Outgoing, findHeader, originBehindProxy, originOf };
