'use strict';

// Loads the addon, or a stand-in that does nothing where the core cannot run.

const { perThread } = require('../support/per-thread');
const { isMainThread } = require('../support/threads');

function mainScriptName() {
  // After `node -e` or `node -`, argv[1] is the program's own argument, which is private.
  const script = process.argv[1];
  const isScript = script?.startsWith('/') && !('_eval' in process);
  return isScript ? script.slice(script.lastIndexOf('/') + 1) : '';
}

/** @returns {{ addon: any, unavailable?: Error & { code?: string } }} */
function load() {
  try {
    const addon = require('../support/native-dir').loadAddon('hitrace');
    addon.setScript(mainScriptName());
    // The gate is not exact until the core has looked for a live capture.
    addon.isRecording();
    return { addon };
  } catch (thrown) {
    const error = /** @type {Error & { code?: string }} */ (thrown);
    const { warnOnce } = require('../support/warn');
    if (error.code === 'ERR_HITRACE_VERSION_CONFLICT') {
      warnOnce(error.code, `${error.message}; this copy will not trace`);
    } else if (error.code !== 'ERR_HITRACE_UNSUPPORTED' && isMainThread) {
      warnOnce('binding', `${error.message}; the program runs untraced`);
    }
    return { addon: require('./inert-addon'), unavailable: error };
  }
}

module.exports = perThread('binding', load);
