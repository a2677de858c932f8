'use strict';

// Turns on the @opentelemetry/instrumentation-* packages that the app has installed, for the
// libraries that we do not trace ourselves.

const fs = require('node:fs');
const Module = require('node:module');
const { isSwitchedOn } = require('../../support/settings');
const { override } = require('../patch');
const { disabled } = require('./disabled');
const { warnOfFault } = require('./faults');
const { LIBRARIES } = require('./list');
const { appModuleDirs, watchImports } = require('./modules');

const PREFIX = 'instrumentation-';

/** Besides the rows of the list: those that repeat our slices, and those that trace no library. */
const LEFT_OUT = new Set(
  `http undici fetch express router connect koa nestjs-core mongoose redis-4 fs dns net aws-lambda
  cucumber runtime-node host-metrics xml-http-request document-load long-task user-interaction
  browser-navigation web-exception`.split(/\s+/),
);

/** @type {Record<string, string[]>} The folders of libraries that go by another name. */
const FOLDERS = { 'aws-sdk': ['aws-sdk', '@aws-sdk'], langchain: ['langchain', '@langchain'] };

/** @returns {Map<string, string>} The folder of each, by its name without the prefix. */
function findInstrumentations() {
  const found = new Map();
  for (const scope of appModuleDirs().map((dir) => `${dir}/@opentelemetry`)) {
    for (const entry of fs.existsSync(scope) ? fs.readdirSync(scope) : []) {
      const name = entry.slice(PREFIX.length);
      if (entry.startsWith(PREFIX) && !found.has(name)) found.set(name, `${scope}/${entry}`);
    }
  }
  return found;
}

/** @param {string} name */
function isWanted(name) {
  if (Object.hasOwn(LIBRARIES, name) || LEFT_OUT.has(name) || disabled.has(name)) return false;
  // A bundle of them installs forty, and each takes milliseconds to load.
  const folders = FOLDERS[name] ?? [name];
  /** @param {string} dir */
  const holdsLibrary = (dir) =>
    folders.some((folder) => fs.existsSync(`${dir}/${folder}`)) ||
    // pnpm keeps what the app does not name itself here.
    folders.some((folder) => fs.existsSync(`${dir}/.pnpm/node_modules/${folder}`));
  return appModuleDirs().some(holdsLibrary);
}

/**
 * @param {string} name
 * @param {string} dir
 * @param {(turnOff: () => void) => void} watchSdk
 * @returns {any} The instrumentation.
 */
function turnOn(name, dir, watchSdk) {
  const exports = Module.createRequire(`${dir}/`)(`@opentelemetry/${PREFIX}${name}`);
  const Instrumentation = Object.values(exports).find(
    (/** @type {any} */ value) => typeof value?.prototype?.setTracerProvider === 'function',
  );
  const ours = new Instrumentation();
  ours.setTracerProvider(require('./queries-of-spans').provider);
  let isOn = true;
  const turnOff = () => {
    if (isOn) ours.disable();
    isOn = false;
  };
  // If the app makes one of its own, that one must find the library as it would without us.
  override(
    Instrumentation.prototype,
    'enable',
    (base) =>
      function enable(...args) {
        turnOff();
        return Reflect.apply(base.enable, this, args);
      },
  );
  // An SDK's exports must be what they would be without us.
  watchSdk(turnOff);
  return ours;
}

/**
 * Instrumentations share one hook on `require`, which patches a module only the first time that it
 * sees it. Those that the app makes later need a new one, or they would miss `http` and the like.
 *
 * @param {any} instrumentation The one that made the hook.
 */
function keepHookToOurselves(instrumentation) {
  const Shared = instrumentation._requireInTheMiddleSingleton?.constructor;
  if (Shared !== undefined) Shared._instance = undefined;
}

/** @param {Map<string, string>} found */
function turnOnInstrumentations(found) {
  const wanted = [...found].filter(([name]) => isWanted(name));
  if (wanted.length === 0 || disabled.has('opentelemetry') || !isSwitchedOn('HITRACE_OTEL')) return;
  const { hasSdk, watchRegistry, watchSdk } = require('../otel');
  watchRegistry();
  if (hasSdk()) return;
  const hookMakers = [];
  for (const [name, dir] of wanted) {
    try {
      const before = Module.prototype.require;
      const ours = turnOn(name, dir, watchSdk);
      if (Module.prototype.require !== before) hookMakers.push(ours);
    } catch (error) {
      warnOfFault(name, error);
    }
  }
  hookMakers.forEach(keepHookToOurselves);
  // Their hook is on `require`, so it must be shown the CommonJS files that `import` loads.
  watchImports((module) => module.require(module.filename));
}

module.exports = { findInstrumentations, turnOnInstrumentations };
