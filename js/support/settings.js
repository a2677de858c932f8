'use strict';

// Reads the traced program's variables. The core parses them, by the same rules as its own.

const { loadAddon } = require('./native-dir');
const { warnOnce } = require('./warn');

/**
 * @param {'tidyValue' | 'parseSwitch' | 'parseList'} parser
 * @param {string} variable
 * @returns {any} Undefined if it is unset, or if there is no core and so nothing to set.
 */
function read(parser, variable) {
  const typed = process.env[variable];
  try {
    return typed ? loadAddon('hitrace')[parser](typed) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * A variable's text, without the blanks, quotes and comment that an env file can leave around it.
 *
 * @param {string} variable
 * @returns {string | undefined} Undefined if it is unset or empty.
 */
function setting(variable) {
  return read('tidyValue', variable) || undefined;
}

/**
 * Reads a switch, such as HITRACE_ADDONS=off. Any other value gives a warning and the fallback.
 *
 * @param {string} variable
 * @returns {boolean}
 */
function isSwitchedOn(variable, fallback = true) {
  const isOn = read('parseSwitch', variable);
  if (isOn === undefined && setting(variable) !== undefined) {
    warnOnce(variable, `ignoring ${variable}=${process.env[variable]}: expected on|off`);
  }
  return isOn ?? fallback;
}

/**
 * The items of a list, which commas, semicolons or blanks part.
 *
 * @param {string} variable
 * @returns {string[]}
 */
function listSetting(variable) {
  return read('parseList', variable) ?? [];
}

module.exports = { isSwitchedOn, listSetting, setting };
