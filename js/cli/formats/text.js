'use strict';

/** @type {import('../commands/export').Format} */
module.exports = {
  summary: "Markers as OpenHarmony's ftrace text",
  extensions: ['.txt', '.ftrace'],
  skipParents: true,
  pieces: (reader) => reader.export('text'),
};
