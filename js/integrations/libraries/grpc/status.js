'use strict';

// How a gRPC call is named and how it ends, on either side.

const { cancel, close } = require('../../../context/slices');
const { withoutLiterals } = require('../../../support/concealed');
const { Field } = require('../../../support/fields');

/** @typedef {import('../../../context/slices').Slice} Slice */

const STATUSES = `OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS
  PERMISSION_DENIED RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED
  INTERNAL UNAVAILABLE DATA_LOSS UNAUTHENTICATED`.split(/\s+/);
const CANCELLED = 1;
/** The other statuses are the caller's fault, like HTTP's 4xx. */
const SERVER_FAILURE = /^(UNKNOWN|DEADLINE_EXCEEDED|UNIMPLEMENTED|INTERNAL|UNAVAILABLE|DATA_LOSS)$/;

/** @param {unknown} path */
const methodOf = (path) => String(path).replace(/^\//, '');

/**
 * @param {Slice} slice
 * @param {number} code
 * @param {unknown} details
 * @param {boolean} isServer
 */
function closeWithStatus(slice, code, details, isServer) {
  const status = STATUSES[code] ?? 'UNKNOWN';
  const fields = ['rpc.response.status_code', status];
  if (code === CANCELLED) return cancel(slice, 'cancelled', fields);
  if (code === 0 || (isServer && !SERVER_FAILURE.test(status))) return close(slice, false, fields);
  const error = details ? `${status}: ${withoutLiterals(String(details))}` : status;
  return close(slice, true, [...fields, 'error.type', status, Field.ERROR, error]);
}

module.exports = { CANCELLED, closeWithStatus, methodOf };
