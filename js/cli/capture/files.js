'use strict';

// Takes the files of a finished capture out of the control directory, for --raw.

const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');

const { Reader } = require('../../reader/reader');
const { CommandError, causeOf } = require('../errors');
const { counted, say } = require('../messages');

const CLOSE_TIMEOUT_MS = 2000;

/** @param {string} word As a shell needs it. */
const shellWord = (word) =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** @param {string} file */
function isLive(file) {
  const reader = new Reader([file], { skipParents: true, follow: true });
  try {
    return reader.files().some(({ state }) => state === 'live');
  } finally {
    reader.close();
  }
}

/**
 * A copy of a file that its process has not closed yet would read as that of a killed one.
 *
 * @param {string} from
 * @param {string} to
 * @param {number} deadline
 */
async function linkOrCopy(from, to, deadline) {
  try {
    fs.linkSync(from, to);
  } catch {
    while (performance.now() < deadline && isLive(from)) await sleep(5);
    fs.copyFileSync(from, to);
  }
}

/**
 * @param {string} dir
 * @param {string[]} names
 * @param {string} target A directory that exists.
 */
async function keepFiles(dir, names, target) {
  const deadline = performance.now() + CLOSE_TIMEOUT_MS;
  let lentCount = 0;
  for (const name of names) {
    const [from, to] = [path.join(dir, name), path.join(target, name)];
    try {
      if (fs.lstatSync(from).isSymbolicLink()) {
        // It is still being written, so a copy could be torn.
        lentCount++;
        if (!fs.existsSync(to)) fs.symlinkSync(fs.readlinkSync(from), to);
      } else {
        await linkOrCopy(from, to, deadline);
      }
    } catch (error) {
      throw new CommandError(`cannot write ${to}: ${causeOf(error)}`);
    }
  }
  if (lentCount > 0) {
    const lenders = counted(lentCount, 'process', 'processes');
    say(`${target} only links to the own recording of ${lenders}, which can go on changing`);
  }
  say(`next: hitrace report ${shellWord(target)}`);
}

module.exports = { keepFiles };
