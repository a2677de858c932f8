'use strict';

// Has the core watch this thread's event loop, and tells it what only JS knows.

const path = require('node:path');
const { isMainThread, threadId } = require('node:worker_threads');
const { addon } = require('../core/binding');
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
  addon.watchLoop(threadId, OWN_FOLDER, mapPlaces);
  process.on('exit', mapPlaces);
  if (!isMainThread) excuseWaitsForWork();
}

module.exports = { install };
