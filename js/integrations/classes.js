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

module.exports = { watchClass };
