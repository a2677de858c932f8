'use strict';

// `hitrace/register`: the async hooks, and each integration in turn.

const fs = require('node:fs');
const path = require('node:path');
const { unavailable } = require('./binding');
const { perThread } = require('./per-thread');
const { warnOnce } = require('./warn');

require('./hooks');

const dir = path.join(__dirname, 'integrations');

perThread('register', () => {
  if (unavailable !== undefined || !fs.existsSync(dir)) return;
  for (const name of fs.readdirSync(dir).filter((file) => file.endsWith('.js'))) {
    try {
      require(path.join(dir, name)).install?.();
    } catch (error) {
      warnOnce(name, `could not install ${name}: ${error}`);
    }
  }
});
