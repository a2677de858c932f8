'use strict';

// The client's slice of one request, and the headers that name it.

const { usesHeaders } = require('../../context/carrier');
const { gate } = require('../../core/shared');
const { SliceKind, openUnder, traceparentOf } = require('../../context/slices');
const otel = require('../otel');
const { causeOf, closeRequest, nameOfMethod, pathOf, requestFields } = require('./fields');
const { mayPropagateTo } = require('./hosts');
const { requestAround } = require('./incoming');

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
    const fields = gate[0] === 0 ? undefined : requestFields(method, scheme, pathOf(target));
    fields?.push('server.address', host, 'server.port', port);
    this.slice = openUnder(this.context, name, SliceKind.CLIENT, fields);
  }

  /**
   * A `traceparent` that the caller has set stands, unless it is the one that came in with the
   * request being served: a proxy that copies its headers does not mean to skip itself.
   *
   * @param {string} host
   * @param {(name: string) => unknown} get Reads a header that the caller has set.
   * @returns {[string, string][]} Each replaces any of the same name.
   */
  headersFor(host, get) {
    const { slice } = this;
    if (!usesHeaders || !slice?.context.isValid || !mayPropagateTo(host)) return [];
    const given = get('traceparent');
    if (given !== undefined && String(given) !== requestAround(this.context)?.traceparent)
      return [];
    /** @type {[string, string][]} */
    const headers = [['traceparent', /** @type {string} */ (traceparentOf(slice))]];
    const { tracestate } = slice.context;
    if (tracestate !== undefined && get('tracestate') === undefined) {
      headers.push(['tracestate', tracestate]);
    }
    const baggage = otel.baggageOf(slice.context);
    if (baggage !== undefined && get('baggage') === undefined) headers.push(['baggage', baggage]);
    return headers;
  }

  /**
   * The caller has dropped the request or its response. That is no failure, but for a timeout.
   *
   * @param {any} [error] What it gave as its reason.
   */
  giveUp(error) {
    const cause = causeOf(error);
    if (/time(d_?)?out|ECONNABORTED/i.test(cause)) return this.close(cause);
    // Nobody reads the body of a redirect.
    const isRedirect = this.status !== undefined && this.status >= 300 && this.status < 400;
    this.close(undefined, isRedirect ? undefined : 'the caller gave up');
  }

  /**
   * @param {string} [cause] Why it failed, if not for its status.
   * @param {string} [reason] Why it was given up.
   */
  close(cause, reason) {
    if (this.isClosed || this.slice === undefined) return;
    this.isClosed = true;
    closeRequest(this.slice, this.status, FIRST_FAILURE, cause, reason);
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
 * @param {any} headers As for findHeader.
 * @returns {any} A copy in the same form, with no `traceparent`.
 */
function withoutTraceparent(headers) {
  /** @param {unknown} key */
  const stays = (key) => String(key).toLowerCase() !== 'traceparent';
  if (!Array.isArray(headers)) {
    const copy = { ...headers };
    for (const key of Object.keys(copy)) if (!stays(key)) delete copy[key];
    return copy;
  }
  if (Array.isArray(headers[0])) return headers.filter((pair) => stays(pair?.[0]));
  return headers.filter((_, index) => stays(headers[index - (index % 2)]));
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

module.exports = { Outgoing, findHeader, originBehindProxy, originOf, withoutTraceparent };
