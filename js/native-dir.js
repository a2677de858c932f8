'use strict';

const path = require('node:path');

/** The directory that holds libhitrace.so.1 and the two addons. */
const nativeDir = path.join(__dirname, '..', 'build', 'Release');

/**
 * @param {'hitrace' | 'hitrace_reader'} name
 * @returns {any} The addon's exports.
 */
function loadAddon(name) {
  return require(path.join(nativeDir, `${name}.node`));
}

module.exports = { nativeDir, loadAddon };
