'use strict';

// What a slice may say about a request, by OpenTelemetry's HTTP conventions. Nothing here
// lets through a query string, credentials or an error's message, which can quote them.

const { Field } = require('../../core/requests');

/** @typedef {import('../../core/requests').Fields} Fields */

const METHODS = new Set('GET HEAD POST PUT DELETE CONNECT OPTIONS TRACE PATCH QUERY'.split(' '));
/** The scheme, credentials and host of a proxy's request target. */
const ORIGIN = /^[a-z][a-z\d+.-]*:\/\/[^/]*/i;
/** The cause when a connection or stream closed early and gave no error. */
const ABORTED = 'aborted';

/** @param {string} method A peer can make up any number of them. */
const nameOfMethod = (method) => (METHODS.has(method) ? method : 'HTTP');

/** @param {string} method */
const attributeOfMethod = (method) => (METHODS.has(method) ? method : '_OTHER');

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
  return [error?.code, error?.name].find((text) => typeof text === 'string') ?? ABORTED;
}

/**
 * @param {number | undefined} status
 * @param {number} firstFailure The least status that is a failure on this side.
 * @param {string | undefined} cause
 * @returns {{ hasFailed: boolean, fields: Fields }}
 */
function outcomeOf(status, firstFailure, cause) {
  /** @type {Fields} */
  const fields = status === undefined ? [] : ['http.response.status_code', status];
  const hasFailed = cause !== undefined || (status !== undefined && status >= firstFailure);
  if (hasFailed) {
    fields.push(Field.ERROR, cause ?? `HTTP ${status}`, 'error.type', cause ?? `${status}`);
  }
  return { hasFailed, fields };
}

module.exports = { ABORTED, attributeOfMethod, causeOf, nameOfMethod, outcomeOf, pathOf };
