'use strict';

// A message's way from its sender's chain into its receiver's.

const { usesHeaders } = require('../../context/carrier');
const { beginRequest, endRequest } = require('../../context/request');
const { SliceKind, openIn, traceparentOf } = require('../../context/slices');
const { Call } = require('./calls');

/**
 * @param {import('../../context/slices').Slice | undefined} slice
 * @returns {Record<string, string> | undefined} The W3C headers of a child of it.
 */
function carrierOf(slice) {
  const traceparent = slice && usesHeaders ? traceparentOf(slice) : undefined;
  if (traceparent === undefined) return undefined;
  const tracestate = slice?.context.tracestate;
  return tracestate === undefined ? { traceparent } : { traceparent, tracestate };
}

/** The handling of one message or job. */
class Delivery extends Call {
  /**
   * @param {import('../../context/context').Context} span The sender's, or NONE for a new chain.
   * @param {string} name
   * @param {string} system
   * @param {import('../../support/fields').Fields} fields
   */
  constructor(span, name, system, fields = []) {
    const common = ['messaging.system', system, 'messaging.operation.type', 'process'];
    const slice = openIn(span, name, SliceKind.CONSUMER, [...common, ...fields]);
    super(slice);
    this.inside = slice.context;
    beginRequest(slice.context);
  }

  /** @type {Call['close']} */
  close(slice, error) {
    endRequest(slice.context);
    super.close(slice, error);
  }
}

module.exports = { Delivery, carrierOf };
