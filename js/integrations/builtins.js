'use strict';

// Tells when the app first loads one of Node's own modules, by `require`, `import` or
// `getBuiltinModule`. Node adds each to process.moduleLoadList after it has run, and before
// anybody gets its exports. A new element of an array is looked for in its prototype first.

const { warnOnce } = require('../support/warn');

const loadList = Reflect.get(process, 'moduleLoadList');
/** Small, and needed by none of Node's other modules. */
const PROBE = 'constants';

/** @type {Map<unknown, (() => void)[]>} By entry in the list. */
const waiting = new Map();

/** @param {string} name */
const entryOf = (name) => `NativeModule ${name}`;

function watchList() {
  if (!Array.isArray(loadList)) return false;
  let hasSeenAny = false;
  const watcher = new Proxy(Object.getPrototypeOf(loadList), {
    set(target, key, entry, list) {
      const isSet = Reflect.set(target, key, entry, list);
      hasSeenAny = true;
      for (const task of waiting.get(entry)?.splice(0) ?? []) task();
      return isSet;
    },
  });
  Reflect.setPrototypeOf(loadList, watcher);
  const wasProbeLoaded = loadList.includes(entryOf(PROBE));
  require(`node:${PROBE}`);
  return hasSeenAny || wasProbeLoaded;
}

/** @type {boolean | undefined} */
let canWait;

/**
 * Runs `task` once the module is loaded, or now on a Node where we cannot tell. The load can be
 * inside one of Node's lazy getters, and V8 aborts if `task` reads that property again.
 *
 * @param {string} name Without `node:`.
 * @param {() => void} task
 */
function whenLoaded(name, task) {
  const entry = entryOf(name);
  if (!(canWait ??= watchList()) || loadList.includes(entry)) {
    task();
    // Somebody may have imported it already.
    require('node:module').syncBuiltinESMExports();
    return;
  }
  const safely = () => {
    try {
      task();
    } catch (error) {
      warnOnce(name, `could not trace ${name}: ${error}`);
    }
  };
  waiting.set(entry, [...(waiting.get(entry) ?? []), safely]);
}

module.exports = { whenLoaded };
