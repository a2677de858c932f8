'use strict';

// Reads the sender's variables, by the same rules as the traced program's.

const { loadAddon } = require('../../support/native-dir');

/** @typedef {{ name: string, value: string }} Setting */

/**
 * @param {string} name
 * @returns {Setting | undefined} An empty variable counts as unset.
 */
function setting(name) {
  const typed = process.env[name];
  const value = typed && loadAddon('hitrace_reader').tidyValue(typed).trim();
  return value ? { name, value } : undefined;
}

/**
 * @param {Setting} found
 * @returns {string} The path that it stands for.
 * @throws {Error} Whose message is the cause.
 */
const pathOf = ({ name }) => loadAddon('hitrace_reader').parsePath(process.env[name]);

module.exports = { pathOf, setting };
