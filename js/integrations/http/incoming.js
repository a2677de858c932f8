'use strict';

// The server's slice of one request.

const { Field } = require('../../core/requests');
const { gate } = require('../../core/shared');
const { SliceKind, close, openIn } = require('../../context/slices');
const { attributeOfMethod, nameOfMethod, outcomeOf, pathOf } = require('./fields');

const FIRST_FAILURE = 500;

class Incoming {
  /** @type {string | undefined} */
  route = undefined;
  isClosed = false;

  /**
   * @param {import('../../context/context').Context} span From the caller, or NONE for a new chain.
   * @param {string} method
   * @param {unknown} target
   * @param {boolean} isEncrypted
   */
  constructor(span, method, target, isEncrypted) {
    let fields;
    if (gate[0] !== 0) {
      const scheme = isEncrypted ? 'https' : 'http';
      const known = attributeOfMethod(method);
      fields = ['http.request.method', known, 'url.scheme', scheme, 'url.path', pathOf(target)];
    }
    this.slice = openIn(span, nameOfMethod(method), SliceKind.SERVER, fields);
    this.context = this.slice.context;
  }

  /**
   * @param {number} [status]
   * @param {string} [cause] Why it failed, if not for its status.
   */
  close(status, cause) {
    if (this.isClosed) return;
    this.isClosed = true;
    if (gate[0] === 0) return;
    const { route, slice } = this;
    const { hasFailed, fields } = outcomeOf(status, FIRST_FAILURE, cause);
    if (route !== undefined) {
      fields.push(Field.RENAME, `${slice.name} ${route}`, 'http.route', route);
    }
    close(slice, hasFailed, fields);
  }
}

module.exports = { Incoming };
