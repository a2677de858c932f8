'use strict';

// How far a follower has got with some directories and one destination. It is kept away from the
// recording, which can be read-only.

const { createHash } = require('node:crypto');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const { loadAddon } = require('../../support/native-dir');
const { SendError } = require('./errors');

/**
 * @typedef {object} Progress See native/reader/send/send.h.
 * @property {string} position The reader's.
 * @property {Buffer} owed
 * @property {Buffer} kept
 * @property {Record<string, number>} missed Overwritten events already reported, by file name.
 */

const VERSION = 1;

function defaultDir() {
  const { STATE_DIRECTORY, XDG_STATE_HOME } = process.env;
  if (STATE_DIRECTORY) return STATE_DIRECTORY.split(':')[0];
  return path.join(XDG_STATE_HOME || path.join(os.homedir(), '.local/state'), 'hitrace');
}

/**
 * The same before the directory exists as after.
 *
 * @param {string} given
 * @returns {string}
 */
function canonical(given) {
  const full = path.resolve(given);
  if (fs.existsSync(full)) return fs.realpathSync(full);
  return path.join(canonical(path.dirname(full)), path.basename(full));
}

/**
 * A new key, encoding or order of directories is still the same job.
 *
 * @param {string[]} paths
 * @param {string} label
 */
function nameFor(paths, label) {
  const job = JSON.stringify([label, ...new Set(paths.map(canonical).sort())]);
  return `send-${createHash('sha256').update(job).digest('hex').slice(0, 16)}`;
}

/** @param {unknown} error */
function unusable(error) {
  const { message } = /** @type {Error} */ (error);
  return new SendError(`cannot keep a checkpoint (${message}); choose a place: --checkpoint DIR`);
}

class Checkpoint {
  #lock;
  #saved = '';

  /**
   * @param {string[]} paths
   * @param {string} label The destination's.
   * @param {string} [dir]
   * @throws {SendError} If it cannot be written, or another process has it.
   */
  constructor(paths, label, dir) {
    try {
      dir ??= defaultDir();
      const stem = path.join(dir, nameFor(paths, label));
      this.file = `${stem}.json`;
      fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
      this.#lock = fs.openSync(`${stem}.lock`, 'a', 0o600);
    } catch (error) {
      throw unusable(error);
    }
    if (loadAddon('hitrace_reader').tryLock(this.#lock)) return;
    this.close();
    throw new SendError(`another 'hitrace send' is already following this recording for ${label}`);
  }

  /**
   * @returns {Progress | undefined} Nothing on the first run.
   * @throws {Error} If it is damaged.
   */
  load() {
    if (!fs.existsSync(this.file)) return undefined;
    const { version, position, owed, kept, missed } = JSON.parse(
      fs.readFileSync(this.file, 'utf8'),
    );
    if (version !== VERSION || typeof position !== 'string') throw new Error('unknown format');
    return {
      position,
      owed: Buffer.from(owed, 'base64'),
      kept: Buffer.from(kept, 'base64'),
      missed: { ...missed },
    };
  }

  /**
   * The rename leaves the old checkpoint or the new one, whenever we are killed.
   *
   * @param {Progress} progress
   */
  save({ position, owed, kept, missed }) {
    const ids = { owed: owed.toString('base64'), kept: kept.toString('base64') };
    const text = JSON.stringify({ version: VERSION, position, missed, ...ids });
    if (text === this.#saved) return;
    try {
      fs.writeFileSync(`${this.file}.new`, text, { mode: 0o600 });
      fs.renameSync(`${this.file}.new`, this.file);
    } catch (error) {
      throw unusable(error);
    }
    this.#saved = text;
  }

  close() {
    fs.closeSync(this.#lock);
  }
}

module.exports = { Checkpoint };
