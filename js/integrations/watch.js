'use strict';

// Has the core watch this thread's event loop, and tells it what only JS knows.

const path = require('node:path');
const { isMainThread, threadId } = require('node:worker_threads');
const { addon } = require('../core/binding');
const { gate } = require('../core/shared');
const { replace } = require('./patch');
const { mapPlaces } = require('./watch/places');

const OWN_FOLDER = path.join(__dirname, '..', path.sep);

/** Pools such as Piscina wait for their next task like this. That is no stall. */
function excuseWaitsForWork() {
  replace(Atomics, 'wait', (wait) => {
    return (...args) => {
      const isEndless = args[3] === undefined || args[3] === Infinity;
      if (!isEndless) return wait(...args);
      mapPlaces();
      addon.setIdle(true);
      try {
        return wait(...args);
      } finally {
        addon.setIdle(false);
      }
    };
  });
}

function install() {
  let seesPool = false;
  const watchPool = () => {
    if (seesPool || !findsStalls) return;
    seesPool = true;
    require('./watch/pool').install();
  };
  const findsStalls = addon.watchLoop(threadId, OWN_FOLDER, () => {
    watchPool();
    mapPlaces();
  });
  // A program that is not being recorded need not load the modules that this patches.
  if (gate[0] !== 0) watchPool();
  process.on('exit', mapPlaces);
  if (!isMainThread) excuseWaitsForWork();
}

module.exports = { install };
