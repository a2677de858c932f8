'use strict';

// A built-in module is the one object that jest's sandboxes, a cleared
// require.cache and a second copy of the package all leave alone.
const holder = /** @type {any} */ (require('node:async_hooks'));
const KEY = Symbol.for('hitrace.state.2');

if (!(KEY in holder)) Object.defineProperty(holder, KEY, { value: new Map() });

/**
 * Makes something once per thread, however often its module is loaded.
 *
 * @template T
 * @param {string} name
 * @param {() => T} create
 * @returns {T}
 */
function perThread(name, create) {
  /** @type {Map<string, T>} */
  const made = holder[KEY];
  if (!made.has(name)) made.set(name, create());
  return /** @type {T} */ (made.get(name));
}

module.exports = { perThread };
