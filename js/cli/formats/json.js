'use strict';

/** @type {import('../commands/export').Format} */
module.exports = {
  summary: 'Chrome trace JSON, for Perfetto and Chrome DevTools',
  extensions: ['.json'],
  pieces: (reader) => reader.export('json'),
};
