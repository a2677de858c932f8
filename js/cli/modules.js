'use strict';

// Commands, formats and hooks are found by their file names and loaded only when used.

const fs = require('node:fs');
const path = require('node:path');

/** @typedef {'commands' | 'formats' | 'record-hooks'} Kind */

/**
 * @param {Kind} kind
 * @returns {string[]}
 */
function listModules(kind) {
  const dir = path.join(__dirname, kind);
  const files = fs.existsSync(dir) ? fs.readdirSync(dir).sort() : [];
  return files.filter((file) => file.endsWith('.js')).map((file) => path.basename(file, '.js'));
}

/**
 * @param {Kind} kind
 * @param {string} name One that `listModules` gave.
 * @returns {any}
 */
function loadModule(kind, name) {
  return require(path.join(__dirname, kind, `${name}.js`));
}

module.exports = { listModules, loadModule };
