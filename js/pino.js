'use strict';

// `hitrace/pino`. Pino calls a mixin during the log call, and writes into its result.

const { currentFields } = require('./api/log-fields');

/** @type {typeof import('./types/pino').mixin} */
const mixin = () => currentFields() ?? {};

module.exports = { mixin };
