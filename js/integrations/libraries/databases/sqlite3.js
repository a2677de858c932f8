'use strict';

// sqlite3 queues its work in C++, where nothing tells whose it is. This only gives each callback
// its giver's id.

const { bound, traceMethod } = require('../calls');

const METHODS = {
  Database: 'all close each exec get loadExtension map parallelize prepare run serialize wait',
  Statement: 'all bind each finalize get reset run',
};

/**
 * @param {unknown} _self
 * @param {any[]} args
 */
function bindCallbacks(_self, args) {
  for (const [at, argument] of args.entries()) {
    if (typeof argument === 'function') args[at] = bound(argument);
  }
  return undefined;
}

/** @type {import('../../libraries').Integration} */
module.exports = {
  modules: {
    'sqlite3/lib/sqlite3.js'(exports) {
      for (const [name, keys] of Object.entries(METHODS)) {
        const { prototype } = exports[name];
        for (const key of keys.split(' ')) traceMethod('sqlite3', prototype, key, bindCallbacks);
      }
    },
  },
};
