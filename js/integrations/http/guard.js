'use strict';

const { subscribe } = require('node:diagnostics_channel');
const { warnOnce } = require('../../support/warn');

/** @param {unknown} error Thrown by our own work on an object that was not as we expected. */
function warnOfFault(error) {
  const cause = error instanceof Error ? error.message : typeof error;
  warnOnce('http', `could not trace an HTTP request: ${cause}`);
}

/**
 * Node would turn an error in `listener` into an uncaught exception.
 *
 * @param {string} channel
 * @param {(message: any) => void} listener
 */
function subscribeSafely(channel, listener) {
  subscribe(channel, (message) => {
    try {
      listener(message);
    } catch (error) {
      warnOfFault(error);
    }
  });
}

module.exports = { subscribeSafely, warnOfFault };
