'use strict';

// Next.js keeps what it knows of a request under a registered symbol, so its code is not patched.

const { incomingOf } = require('./request');

const META = Symbol.for('NextInternalRequestMeta');
const PLAIN = { configurable: true, enumerable: true };

/**
 * @param {any} meta
 * @param {import('../http/incoming').Incoming} incoming
 */
function watchMatch(meta, incoming) {
  let { match } = meta;
  Reflect.defineProperty(meta, 'match', {
    ...PLAIN,
    get: () => match,
    set(value) {
      match = value;
      incoming.setRoute(value?.definition?.pathname);
    },
  });
}

/** @param {object} prototype Of Node's requests. */
function watchRequests(prototype) {
  Reflect.defineProperty(prototype, META, {
    configurable: true,
    get: () => undefined,
    set(value) {
      Reflect.defineProperty(this, META, { ...PLAIN, value, writable: true });
      const incoming = incomingOf(this);
      if (incoming === undefined || Object(value) !== value) return;
      watchMatch(value, incoming);
      // It can swap the object for a copy.
      incoming.findRoute = () => this[META]?.match?.definition?.pathname;
    },
  });
}

module.exports = { watchRequests };
