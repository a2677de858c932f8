'use strict';

/** @type {import('../commands/export').Format} */
module.exports = {
  summary: 'The log lines of all processes, in time order',
  extensions: ['.log'],
  skipParents: true,
  pieces: (reader) => reader.export('log'),
};
