'use strict';

// Outgoing requests of `fetch`, and of any copy of undici, on which it is built.

const { isSwitchedOn } = require('../support/switches');
const { causeOf } = require('./http/fields');
const { subscribeSafely } = require('./http/guard');
const { Outgoing, findHeader, originBehindProxy, originOf } = require('./http/outgoing');
const { currentSender, followSenders } = require('./http/undici');
const otel = require('./otel');
const { override } = require('./patch');

/** @type {WeakMap<object, Outgoing>} */
const calls = new WeakMap();

/**
 * @param {any} request Its headers are text before undici 6.
 * @param {string} name
 */
function hasHeader({ headers }, name) {
  if (typeof headers !== 'string') return findHeader(headers, name) !== undefined;
  return `\n${headers.toLowerCase()}`.includes(`\n${name}:`);
}

/**
 * @param {any} request
 * @param {[string, string]} header
 */
function removeHeader(request, [name, value]) {
  const { headers } = request;
  if (typeof headers === 'string') request.headers = headers.replace(`${name}: ${value}\r\n`, '');
  else if (headers.includes(name)) headers.splice(headers.lastIndexOf(name), 2);
}

/**
 * @param {any} request
 * @param {number} spared How many of the last ones stay.
 */
function dropTraceparents({ headers }, spared) {
  if (!Array.isArray(headers)) return;
  for (let at = headers.length - 2; at >= 0; at -= 2) {
    if (headers[at].toLowerCase() === 'traceparent' && spared-- <= 0) headers.splice(at, 2);
  }
}

/**
 * Another tracer may add its header before or after us, without looking for one that is
 * there. Two would void each other, so the last one stands, as it does in `http`.
 *
 * @param {any} request
 * @param {[string, string][]} ours
 */
function addHeaders(request, ours) {
  if (otel.isPresent()) dropTraceparents(request, 1);
  for (const [name, value] of ours) request.addHeader(name, value);
  override(
    request,
    'addHeader',
    (base) =>
      function addHeader(name, value) {
        if (String(name).toLowerCase() === 'traceparent') {
          for (const header of ours.splice(0)) removeHeader(this, header);
          dropTraceparents(this, 0);
        }
        return base.addHeader.call(this, name, value);
      },
  );
}

/**
 * No channel tells that an upgrade or tunnel succeeded.
 *
 * @param {any} request
 * @param {Outgoing} call
 */
function closeOnUpgrade(request, call) {
  const method = 'onRequestUpgrade' in request ? 'onRequestUpgrade' : 'onUpgrade';
  override(
    request,
    method,
    (base) =>
      function (...args) {
        call.status = args[0] ?? undefined;
        call.close();
        return Reflect.apply(base[method], this, args);
      },
  );
}

/** @param {{ request: any }} message */
function begin({ request }) {
  const origin = originBehindProxy(request.path) ?? originOf(request.origin) ?? { host: '' };
  const call = new Outgoing(currentSender());
  calls.set(request, call);
  call.open(request.method, origin, request.path);
  const ours = call.headersFor(origin.host, (name) => hasHeader(request, name));
  if (ours.length > 0 || otel.isPresent()) addHeaders(request, ours);
  if (request.upgrade || request.method === 'CONNECT') closeOnUpgrade(request, call);
}

function install() {
  if (!isSwitchedOn('HITRACE_FETCH')) return;
  followSenders();
  subscribeSafely('undici:request:create', begin);
  subscribeSafely('undici:request:headers', ({ request, response }) => {
    const call = calls.get(request);
    if (call !== undefined && response.statusCode >= 200) call.status = response.statusCode;
  });
  subscribeSafely('undici:request:trailers', ({ request }) => calls.get(request)?.close());
  subscribeSafely('undici:request:error', ({ request, error }) => {
    calls.get(request)?.close(causeOf(error));
  });
}

module.exports = { install };
