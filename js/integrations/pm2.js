'use strict';

// In cluster mode, pm2 starts a process with its daemon's environment. The app's own variables
// come as JSON, and are set only after Node has read NODE_OPTIONS and run the preloads.

const { warnOnce } = require('../support/warn');

/** Runs before the core loads, and so before it reads its settings. */
function install() {
  const { pm2_env: given, NODE_OPTIONS = '' } = process.env;
  for (const [name, value] of Object.entries(given === undefined ? {} : JSON.parse(given))) {
    if (/^(HITRACE|OTEL)_/.test(name)) process.env[name] = String(value);
  }
  const [, script, command] = process.argv;
  const isStarting = /\/pm2$/.test(script) && ['start', 'restart', 'reload'].includes(command);
  if (isStarting && /register/.test(NODE_OPTIONS)) {
    const register = require('node:path').join(__dirname, '..', 'register.js');
    warnOnce(
      'pm2',
      "pm2's cluster mode ignores NODE_OPTIONS. To trace its apps, give pm2 " +
        `--node-args '--require ${register}' and set HITRACE_DIR`,
    );
  }
}

module.exports = { install };
