'use strict';

// The server's slice of one request.

const { callUnder, capture } = require('../../context/current');
const { fail } = require('../../context/outcome');
const { beginRequest, endRequest } = require('../../context/request');
const { MUTED, SliceKind, annotate, openIn, outermostOf } = require('../../context/slices');
const { Field } = require('../../support/fields');
const { gate } = require('../../core/shared');
const { override } = require('../patch');
const { closeRequest, nameOfMethod, requestFields } = require('./fields');
const { isFailure } = require('./settings');

const FIRST_FAILURE = 500;
const CLIENT_LEFT = 'the client left';

class Incoming {
  /** @type {string | undefined} */
  route = undefined;
  /** @type {(() => string | undefined) | undefined} For a route that is certain only at the end. */
  findRoute = undefined;
  /** @type {unknown} What its handler threw or passed on, if the framework tells. */
  error = undefined;
  hasClientLeft = false;
  isClosed = false;

  /**
   * @param {import('../../context/context').Context} span From the caller, or NONE for a new chain.
   * @param {unknown} traceparent The header as it came.
   * @param {string} method
   * @param {string | undefined} path
   * @param {boolean} isEncrypted
   */
  constructor(span, traceparent, method, path, isEncrypted) {
    const scheme = isEncrypted ? 'https' : 'http';
    const fields = gate[0] === 0 ? undefined : requestFields(method, scheme, path);
    this.traceparent = traceparent;
    this.name = nameOfMethod(method);
    this.slice = openIn(span, this.name, SliceKind.SERVER, fields);
    this.slice.owner = this;
    this.context = this.slice.context;
    beginRequest(this.context);
  }

  /**
   * Recorded at once, so that a request which hangs or crashes has it.
   *
   * @param {unknown} route
   */
  setRoute(route) {
    if (typeof route !== 'string' || route === this.route || gate[0] === 0) return;
    this.route = route;
    annotate(this.slice, [Field.RENAME, `${this.name} ${route}`, 'http.route', route]);
  }

  /**
   * Calls the request's next handler. The one before may have gone on from the callback of a
   * shared connection, in another request's chain or in none. A chain that it chose itself stays.
   *
   * @param {(...args: any[]) => unknown} handler
   * @param {unknown} self
   * @param {ArrayLike<unknown>} args
   */
  resume(handler, self, args) {
    const current = capture();
    const outer = outermostOf(current);
    const isAstray =
      outer === undefined
        ? !current.isValid || current.isInherited || current.slice !== undefined
        : outer !== this.slice && outer.owner instanceof Incoming;
    if (!isAstray) return Reflect.apply(handler, self, args);
    return callUnder(this.context, handler, self, args);
  }

  /**
   * The client left before any answer. The slice stays open while the handler works, so that one
   * which never answers is seen to hang.
   *
   * @param {object} response
   */
  awaitHandler(response) {
    this.hasClientLeft = true;
    this.setRoute(this.findRoute?.());
    const finish = () => this.finishHandling();
    for (const method of ['end', 'destroy']) {
      override(
        response,
        method,
        (base) =>
          function (...args) {
            finish();
            return Reflect.apply(base[method], this, args);
          },
      );
    }
  }

  /** For frameworks that leave the response alone once its client has left. */
  finishHandling() {
    if (this.hasClientLeft) this.cancel();
  }

  /** @param {number} [status] */
  cancel(status) {
    this.close(status, undefined, CLIENT_LEFT);
  }

  /**
   * @param {number} [status]
   * @param {string} [cause] Why it failed, if not for its status.
   * @param {string} [reason] Why it was given up.
   */
  close(status, cause, reason) {
    if (this.isClosed) return;
    this.isClosed = true;
    endRequest(this.context);
    if (gate[0] !== 0) this.setRoute(this.findRoute?.());
    if (this.error !== undefined && status !== undefined && status >= FIRST_FAILURE) {
      if (isFailure(status, FIRST_FAILURE)) fail(this.slice, this.error);
    }
    closeRequest(this.slice, status, FIRST_FAILURE, cause, reason);
  }
}

/** @type {import('./events').Owner} Stands in for the requests of HITRACE_IGNORE. */
const IGNORED = { context: MUTED, observe() {} };

/**
 * @param {import('../../context/context').Context} context
 * @returns {Incoming | undefined} The request that it is part of.
 */
function requestAround(context) {
  const owner = outermostOf(context)?.owner;
  return owner instanceof Incoming ? owner : undefined;
}

module.exports = { IGNORED, Incoming, requestAround };
