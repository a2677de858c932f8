'use strict';

// Connects the integrations of libraries/list.js to the app's libraries. An integration's file
// is loaded only once its library shows itself, so that an app pays for what it uses.

const { subscribe, unsubscribe } = require('node:diagnostics_channel');
const { warnOnce } = require('../support/warn');
const { disabled, warnOfUnknownNames } = require('./libraries/disabled');
const { warnOfFault } = require('./libraries/faults');
const { grpc } = require('./libraries/grpc-streams');
const { findInstrumentations, turnOnInstrumentations } = require('./libraries/instrumentations');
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
 * @property {boolean} [channelsAreForBundles] Whether `modules` does all that `channels` does, and
 *   takes over once a file of the library is seen.
 */

/** One library's integration, from before its file is loaded. */
class Connection {
  /** @type {Integration | undefined} */
  #integration;
  /** @type {Map<string, (message: unknown) => void>} */
  #subscribers = new Map();

  /**
   * @param {string} name
   * @param {Library} library
   */
  constructor(name, library) {
    this.name = name;
    this.library = library;
    for (const channel of library.channels ?? []) this.#subscribe(channel);
  }

  /** @param {string} channel */
  #subscribe(channel) {
    if (this.#subscribers.has(channel)) return;
    /** @param {unknown} message */
    const subscriber = (message) => {
      // Node would turn our error into an uncaught exception.
      try {
        this.#load().channels?.[channel](message);
      } catch (error) {
        warnOfFault(this.name, error);
      }
    };
    this.#subscribers.set(channel, subscriber);
    subscribe(channel, subscriber);
  }

  #unsubscribeAll() {
    for (const [channel, subscriber] of this.#subscribers) unsubscribe(channel, subscriber);
    this.#subscribers.clear();
  }

  #load() {
    if (this.#integration !== undefined) return this.#integration;
    // In case it throws.
    this.#integration = {};
    this.#integration = this.library.load();
    for (const channel of Object.keys(this.#integration.channels ?? {})) this.#subscribe(channel);
    return this.#integration;
  }

  /** @param {Package} found */
  #isKnown({ name, major, version }) {
    const [oldest, newest] = this.library.packages?.[name] ?? [0, 0];
    if (major >= oldest && major <= newest) return true;
    // An older copy has no channels, and often sits beside one that we know.
    if (major > newest) this.#unsubscribeAll();
    const known = oldest === newest ? `version ${oldest}` : `versions ${oldest} to ${newest}`;
    const message = `${name} ${version} is not traced: hitrace knows ${known}`;
    warnOnce(`library ${this.name}`, `${message}. HITRACE_DISABLE=${this.name} silences this`);
    return false;
  }

  /** @type {import('./libraries/modules').OnFile} */
  onFile = (found, file, exports) => {
    try {
      if (!this.#isKnown(found)) return undefined;
      const { modules, channelsAreForBundles } = this.#load();
      if (channelsAreForBundles) this.#unsubscribeAll();
      return modules?.[`${found.name}/${file}`]?.(exports, found);
    } catch (error) {
      warnOfFault(this.name, error);
      return undefined;
    }
  };
}

function install() {
  const wanted = Object.entries(LIBRARIES).filter(([name]) => !disabled.has(name));
  /** @type {Map<string, import('./libraries/modules').OnFile>} */
  const watchers = new Map();
  for (const [name, library] of wanted) {
    const { onFile } = new Connection(name, library);
    for (const key of Object.keys(library.packages ?? {})) watchers.set(key, onFile);
  }
  watchPackages(watchers);
  for (const esModule of wanted.flatMap(([, library]) => library.esModules ?? [])) {
    loadEsModule(esModule, watchers.get(esModule.package));
  }
  grpc.tracesServers = !disabled.has('grpc');
  const instrumentations = findInstrumentations();
  warnOfUnknownNames([...instrumentations.keys()]);
  turnOnInstrumentations(instrumentations);
}

/** The names in HITRACE_DISABLE. */
const disabledNames = () => disabled;

module.exports = { disabledNames, install };
