'use strict';

// Gives the files of chosen npm packages to their integrations, before the app can use them.
// No loader is involved: on Node 20 one costs a thread, and slows every import.

const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { replace } = require('../patch');

/** @typedef {{ version: string, major: number, minor: number }} Version */
/** @typedef {Version & { name: string, dir: string }} Package */
/** @typedef {(found: Package, file: string, exports: any) => unknown} OnFile */
/** @typedef {{ package: string, file: string, majors: [number, number] }} EsModule */

const PACKAGE_FILE = /^(.*\/node_modules\/((?:@[^/]+\/)?[^/]+))\/(.+)$/;

/** @type {Map<string, Package | undefined>} */
const packagesByDir = new Map();
/** @type {((module: NodeJS.Module) => unknown) | undefined} */
let onImport;

/**
 * @param {string} name
 * @param {string} dir
 */
function packageIn(name, dir) {
  if (!packagesByDir.has(dir)) {
    packagesByDir.set(dir, undefined);
    try {
      const { version } = JSON.parse(fs.readFileSync(`${dir}/package.json`, 'utf8'));
      const [major, minor] = version.split('.').map(Number);
      packagesByDir.set(dir, { name, dir, version, major, minor });
    } catch {
      // Without a version, it is not the package that we know.
    }
  }
  return packagesByDir.get(dir);
}

/** @type {string[] | undefined} */
let moduleDirs;

/** The node_modules folders that the app's main script and working directory can see. */
function appModuleDirs() {
  if (moduleDirs !== undefined) return moduleDirs;
  const starts = [process.cwd()];
  if (process.argv[1] !== undefined && path.isAbsolute(process.argv[1])) {
    starts.unshift(process.argv[1]);
  }
  const dirs = starts.flatMap((start) => /** @type {any} */ (Module)._nodeModulePaths(start));
  return (moduleDirs = [...new Set(dirs)].filter((dir) => fs.existsSync(dir)));
}

/**
 * Watches CommonJS files, whether `require` or `import` asked for them. A hook on `require`, such
 * as require-in-the-middle, misses the second kind, and resolves every request twice.
 *
 * @param {Map<string, OnFile>} watchers By package name.
 */
function watchPackages(watchers) {
  /** @param {NodeJS.Module} module */
  function offer(module) {
    const [, dir, name, file] = PACKAGE_FILE.exec(module.filename) ?? [];
    const onFile = watchers.get(name);
    const found = onFile && packageIn(name, dir);
    const exports = found && onFile(found, file, module.exports);
    if (exports !== undefined) module.exports = exports;
    // Only a file that was required has a parent.
    if (onImport !== undefined && name !== undefined && module.parent === undefined) {
      module.exports = onImport(module);
    }
  }
  replace(
    Module.prototype,
    'load',
    (load) =>
      function (...args) {
        const result = Reflect.apply(load, this, args);
        offer(this);
        return result;
      },
  );
  for (const module of Object.values(require.cache)) if (module?.loaded) offer(module);
}

/** @param {(module: NodeJS.Module) => unknown} listener Gives the exports that `import` gets. */
function watchImports(listener) {
  onImport = listener;
}

/**
 * Loads an ES module now, if the app has it installed. The app's own import then gets the same
 * instance, and so the classes that `onFile` has patched.
 *
 * @param {EsModule} esModule
 * @param {OnFile} [onFile]
 */
function loadEsModule({ package: name, file, majors: [oldest, newest] }, onFile) {
  if (onFile === undefined) return;
  for (const dir of appModuleDirs()) {
    if (!fs.existsSync(`${dir}/${name}/${file}`)) continue;
    const found = packageIn(name, fs.realpathSync(`${dir}/${name}`));
    if (found === undefined || found.major < oldest || found.major > newest) continue;
    const place = `${found.dir}/${file}`;
    /** @param {unknown} exports */
    const offer = (exports) => onFile(found, file, exports);
    if (!process.features.require_module) {
      import(require('node:url').pathToFileURL(place).href).then(offer, () => {});
      continue;
    }
    try {
      // This passes through watchPackages.
      require(place);
    } catch {
      // If the app imports it, the error is the app's to see.
    }
  }
}

module.exports = { appModuleDirs, loadEsModule, watchImports, watchPackages };
