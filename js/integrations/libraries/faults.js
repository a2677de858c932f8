'use strict';

const { warnOnce } = require('../../support/warn');

/**
 * @param {string} library Its name in list.js.
 * @param {unknown} error Thrown by our own work on an object that was not as we expected.
 */
function warnOfFault(library, error) {
  const cause = error instanceof Error ? error.message : typeof error;
  const remedy = `HITRACE_DISABLE=${library} leaves it out`;
  warnOnce(`library ${library}`, `could not trace ${library}: ${cause}. ${remedy}`);
}

module.exports = { warnOfFault };
