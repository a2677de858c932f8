'use strict';

const { printable } = require('../reader/wording');
const { clearProgress } = require('./progress');

/** @param {string} message One line for stderr. It is escaped here. */
function say(message) {
  clearProgress();
  process.stderr.write(`hitrace: ${printable(message)}\n`);
}

/**
 * @param {string} word
 * @returns {string} The word as a shell needs it, for commands that we suggest.
 */
function shellWord(word) {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

module.exports = { say, shellWord };
