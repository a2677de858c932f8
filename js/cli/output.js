'use strict';

const fs = require('node:fs');

const { CommandError, causeOf } = require('./errors');
const { clearProgress } = require('./progress');

/** @typedef {Iterable<Uint8Array | string> | AsyncIterable<Uint8Array | string>} Pieces */

/**
 * @param {Pieces} pieces
 * @returns {Promise<boolean>}
 */
async function writeToStdout(pieces) {
  // Each failure also reaches the write's callback.
  if (process.stdout.listenerCount('error') === 0) process.stdout.on('error', () => {});
  for await (const piece of pieces) {
    if (piece.length === 0) continue;
    if (process.stdout.isTTY) clearProgress();
    /** @type {NodeJS.ErrnoException | null | undefined} */
    const error = await new Promise((resolve) => process.stdout.write(piece, resolve));
    if (error?.code === 'EPIPE' || error?.code === 'ECONNRESET') return false;
    if (error) throw new CommandError(`cannot write the output: ${causeOf(error)}`);
  }
  return true;
}

/**
 * @param {Pieces} pieces
 * @param {string} file
 * @returns {Promise<boolean>}
 */
async function writeToFile(pieces, file) {
  if (file.endsWith('.hitrace')) {
    throw new CommandError(`will not write ${file}: only recordings end in .hitrace`);
  }
  let fd;
  try {
    // As private as the recording that it comes from.
    fd = fs.openSync(file, 'w', 0o600);
    for await (const piece of pieces) fs.writeFileSync(fd, piece);
    return true;
  } catch (/** @type {any} */ error) {
    if (error.code === 'EPIPE') return false;
    throw error.syscall ? new CommandError(`cannot write ${file}: ${causeOf(error)}`) : error;
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}

/**
 * Writes pieces one at a time, so a slow pipe slows their maker down.
 *
 * @param {Pieces} pieces
 * @param {string} [file] Stdout if missing or "-".
 * @returns {Promise<boolean>} False if the pipe was closed early, which is no failure.
 */
async function writeOutput(pieces, file = '-') {
  try {
    return await (file === '-' ? writeToStdout(pieces) : writeToFile(pieces, file));
  } finally {
    clearProgress();
  }
}

module.exports = { writeOutput };
