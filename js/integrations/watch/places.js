'use strict';

// Looks up the places in recorded stacks in the source maps that Node has.

const { findSourceMap } = require('node:module');
const { addon } = require('../../core/binding');

/**
 * Early releases of Node 20 parse the whole map again for each look-up.
 *
 * @type {Map<string, import('node:module').SourceMap | undefined>}
 */
const maps = new Map();

/**
 * @param {string} script
 * @param {number} line Counts from 1, as does the column.
 * @param {number} column
 */
function mapPlace(script, line, column) {
  if (!maps.has(script)) maps.set(script, findSourceMap(script));
  const entry = maps.get(script)?.findEntry(line - 1, column - 1);
  // The nearest entry can be of an earlier line, which says nothing about this one.
  if (entry === undefined || !('originalSource' in entry) || entry.generatedLine !== line - 1) {
    return;
  }
  const { originalSource, originalLine, originalColumn } = entry;
  if (typeof originalSource !== 'string') return;
  addon.recordPlace(script, line, column, originalSource, originalLine + 1, originalColumn + 1);
}

function mapPlaces() {
  for (let place = addon.nextPlace(); place !== undefined; place = addon.nextPlace()) {
    try {
      mapPlace(place[0], place[1], place[2]);
    } catch {
      // A broken map leaves the place as it is.
    }
  }
  maps.clear();
}

module.exports = { mapPlaces };
