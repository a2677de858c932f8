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
 * @returns {() => void} Turns it off, the first time.
 */
function turnOn(name, dir) {
  const exports = Module.createRequire(`${dir}/`)(`@opentelemetry/${PREFIX}${name}`);
  const Instrumentation = Object.values(exports).find(
    (/** @type {any} */ value) => typeof value?.prototype?.setTracerProvider === 'function',
  );
  const ours = new Instrumentation();
  ours.setTracerProvider(require('../otel/provider').tracerProvider());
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
  return turnOff;
}

/** @param {Map<string, string>} found */
function turnOnInstrumentations(found) {
  const wanted = [...found].filter(([name]) => isWanted(name));
  if (wanted.length === 0 || disabled.has('opentelemetry') || !isSwitchedOn('HITRACE_OTEL')) return;
  const { hasSdk, watchSdk } = require('../otel');
  if (hasSdk()) return;
  for (const [name, dir] of wanted) {
    try {
      // An SDK's exports must be what they would be without us.
      watchSdk(turnOn(name, dir));
    } catch (error) {
      warnOfFault(name, error);
    }
  }
  // Their hook is on `require`, so it must be shown the CommonJS files that `import` loads.
  watchImports((module) => module.require(module.filename));
}

module.exports = { findInstrumentations, turnOnInstrumentations };
