'use strict';

// Finds a class when its first instance is made. No diagnostics channel comes early
// enough to add a header on every Node version, loading the modules would slow programs
// that do not use them, and a loader hook would miss a bundled package. But the classes
// that we need are emitters, whose constructor calls EventEmitter.init.

const EventEmitter = require('node:events');
const { warnOnce } = require('../support/warn');
const { ownSymbol } = require('./patch');

/** @typedef {(instance: any) => void} Adopter Runs before the class's own constructor. */
/** @typedef {(prototype: any) => Adopter | void} Watcher Gets each such class once. */

/** @type {{ members: string[], watcher: Watcher, answers: WeakMap<object, Adopter | void> }[]} */
const watches = [];
/** @type {WeakMap<object, Adopter | null>} */
let adopters = new WeakMap();

/**
 * @param {object} prototype
 * @param {string} member
 */
function defines(prototype, member) {
  if (member[0] !== '@') return Object.hasOwn(prototype, member);
  return ownSymbol(prototype, member.slice(1)) !== undefined;
}

/**
 * @param {object | null} prototype
 * @returns {Adopter | null}
 */
function adopterOf(prototype) {
  if (prototype === null) return null;
  let adopt = adopters.get(prototype);
  if (adopt === undefined) {
    const watch = watches.find(({ members }) => members.every((key) => defines(prototype, key)));
    if (watch !== undefined && !watch.answers.has(prototype)) {
      watch.answers.set(prototype, undefined).set(prototype, watch.watcher(prototype));
    }
    const inherited = adopterOf(Object.getPrototypeOf(prototype));
    adopt = watch?.answers.get(prototype) ?? inherited;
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
      warnOnce('class', `could not trace one of the program's classes: ${Object(error).message}`);
    }
    return original.call(this, options);
  };
  Reflect.set(EventEmitter, 'init', init);
}

/**
 * @param {string[]} members What the class itself defines, which minifiers keep, unlike its
 *   name. '@text' stands for a symbol with that description.
 * @param {Watcher} watcher
 */
function watchClass(members, watcher) {
  if (watches.length === 0) hookEmitters();
  watches.push({ members, watcher, answers: new WeakMap() });
  adopters = new WeakMap();
}

module.exports = { watchClass };
