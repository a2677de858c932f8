'use strict';

// Finds a class when its first instance is made. No diagnostics channel comes early
// enough to add a header on every Node version, loading the modules would slow programs
// that do not use them, and a loader hook would miss `import` or an earlier `require`.
// But all these classes are emitters, whose constructor calls EventEmitter.init.

const EventEmitter = require('node:events');
const { warnOfFault } = require('./guard');

/**
 * Gets the prototype of each class of its name, once. What it returns is called with each
 * instance, before the class's own constructor has run.
 *
 * @typedef {(prototype: any) => ((instance: any) => void) | void} Watcher
 */

/** @type {Map<unknown, Watcher>} */
const watchers = new Map();
/** @type {WeakMap<object, ((instance: any) => void) | null>} */
let adopters = new WeakMap();
/** @type {WeakMap<object, ((instance: any) => void) | void>} */
const answers = new WeakMap();

/**
 * @param {object | null} prototype
 * @returns {((instance: any) => void) | null}
 */
function adopterOf(prototype) {
  if (prototype === null) return null;
  let adopt = adopters.get(prototype);
  if (adopt === undefined) {
    const name = Object.getOwnPropertyDescriptor(prototype, 'constructor')?.value?.name;
    const watcher = watchers.get(name);
    if (watcher !== undefined && !answers.has(prototype)) {
      answers.set(prototype, watcher(prototype));
    }
    const inherited = adopterOf(Object.getPrototypeOf(prototype));
    adopt = answers.get(prototype) ?? inherited;
    adopters.set(prototype, adopt);
  }
  return adopt;
}

function hookEmitters() {
  const original = Reflect.get(EventEmitter, 'init');
  /** @type {(this: object, options: unknown) => unknown} */
  const init = function (options) {
    try {
      adopterOf(Object.getPrototypeOf(this))?.(this);
    } catch (error) {
      warnOfFault(error);
    }
    return original.call(this, options);
  };
  Reflect.set(EventEmitter, 'init', init);
}

/**
 * @param {string} name Any package can have a class of this name: check its shape.
 * @param {Watcher} watcher
 */
function watchClass(name, watcher) {
  if (watchers.size === 0) hookEmitters();
  watchers.set(name, watcher);
  adopters = new WeakMap();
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
  const value = create(own === undefined ? Object.getPrototypeOf(target) : { [name]: own.value });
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

module.exports = { override, ownSymbol, watchClass };
