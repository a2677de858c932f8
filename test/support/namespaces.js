'use strict';

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');

/**
 * Options for a test that runs `unshare FLAGS`. Where the system forbids that, the test is
 * skipped, and test/run.js says so when it ends.
 */
function needsNamespaces(flags) {
  const { status, stderr, error } = spawnSync('unshare', [flags, 'true'], { encoding: 'utf8' });
  if (status === 0) return {};
  const reason = `this system does not allow "unshare ${flags}": ${error ?? stderr.trim()}`;
  if (process.env.TEST_SKIP_LOG) fs.appendFileSync(process.env.TEST_SKIP_LOG, `${reason}\n`);
  return { skip: reason };
}

module.exports = { needsNamespaces };
