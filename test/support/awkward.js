'use strict';

// A recording of names that are hard to keep as text.

const { asyncBegin, asyncEnd, begin, counter, log, writeRecording } = require('./handmade');
const { scratchPath } = require('./programs');

const TEXTS = ['"', '\\', 'a\0b', 'a\nb', 'a|b', '</script>', '\x1b[2J', '\x9b2J', '\u202eabc'];
TEXTS.push('請求の処理'.repeat(20), '👩‍👩‍👧 é'.repeat(20));
const INVALID = Buffer.from([0x61, 0xff, 0xed, 0xa0, 0x80]);
const NAN_BITS = 0x7ff8n << 48n;

/** The names as they read back. */
const AWKWARD_NAMES = [...TEXTS, `a${'\ufffd'.repeat(4)}`];

/** In `chain`, each name is a failed slice with its error, and a log line. */
function awkwardRecording(chain) {
  const chunks = [...TEXTS, INVALID].map((name, at) => ({
    threadName: '\x1b[2J\n',
    events: [
      asyncBegin(at, name, at, { chain }),
      log(at, name, name, { chain }),
      asyncEnd(at + 0.5, name, at, { chain, failed: true, error: name }),
    ],
  }));
  const events = [
    counter(20, 'big\n', 2n ** 63n - 1n),
    counter(20, 'nan', NAN_BITS, { real: true }),
    begin(21, 'open\x1b[2J', { chain }),
  ];
  const dir = scratchPath();
  writeRecording(dir, [...chunks, { ...chunks[0], events }]);
  return dir;
}

module.exports = { AWKWARD_NAMES, awkwardRecording };
