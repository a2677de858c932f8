'use strict';

// Reads and patches objects that are not ours.

const { isProxy } = require('node:util').types;

/**
 * Reads a property without running any of the app's code.
 *
 * @param {unknown} owner
 * @param {string} key
 */
function dataAt(owner, key) {
  if (Object(owner) !== owner || isProxy(owner)) return undefined;
  return Object.getOwnPropertyDescriptor(owner, key)?.value;
}

/**
 * Replaces a function with one of the same name, length and visibility.
 *
 * @param {any} owner
 * @param {PropertyKey} key
 * @param {(original: (...args: any[]) => any) => (this: any, ...args: any[]) => any} wrap
 */
function replace(owner, key, wrap) {
  const original = owner[key];
  const value = Object.defineProperties(wrap(original), {
    name: { value: original.name },
    length: { value: original.length },
  });
  Object.defineProperty(owner, key, { value, writable: true, configurable: true });
}

module.exports = { dataAt, replace };
