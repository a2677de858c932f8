'use strict';

// Writes to stderr through native/cli, which knows whether a line of progress is in the way.

const { loadAddon } = require('../support/native-dir');

/** @typedef {import('../reader/reader').Reader} Reader */

/** @param {string} message One line. It is escaped for us. */
const say = (message) => loadAddon('hitrace_reader').say(message);

/**
 * Cheap enough to call after every piece of work.
 *
 * @param {string} label Such as "Sending".
 * @param {Reader} reader
 */
const showProgress = (label, { addon, handle }) => addon.showProgress(label, handle);

/**
 * Says what could not be read. Call it after reading, when all of that is known.
 *
 * @param {Reader} reader
 * @param {number} [first] How many have been said already.
 * @returns {number} The exit status: 1 if some of the input was unreadable.
 */
const reportProblems = ({ addon, handle }, first = 0) => addon.sayProblems(handle, first);

/** @param {Reader} reader What its recorders could not keep is said. */
const reportLosses = ({ addon, handle }) => addon.sayLosses(handle);

/**
 * @param {number} count
 * @param {string} noun
 * @param {string} [plural]
 * @returns {string} Such as "1,200 events".
 */
function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString('en-US')} ${count === 1 ? noun : plural}`;
}

module.exports = { counted, reportLosses, reportProblems, say, showProgress };
