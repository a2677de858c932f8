'use strict';

// Child processes join the chain that starts them, and each `send` carries its own.

const { getRoot } = require('../context/current');
const { isSwitchedOn } = require('../support/switches');

function install() {
  if (isSwitchedOn('HITRACE_CHILDREN')) {
    require('./children/environment').inheritTracestate();
    require('./children/spawn').traceSpawns();
    if (getRoot().isInherited) require('./servers').detachConnections();
  }
  if (isSwitchedOn('HITRACE_IPC')) require('./children/ipc').traceChannels();
}

module.exports = { install };
