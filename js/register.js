'use strict';

// `hitrace/register`: the async hooks, and each integration in turn.

const fs = require('node:fs');
const path = require('node:path');
const { perThread } = require('./support/per-thread');
const { warnOnce } = require('./support/warn');

const INTEGRATIONS = [
  'addons',
  'children',
  'http/client',
  'http/fetch',
  'http/http2',
  'http/server',
  'libraries',
  'otel',
  'watch',
  'workers',
];

/** A recorded script can run our own command, which must not write into what it reads. */
function isOurCommand() {
  const main = process.argv[1] ?? '';
  try {
    return (
      /\/(hitrace|main\.js)$/.test(main) &&
      fs.realpathSync(main) === path.join(__dirname, 'cli', 'main.js')
    );
  } catch {
    return false;
  }
}

/** @param {string} name */
function install(name) {
  try {
    require(`./integrations/${name}.js`).install();
  } catch (error) {
    warnOnce(name, `could not install the ${name} integration: ${error}`);
  }
}

function installAll() {
  // Even untraced, the app's children must start.
  install('preloads');
  install('pm2');
  if (require('./core/binding').unavailable !== undefined) return;
  require('./context/current').followCallbacks();
  INTEGRATIONS.forEach(install);
}

if (!isOurCommand()) perThread('register', installAll);
