'use strict';

// The libraries that hitrace/register traces, by their names in HITRACE_DISABLE.

const { FRAMEWORKS } = require('../frameworks/list');

/**
 * @typedef {object} Library
 * @property {() => import('../libraries').Integration} load
 * @property {string[]} [channels] Those of its diagnostics channels that can be the first to
 *   publish. The others are subscribed to when it loads.
 * @property {Record<string, [number, number]>} [packages] The npm packages whose files it
 *   patches, each with the oldest and newest major version that it knows.
 * @property {import('./modules').EsModule[]} [esModules] Those files that are not CommonJS.
 */

/** @type {Record<string, Library>} */
const LIBRARIES = {
  ...FRAMEWORKS,};

module.exports = { LIBRARIES };
