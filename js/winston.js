'use strict';

// `hitrace/winston`.

const { label, stampEntries } = require('./integrations/libraries/loggers/winston-ids');
const { warnOnce } = require('./support/warn');

const LOGGER_FILE = /[\\/]winston[\\/]lib[\\/]winston[\\/]logger\.js$/;

/** The class of every copy of winston that is loaded, or is within our reach. */
function findLoggerClasses() {
  const files = Object.keys(require.cache ?? {}).filter((file) => LOGGER_FILE.test(file));
  const classes = files.map((file) => require.cache[file]?.exports);
  try {
    if (classes.length === 0) classes.push(require('winston').Logger);
  } catch {
    // Winston is not our dependency.
  }
  return classes.filter((Logger) => typeof Logger?.prototype?.write === 'function');
}

/** @type {typeof import('./types/winston').format} */
function format() {
  const classes = findLoggerClasses();
  if (classes.length === 0) {
    warnOnce('winston', 'hitrace/winston adds no ids: load winston before you call format()');
  }
  classes.forEach(stampEntries);
  return { transform: label };
}

module.exports = { format };
