'use strict';

// Finds the recording that a command is about, and says what is wrong with it.

const fs = require('node:fs');
const path = require('node:path');

const { lossesOf } = require('../reader/wording');
const { UsageError } = require('./errors');
const { say, shellWord } = require('./messages');

const MAX_LISTED = 5;

/** @param {string} dir */
function entriesOf(dir) {
  try {
    return fs.readdirSync(dir).sort();
  } catch {
    return [];
  }
}

/** @param {string} dir */
function holdsRecording(dir) {
  return entriesOf(dir).some((name) => name.endsWith('.hitrace'));
}

/**
 * With no path given, takes HITRACE_DIR, the working directory, or the only recording in it.
 *
 * @param {string[]} paths From the command line.
 * @returns {string[]}
 */
function findRecordings(paths) {
  for (const dir of paths.filter((given) => !holdsRecording(given))) {
    if (!entriesOf(dir).some((name) => holdsRecording(path.join(dir, name)))) continue;
    say(`for the recordings inside ${dir}, give ${shellWord(dir.replace(/\/+$/, ''))}/*`);
  }
  if (paths.length > 0) return paths;
  const named = [process.env.HITRACE_DIR, '.'].find((dir) => dir && holdsRecording(dir));
  const found = named ? [named] : entriesOf('.').filter(holdsRecording);
  if (found.length === 0) {
    throw new UsageError("no recording here; name its directory, or run 'hitrace record'");
  }
  if (found.length > 1) {
    const listed = found.slice(-MAX_LISTED).map(shellWord).join(', ');
    const more = found.length > MAX_LISTED ? '..., ' : '';
    throw new UsageError(`${found.length} recordings here; name one: ${more}${listed}`);
  }
  say(`reading ${path.normalize(found[0])}`);
  return found;
}

/**
 * Prints what could not be read. Call it after reading, when all of that is known.
 *
 * @param {Pick<import('../reader/reader').Reader, 'problems'>} reader
 * @returns {number} The exit status: 1 if some of the input was unreadable.
 */
function reportProblems(reader) {
  const problems = reader.problems();
  for (const { message } of problems) say(message);
  const harmless = ['ERR_HITRACE_DUPLICATE', 'ERR_HITRACE_LIMIT'];
  return problems.every(({ code }) => harmless.includes(code)) ? 0 : 1;
}

/**
 * Prints what the recorder could not keep.
 *
 * @param {import('../reader/reader').Reader} reader
 */
function reportLosses(reader) {
  for (const file of reader.files()) {
    for (const loss of lossesOf(file)) say(`${file.file}: ${file.name} (pid ${file.pid}) ${loss}`);
  }
}

module.exports = { findRecordings, reportProblems, reportLosses };
