'use strict';

// Connects the integrations of libraries/list.js to the app's libraries. An integration's file
// is loaded only once its library shows itself, so that an app pays for what it uses.

const { subscribe } = require('node:diagnostics_channel');
const { warnOnce } = require('../support/warn');
const { warnOfFault } = require('./libraries/faults');
const { LIBRARIES } = require('./libraries/list');
const { loadEsModule, watchPackages } = require('./libraries/modules');

/** @typedef {import('./libraries/list').Library} Library */
/** @typedef {import('./libraries/modules').Package} Package */

/**
 * What an integration's file exports. An error in any of these functions costs one warning.
 *
 * @typedef {object} Integration
 * @property {Record<string, (message: any) => void>} [channels] By diagnostics channel.
 * @property {Record<string, (exports: any, found: Package) => unknown>} [modules] By package and
 *   file, as in 'pg/lib/client.js'. Called once the file has run. For CommonJS, a result other than
 *   undefined replaces the exports.
 */

/** The names in HITRACE_DISABLE. */
function disabledNames() {
  const names = process.env.HITRACE_DISABLE?.toLowerCase().match(/[^\s,;"']+/g);
  return new Set(names ?? []);
}

/**
 * @param {string} name
 * @param {Library} library
 * @returns {() => Integration} Loads the integration's file, the first time.
 */
function connectChannels(name, { load, channels: firstChannels = [] }) {
  /** @type {Integration | undefined} */
  let integration;
  /** @param {string} channel */
  const listen = (channel) =>
    subscribe(channel, (message) => {
      // Node would turn our error into an uncaught exception.
      try {
        (integration ?? loadOnce()).channels?.[channel](message);
      } catch (error) {
        warnOfFault(name, error);
      }
    });
  function loadOnce() {
    if (integration !== undefined) return integration;
    integration = {};
    integration = load();
    const channels = Object.keys(integration.channels ?? {});
    channels.filter((channel) => !firstChannels.includes(channel)).forEach(listen);
    return integration;
  }
  firstChannels.forEach(listen);
  return loadOnce;
}

/**
 * @param {string} name
 * @param {Package} found
 * @param {[number, number]} majors
 */
function isKnown(name, found, [oldest, newest]) {
  if (found.major >= oldest && found.major <= newest) return true;
  const known = oldest === newest ? `version ${oldest}` : `versions ${oldest} to ${newest}`;
  const message = `${found.name} ${found.version} is not traced: hitrace knows ${known}`;
  warnOnce(`library ${name}`, `${message}. HITRACE_DISABLE=${name} silences this`);
  return false;
}

function install() {
  const disabled = disabledNames();
  /** @type {Map<string, import('./libraries/modules').OnFile>} */
  const watchers = new Map();

  for (const [name, library] of Object.entries(LIBRARIES)) {
    if (disabled.has(name)) continue;
    const load = connectChannels(name, library);
    for (const [packageName, majors] of Object.entries(library.packages ?? {})) {
      watchers.set(packageName, (found, file, exports) => {
        try {
          if (!isKnown(name, found, majors)) return undefined;
          return load().modules?.[`${packageName}/${file}`]?.(exports, found);
        } catch (error) {
          warnOfFault(name, error);
          return undefined;
        }
      });
    }
  }
  watchPackages(watchers);
  for (const { esModules = [] } of Object.values(LIBRARIES)) {
    for (const esModule of esModules) loadEsModule(esModule, watchers.get(esModule.package));
  }
}

module.exports = { disabledNames, install };
