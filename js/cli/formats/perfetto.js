'use strict';

/** @type {import('../commands/export').Format} */
module.exports = {
  summary: "Perfetto's protobuf, for ui.perfetto.dev",
  extensions: ['.pftrace', '.perfetto-trace'],
  binary: true,
  pieces: (reader) => reader.export('perfetto'),
};
