'use strict';

// Runs the page's CommonJS modules, which native/reader/view/page_files.c joins into one script.

/** The modules are at most one folder deep. */
const STEP_UP = /\/[^/]+\/\.\./;

/** @param {Record<string, (module: object, require: Function) => void>} modules By path. */
module.exports = (modules) => {
  /** @type {Record<string, { exports?: unknown }>} */
  const loaded = {};
  /** @param {string} path */
  const load = (path) => {
    /** @param {string} name */
    const require = (name) =>
      load(`${path}/../${name}`.replace(STEP_UP, '').replace(STEP_UP, '').replace('/./', '/'));
    if (!loaded[path]) modules[path]((loaded[path] = {}), require);
    return loaded[path].exports;
  };
  addEventListener('DOMContentLoaded', () => load('/main'));
};
