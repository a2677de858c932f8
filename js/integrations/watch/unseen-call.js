'use strict';

/**
 * Stands in for a function, and calls `before` ahead of each call. A wrapper would be a frame in
 * the stacks that Node prints; looking up the trap is over by the time that the function runs.
 *
 * @template {Function} T
 * @param {T} fn
 * @param {() => void} before
 * @returns {T}
 */
function precede(fn, before) {
  return new Proxy(fn, {
    get apply() {
      before();
      return undefined;
    },
  });
}

module.exports = { precede };
