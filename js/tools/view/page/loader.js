'use strict';

// Runs the page's CommonJS modules, which native/reader/view/page_files.c joins into one script.

/** @param {Record<string, (module: object, require: Function) => void>} modules By path. */
module.exports = (modules) => {
  /** @type {Record<string, { exports?: unknown }>} */
  const loaded = {};
  /** @param {string} path */
  const load = (path) => {
    /** @param {string} name */
    const require = (name) => load(new URL(name, `https://page${path}`).pathname);
    if (!loaded[path]) modules[path]((loaded[path] = {}), require);
    return loaded[path].exports;
  };
  addEventListener('DOMContentLoaded', () => load('/main'));
};
