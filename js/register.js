'use strict';

// `hitrace/register`: the async hooks, and each integration in turn.

const fs = require('node:fs');
const path = require('node:path');
const { perThread } = require('./per-thread');
const { warnOnce } = require('./warn');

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
  if (require('./binding').unavailable !== undefined) return;
  require('./hooks');
  const dir = path.join(__dirname, 'integrations');
  for (const name of fs.readdirSync(dir).filter((file) => file.endsWith('.js'))) {
    try {
      require(path.join(dir, name)).install?.();
    } catch (error) {
      warnOnce(name, `could not install ${name}: ${error}`);
    }
  }
}

if (!isOurCommand()) perThread('register', installAll);
