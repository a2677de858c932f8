'use strict';

const { clearProgress } = require('./progress');

/**
 * Escapes whatever could break a line or steer a terminal.
 *
 * @param {string} text
 */
function printable(text) {
  return text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0);
    const short = { '\n': '\\n', '\r': '\\r', '\t': '\\t' }[character];
    const [mark, width] = code < 0x80 ? ['x', 2] : ['u', 4];
    return short ?? `\\${mark}${code.toString(16).padStart(width, '0')}`;
  });
}

/** @param {string} message One line for stderr. It is escaped here. */
function say(message) {
  clearProgress();
  process.stderr.write(`hitrace: ${printable(message)}\n`);
}

/**
 * @param {number} count
 * @param {string} noun
 * @param {string} [plural]
 * @returns {string} Such as "1,200 events".
 */
function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString('en-US')} ${count === 1 ? noun : plural}`;
}

/**
 * @param {string} word
 * @returns {string} The word as a shell needs it, for commands that we suggest.
 */
function shellWord(word) {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

module.exports = { printable, say, counted, shellWord };
