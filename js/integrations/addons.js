'use strict';

// Has the core trace the async work and thread-safe functions of unmodified addons.

const { addon } = require('../core/binding');
const { isSwitchedOn } = require('../support/settings');

let loadCount = -1;

/** @param {unknown} [loader] The file whose loading has brought in whatever is new. */
function patchLoaded(loader) {
  loadCount = addon.patchAddons(loadCount, typeof loader === 'string' ? loader : '');
}

/**
 * Node reads `module.filename` between loading an addon and initialising it. Patching then also
 * catches the work, the functions and the symbol look-ups of its initialiser.
 *
 * @param {any} module
 * @param {unknown} file
 * @returns {() => void} Puts the property back as it was.
 */
function patchBeforeInit(module, file) {
  if (typeof module !== 'object' || module === null) return () => {};
  const former = Reflect.getOwnPropertyDescriptor(module, 'filename');
  let isWatching = Reflect.defineProperty(module, 'filename', {
    configurable: true,
    get() {
      restore();
      patchLoaded(file);
      return module.filename;
    },
  });

  function restore() {
    if (!isWatching) return;
    isWatching = false;
    if (former === undefined) Reflect.deleteProperty(module, 'filename');
    else Reflect.defineProperty(module, 'filename', former);
  }
  return restore;
}

function install() {
  if (!isSwitchedOn('HITRACE_ADDONS')) return;
  patchLoaded();

  // In jest's sandbox `process` is a copy, and addons load through the real one.
  const realProcess = require('node:vm').runInThisContext('globalThis.process') ?? process;
  const original = realProcess.dlopen;
  realProcess.dlopen = function dlopen(/** @type {unknown[]} */ ...args) {
    patchLoaded();
    const restore = patchBeforeInit(args[0], args[1]);
    try {
      return Reflect.apply(original, this, args);
    } finally {
      restore();
      patchLoaded(args[1]);
    }
  };
}

module.exports = { install };
