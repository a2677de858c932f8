'use strict';

// Has the core watch this thread's event loop, and tells it what only JS knows.

const { addon } = require('../core/binding');
const { gate } = require('../core/shared');
const { isMainThread } = require('../support/threads');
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
  // A program that is never recorded keeps its signal handlers.
  let isRecorded = false;
  const onRecording = () => {
    if (!isRecorded) addon.watchDeaths();
    isRecorded = true;
  };
  if (gate[0] !== 0) onRecording();
  watchErrors();

  const threadId = isMainThread ? 0 : require('node:worker_threads').threadId;
  const findsStalls = addon.watchLoop(threadId, OWN_FOLDER, () => {
    onRecording();
    mapPlaces();
  });
  if (findsStalls) require('./watch/pool').install();
  process.on('exit', mapPlaces);
  if (!isMainThread) excuseWaitsForWork();
}

module.exports = { install };
