'use strict';

const { Stamp } = require('../../support/stamp');

/**
 * @template V
 * @typedef {{ get(key: object): V | undefined, set(key: object, value: V): void }} SideTable
 */

/**
 * A WeakMap for keys that live briefly. It keeps each value in a private field of its key, which
 * costs the garbage collector far less.
 *
 * @returns {SideTable<any>}
 */
function sideTable() {
  return class Entry extends Stamp {
    /** @type {unknown} */
    #value;

    /** @param {object} key */
    static get(key) {
      return #value in key ? key.#value : undefined;
    }

    /**
     * @param {object} key
     * @param {unknown} value
     */
    static set(key, value) {
      (#value in key ? key : new Entry(key)).#value = value;
    }
  };
}

module.exports = { sideTable };
