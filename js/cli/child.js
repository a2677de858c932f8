'use strict';

// Runs a user's command in our place: it gets our signals, and we get its fate.

const { spawn } = require('node:child_process');
const fs = require('node:fs');
const { signals } = require('node:os').constants;

/** @type {NodeJS.Signals[]} */
const FORWARDED = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2'];
const SIGNAL_STATUS_BASE = 128;

/** @typedef {{ status: number, signal: NodeJS.Signals | null }} Fate */

/**
 * A terminal sends Ctrl-C and Ctrl-\ to its whole foreground group, child included. Many servers
 * take a second one as an order to skip their clean-up.
 *
 * @param {NodeJS.Signals} signal
 */
function camePerhapsFromKeyboard(signal) {
  if (signal !== 'SIGINT' && signal !== 'SIGQUIT') return false;
  try {
    const stat = fs.readFileSync('/proc/self/stat', 'latin1');
    const [, , group, , , foregroundGroup] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return group === foregroundGroup;
  } catch {
    return false;
  }
}

/**
 * @param {string[]} command
 * @param {NodeJS.ProcessEnv} env
 * @returns {Promise<Fate>} Rejects if the command could not be started.
 */
async function runChild([program, ...args], env) {
  /** @type {import('node:child_process').ChildProcess} */
  let child;
  const forward = (/** @type {NodeJS.Signals} */ signal) => {
    if (!camePerhapsFromKeyboard(signal)) child.kill(signal);
  };
  for (const signal of FORWARDED) process.on(signal, forward);
  try {
    child = spawn(program, args, { env, stdio: 'inherit' });
    return await new Promise((resolve, reject) => {
      child.on('error', (error) => child.pid === undefined && reject(error));
      child.on('exit', (code, signal) => {
        resolve({ status: signal ? SIGNAL_STATUS_BASE + signals[signal] : (code ?? 1), signal });
      });
    });
  } finally {
    for (const signal of FORWARDED) process.off(signal, forward);
  }
}

/**
 * Dies of the signal that killed the child, since shells and supervisors tell that from an exit.
 * Signals that would dump our core, or that Node takes for itself, become only a status.
 *
 * @param {Fate} fate
 */
function shareFate({ signal }) {
  if (!signal || !['SIGHUP', 'SIGINT', 'SIGTERM', 'SIGKILL', 'SIGUSR2'].includes(signal)) return;
  process.once('exit', () => process.kill(process.pid, signal));
}

module.exports = { runChild, shareFate };
