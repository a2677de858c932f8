'use strict';

/**
 * A base class whose constructor returns its argument, so that a subclass puts
 * its private fields on that object. Unlike a symbol, such a field never shows
 * in console.log or deepStrictEqual, and it is much quicker than a WeakMap.
 */
class Stamp {
  /** @param {object} target */
  constructor(target) {
    return target;
  }
}

module.exports = { Stamp };
