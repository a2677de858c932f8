'use strict';

// Outgoing requests of `fetch`, and of any copy of undici, on which it is built.

const { callUnder } = require('../../context/current');
const { isSwitchedOn } = require('../../support/settings');
const { causeOf } = require('./fields');
const { subscribeSafely } = require('./guard');
const { Outgoing, findHeader, originBehindProxy, originOf } = require('./outgoing');
const { currentSender, followSenders } = require('./undici');
const otel = require('../otel');
const { override, replace } = require('../patch');

/** @type {WeakMap<object, Outgoing>} */
const calls = new WeakMap();

/**
 * @param {any} request Its headers are text before undici 6.
 * @param {string} name
 */
function headerOf({ headers }, name) {
  if (typeof headers !== 'string') return findHeader(headers, name);
  return new RegExp(`^${name}: (.*)`, 'im').exec(headers)?.[1];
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
function dropTraceparents(request, spared) {
  const { headers } = request;
  if (typeof headers === 'string' && spared === 0) {
    request.headers = headers.replace(/^traceparent: .*\r\n/gim, '');
  }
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
  dropTraceparents(request, ours.length > 0 ? 0 : 1);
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
 * What no channel tells, by the request's methods before and since undici 8.
 *
 * @type {Record<string, (call: Outgoing, args: any[]) => void>}
 */
const NOTES = {
  onConnect: noteAbort,
  onRequestStart: noteAbort,
  onUpgrade: noteUpgrade,
  onRequestUpgrade: noteUpgrade,
};

/** @type {(typeof NOTES)[string]} The handler gets a function with which to abort. */
function noteAbort(call, args) {
  const [abort] = args;
  if (typeof abort !== 'function') return;
  args[0] = (/** @type {unknown} */ reason) => {
    call.giveUp(reason);
    return abort(reason);
  };
}

/** @type {(typeof NOTES)[string]} */
function noteUpgrade(call, [status]) {
  call.status = status ?? undefined;
  call.close();
}

/** @type {WeakSet<object>} */
const followed = new WeakSet();

/**
 * Runs a request's handler in its caller's chain, since redirects and retries start there.
 *
 * @param {any} prototype Of undici's requests.
 */
function followHandlers(prototype) {
  if (followed.has(prototype)) return;
  followed.add(prototype);
  for (const method of Object.getOwnPropertyNames(prototype)) {
    if (!/^on[A-Z]/.test(method)) continue;
    const note = NOTES[method];
    replace(
      prototype,
      method,
      (handle) =>
        function (...args) {
          const call = calls.get(this);
          if (call === undefined) return Reflect.apply(handle, this, args);
          note?.(call, args);
          return callUnder(call.context, handle, this, args);
        },
    );
  }
}

/** @param {{ request: any }} message */
function begin({ request }) {
  const origin = originBehindProxy(request.path) ?? originOf(request.origin) ?? { host: '' };
  const call = new Outgoing(currentSender());
  calls.set(request, call);
  call.open(request.method, origin, request.path);
  const ours = call.headersFor(origin.host, (name) => headerOf(request, name));
  if (ours.length > 0 || otel.isPresent()) addHeaders(request, ours);
  followHandlers(Object.getPrototypeOf(request));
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
