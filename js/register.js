'use strict';

// `hitrace/register`: the async hooks, and each integration in turn.

const fs = require('node:fs');
const path = require('node:path');
const { perThread } = require('./support/per-thread');
const { warnOnce } = require('./support/warn');

const INTEGRATIONS = [
  'addons',
  'children',
  'fetch',
  'http-client',
  'http-fastify',
  'http-server',
  'http2',
  'libraries',
  'otel',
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

function installAll() {
  if (require('./core/binding').unavailable !== undefined) return;
  require('./context/hooks');
  for (const name of INTEGRATIONS) {
    try {
      require(`./integrations/${name}.js`).install();
    } catch (error) {
      warnOnce(name, `could not install the ${name} integration: ${error}`);
    }
  }
}

if (!isOurCommand()) perThread('register', installAll);
