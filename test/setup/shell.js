'use strict';

const { spawnSync } = require('node:child_process');
const path = require('node:path');

const root = path.join(__dirname, '..', '..');

/** Runs a command at the top of the repository, and returns whether it succeeded. */
function attempt(command, args, options = {}) {
  return spawnSync(command, args, { cwd: root, stdio: 'inherit', ...options }).status === 0;
}

/** Runs a command that must succeed. Shows its standard output only if it does not. */
function quietly(command, args, options = {}) {
  const { status, stdout, error } = spawnSync(command, args, {
    cwd: root,
    stdio: ['ignore', 'pipe', 'inherit'],
    maxBuffer: Infinity,
    ...options,
  });
  if (status === 0) return;
  process.stderr.write(stdout ?? '');
  throw new Error(`this failed: ${[command, ...args].join(' ')}\n${error?.message ?? ''}`.trim());
}

module.exports = { root, attempt, quietly };
