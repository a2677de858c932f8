'use strict';

// Has the core watch this thread's event loop, and tells it what only JS knows.

const { isMainThread, threadId } = require('node:worker_threads');
const { addon } = require('../core/binding');
const { gate } = require('../core/shared');
const { replace } = require('./patch');
const { watchErrors } = require('./watch/deaths');
const { OWN_FOLDER } = require('./watch/own-folder');
const { mapPlaces } = require('./watch/places');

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
  // A program that is never recorded keeps its signal handlers, and loads no more modules.
  let isRecorded = false;
  const onRecording = () => {
    if (isRecorded) return;
    isRecorded = true;
    addon.watchDeaths();
    if (findsStalls) require('./watch/pool').install();
  };
  const findsStalls = addon.watchLoop(threadId, OWN_FOLDER, () => {
    onRecording();
    mapPlaces();
  });
  if (gate[0] !== 0) onRecording();
  watchErrors();
  process.on('exit', mapPlaces);
  if (!isMainThread) excuseWaitsForWork();
}

module.exports = { install };
