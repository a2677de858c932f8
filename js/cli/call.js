'use strict';

const path = require('node:path');

const { loadAddon, nativeDir } = require('../support/native-dir');

const root = path.join(__dirname, '..', '..');

/**
 * A command line that C has parsed, and that needs Node to run. Where C ends the command instead,
 * the constructor or a method throws an error whose `status` is the exit status.
 */
class Call {
  /** @param {string[]} args The words after the program's name. */
  constructor(args) {
    this.addon = loadAddon('hitrace_reader');
    const { handle, name, given, words } = this.addon.startCommand(args, {
      version: require('../../package.json').version,
      includeDir: path.join(root, 'native', 'include'),
      libraryDir: nativeDir,
      preload: path.join(root, 'js', 'register.js'),
    });
    this.handle = handle;
    /** @type {string} */
    this.name = name;
    /** @type {{ name: string, value?: string }[]} */
    this.given = given;
    /** @type {string[]} Those that are no options. */
    this.words = words;
    /** @type {Record<string, any>} The last value of each option, or true for a switch. */
    this.values = Object.fromEntries(this.given.map(({ name, value }) => [name, value ?? true]));
  }

  /**
   * @param {string} message What is wrong with the command line.
   * @returns {number} The exit status.
   */
  misuse(message) {
    return this.addon.misuse(this.handle, message);
  }

  /**
   * @param {string} option
   * @returns {number | undefined} Nanoseconds.
   */
  duration(option) {
    const ns = this.addon.durationOption(this.handle, option);
    return ns && Math.min(ns, Number.MAX_SAFE_INTEGER);
  }

  /** The options that choose chains, once C has checked them. */
  query() {
    this.addon.checkQuery(this.handle);
    return {
      /** @type {string | undefined} */
      name: this.values.name,
      where: this.given.flatMap(({ name, value = '' }) => (name === 'where' ? [value] : [])),
      slowerThanNs: this.duration('slower-than'),
      /** @type {boolean | undefined} */
      failed: this.values.failed,
    };
  }

  /** @returns {string[]} The words, or with none the recording that is meant. */
  findRecordings() {
    return this.addon.findRecordings(this.handle);
  }
}

module.exports = { Call };
