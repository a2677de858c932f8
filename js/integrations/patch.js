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

/**
 * Replaces a method. An inherited one is looked up at each call, so that later patches of
 * the base class still apply.
 *
 * @param {any} target
 * @param {string | symbol} name
 * @param {(base: any) => (this: any, ...args: any[]) => unknown} create `base[name]` is the
 *   method that was replaced.
 */
function override(target, name, create) {
  const own = Object.getOwnPropertyDescriptor(target, name);
  const value = create(own ? { [name]: target[name] } : Object.getPrototypeOf(target));
  // Mixins copy a prototype's methods with for-in, and console.log must not show an instance's.
  const enumerable = own?.enumerable ?? Object.hasOwn(target, 'constructor');
  Object.defineProperty(target, name, { value, enumerable, configurable: true, writable: true });
}

/**
 * @param {object} object
 * @param {string} description
 */
function ownSymbol(object, description) {
  return Object.getOwnPropertySymbols(object).find((key) => key.description === description);
}

module.exports = { dataAt, override, ownSymbol, replace };
