'use strict';

// A pool posts a queued task when another task ends, and so under that other task's chain.
// Nothing in the message tells whose it is. So the workers, children and channels that such a
// package makes carry no chain. Piscina, whose tasks we can follow, is not among them.

const path = require('node:path');

/** As in workerpool, tinypool, poolifier, jest-worker, threads and worker-farm. */
const POOL_NAME = /pool|farm|worker|thread/;
const PACKAGE_NAME = /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)\//;
const OUR_FILES = path.join(__dirname, '..', path.sep);
/** Enough to get past our frames and Node's, as from `cluster.fork`. */
const MAX_FRAMES = 12;

/** @returns {NodeJS.CallSite[]} */
function callSites() {
  const settings = {
    stackTraceLimit: MAX_FRAMES,
    prepareStackTrace: (/** @type {unknown} */ _error, /** @type {unknown} */ sites) => sites,
  };
  const former = Object.getOwnPropertyDescriptors(Error);
  try {
    for (const [key, value] of Object.entries(settings)) {
      Reflect.defineProperty(Error, key, { value, configurable: true });
    }
    const { stack } = new Error();
    return Array.isArray(stack) ? stack : [];
  } finally {
    for (const key of Object.keys(settings)) {
      if (key in former) Reflect.defineProperty(Error, key, former[key]);
      else Reflect.deleteProperty(Error, key);
    }
  }
}

function isCalledByPool() {
  const caller = callSites()
    .map((site) => site.getFileName())
    .find((file) => file && !file.startsWith('node:') && !file.startsWith(OUR_FILES));
  return POOL_NAME.test(PACKAGE_NAME.exec(caller ?? '')?.[1] ?? '');
}

module.exports = { isCalledByPool };
