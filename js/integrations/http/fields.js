'use strict';

// What a slice may say about a request, by OpenTelemetry's HTTP conventions. Nothing here
// lets through a query string, credentials or an error's message, which can quote them.

const { cancel, close } = require('../../context/slices');
const { Field } = require('../../support/fields');
const { isFailure, recordsPaths } = require('./settings');

/** @typedef {import('../../support/fields').Fields} Fields */

const METHODS = new Set('GET HEAD POST PUT DELETE CONNECT OPTIONS TRACE PATCH QUERY'.split(' '));
/** The scheme, credentials and host of a proxy's request target. */
const ORIGIN = /^[a-z][a-z\d+.-]*:\/\/[^/]*/i;
/** The cause when a connection or stream closed early and gave no error. */
const ABORTED = 'aborted';

/** @param {string} method A peer can make up any number of them. */
const nameOfMethod = (method) => (METHODS.has(method) ? method : 'HTTP');

/**
 * @param {string} mark
 * @param {string} text
 */
function before(mark, text) {
  const end = text.indexOf(mark);
  return end < 0 ? text : text.slice(0, end);
}

/**
 * @param {unknown} target As on the request line.
 * @returns {string | undefined} Undefined for the targets of CONNECT and `OPTIONS *`.
 */
function pathOf(target) {
  if (typeof target !== 'string') return undefined;
  const path = before('#', before('?', target));
  if (path[0] === '/') return path;
  return ORIGIN.test(path) ? path.replace(ORIGIN, '') || '/' : undefined;
}

/** @param {any} error */
function causeOf(error) {
  // A signal's reason is wrapped in an AbortError.
  if (error?.cause?.name === 'TimeoutError') return error.cause.name;
  return [error?.code, error?.name].find((text) => typeof text === 'string') ?? ABORTED;
}

/**
 * @param {string} method
 * @param {string | undefined} scheme
 * @param {string | undefined} path
 * @returns {Fields}
 */
function requestFields(method, scheme, path) {
  const isKnown = METHODS.has(method);
  const known = isKnown ? method : '_OTHER';
  const shownPath = recordsPaths ? path : undefined;
  /** @type {Fields} */
  const fields = ['http.request.method', known, 'url.scheme', scheme, 'url.path', shownPath];
  if (!isKnown) fields.push('http.request.method_original', method);
  return fields;
}

/**
 * A status that fails counts even if the rest of the response was given up.
 *
 * @param {import('../../context/slices').Slice} slice
 * @param {number | undefined} status
 * @param {number} firstFailure The least status that is a failure on this side.
 * @param {string} [cause] Why it failed, if not for its status.
 * @param {string} [reason] Why it was given up.
 */
function closeRequest(slice, status, firstFailure, cause, reason) {
  /** @type {Fields} */
  const fields = status === undefined ? [] : ['http.response.status_code', status];
  if (cause !== undefined || (status !== undefined && isFailure(status, firstFailure))) {
    fields.push(Field.ERROR, cause ?? `HTTP ${status}`, 'error.type', cause ?? `${status}`);
    close(slice, true, fields);
  } else if (reason !== undefined) {
    cancel(slice, reason, fields);
  } else {
    close(slice, false, fields);
  }
}

module.exports = { ABORTED, causeOf, closeRequest, nameOfMethod, pathOf, requestFields };
