'use strict';

// What is left of the command on a machine where its binary does not load.

const { spawn } = require('node:child_process');
const { signals } = require('node:os').constants;

const SIGNAL_STATUS_BASE = 128;

/**
 * Says why. An app that is started through `record` must still run.
 *
 * @param {string[]} args
 * @param {string} cause
 * @returns {Promise<number> | number} The exit status.
 */
function runWithoutBinary([command, ...words], cause) {
  const [program, ...args] = words.slice(words.indexOf('--') + 1);
  const canRun = command === 'record' && program && !program.startsWith('-');
  console.error(`hitrace: ${canRun ? `running ${program} untraced: ` : ''}${cause}`);
  if (!canRun) return 1;

  const child = spawn(program, args, { stdio: 'inherit' });
  process.on('SIGTERM', () => child.kill('SIGTERM'));
  // A terminal sends these to the child too.
  for (const signal of ['SIGINT', 'SIGHUP']) process.on(signal, () => {});
  return new Promise((resolve) => {
    child.on('error', (error) => {
      console.error(`hitrace: ${error.message}`);
      resolve(1);
    });
    child.on('exit', (code, signal) => {
      resolve(signal ? SIGNAL_STATUS_BASE + signals[signal] : (code ?? 1));
    });
  });
}

module.exports = { runWithoutBinary };
