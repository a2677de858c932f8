'use strict';

// Child processes join the chain that starts them, and each `send` carries its own.

const { getRoot } = require('../context/current');
const { isSwitchedOn } = require('../support/settings');
const { whenLoaded } = require('./builtins');

function install() {
  const inherited = process.env.TRACEPARENT;
  if (isSwitchedOn('HITRACE_CHILDREN')) {
    if (process.env.TRACESTATE) require('./children/environment').inheritTracestate();
    whenLoaded('child_process', () => require('./children/spawn').traceSpawns(inherited));
    if (getRoot().isInherited) require('./servers').detachConnections();
  }
  if (isSwitchedOn('HITRACE_IPC')) {
    // In a worker, `process.channel` throws.
    if ('_send' in process) require('./children/ipc').traceParent();
    whenLoaded('child_process', () => require('./children/ipc').traceChildren());
  }
}

module.exports = { install };
