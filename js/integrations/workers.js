'use strict';

// Workers join the chain that makes them, and each `postMessage` carries its own.

const { isSwitchedOn } = require('../support/switches');

function install() {
  if (!isSwitchedOn('HITRACE_WORKERS')) return;
  const { joinParent, traceNewWorkers } = require('./workers/start');
  require('./workers/ports').tracePorts();
  traceNewWorkers();
  joinParent();
}

module.exports = { install };
