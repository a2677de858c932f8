'use strict';

const { warnOnce } = require('./warn');

/**
 * Reads an integration's off switch, such as HITRACE_ADDONS=off.
 *
 * @param {string} variable
 */
function isSwitchedOn(variable) {
  const value = process.env[variable]?.trim().toLowerCase() || 'on';
  if (value !== 'on' && value !== 'off') {
    warnOnce(variable, `ignoring ${variable}=${process.env[variable]}: expected on|off`);
  }
  return value !== 'off';
}

module.exports = { isSwitchedOn };
