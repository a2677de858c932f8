'use strict';

// Small recordings with every kind of record, in the packed form of support/files.h.

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const handmade = require('../support/handmade');

const { CHUNK_SIZE, HEADER_SIZE, asyncBegin, asyncEnd, begin, counter, end, link, log } = handmade;
const ODD_TEXT = 'a"b\\c|<d>\n\0é\u2028😀  [0123456789abcde]#';
const [SUBMIT, RUN, PARENT, FOLLOWS] = [1, 2, 3, 4];

const hex = (digits) => Buffer.from(digits.replaceAll(' ', ''), 'hex');

/** What handmade.js does not write. They go at the end of a file's first chunk. */
const OTHER_RECORDS = [
  '02 00 1800 07000000 776f726b657200000000000000000000', // THREAD
  '01 00 1400 0077dad7e8000000 00009e1869d05e1a', // TIME
  '05 00 0c00 0030000040000000', // SPAN
  '12 13 2800 00000000 0000 0300 0900000000000000' + // a tracepoint, with attributes
    '06 01 0200 6b 7676  07 01 0800 6e 0100000000000080',
  '13 13 1000 10000000 0000 0000 09000000', // its end, in the short form
  '16 03 2000 20000000 0000 0000 0100000000000000 01 00 0200 6464 03 00 0200 7b7d', // APP
  '17 03 2800 30000000 0000 0400 0500000000000000' + // LINK, with a trace id
    '08 00 1000 0100000000000000 0200000000000000',
  '0f 00 0400  30 00 0800 00000000', // types of the future
].map(hex);

const root = { chain: 1n, traceHigh: 7 };
const child = { ...root, span: 1 };
const grandchild = { ...root, span: 2, parent: 1 };

const SERVER = [
  [
    link(1, PARENT, 77, root),
    asyncBegin(2, 'GET', 1, { ...root, own: true, ownsSpan: true, detail: 1, category: 'http' }),
    begin(3, ODD_TEXT, { ...root, args: ODD_TEXT }),
    link(4, SUBMIT, 1, child),
    log(5, 'tag', ODD_TEXT, root),
    end(6, root),
  ],
  {
    writer: 1,
    events: [link(7, RUN, 1, child), begin(8, 'work', grandchild), counter(9, 'n', -1)],
  },
  [
    asyncEnd(60, '', 1, { ...root, own: true, failed: true, error: 'broke', rename: 'GET /' }),
    counter(61, 'real', 0x7ff8000000000000n, { real: true }),
    log(62, 'tag', '<THREAD,CS,[1 0 0]> sent', { detail: 0x304 }),
  ],
];
const CLIENT = [
  [
    link(1, FOLLOWS, 5, { chain: 2n }),
    asyncBegin(2, 'fetch', 1, { chain: 2n, detail: 2 }),
    begin(3, 'outer'),
    begin(4, 'inner'),
    end(5),
  ],
  { ordinal: 2, followsDrop: 1, events: [end(70), asyncEnd(71, 'fetch', 1, { chain: 2n })] },
];

function withoutPadding(bytes) {
  return bytes.subarray(0, bytes.findLastIndex((byte) => byte !== 0) + 1);
}

function packFile(chunks, options, extra = []) {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'hitrace-fuzz-'));
  const file = fs.readFileSync(handmade.writeRecording(dir, chunks, options));
  fs.rmSync(dir, { recursive: true });
  const pieces = [withoutPadding(file.subarray(0, HEADER_SIZE)), '~~~p'];
  for (let at = HEADER_SIZE; at < file.length; at += CHUNK_SIZE) {
    const used = file.subarray(at, at + file.readUInt32LE(at + 8));
    pieces.push(used, ...(at === HEADER_SIZE ? extra : []), '~~~s');
  }
  return pieces;
}

function recordings() {
  const server = (options) => packFile(SERVER, { key: 1, ...options }, OTHER_RECORDS);
  const client = (options) => packFile(CLIENT, { key: 2, ...options });
  const ring = { overwritten: 3, overwrittenAt: 1, dropped: 1 };
  return [
    server(),
    [...server({ state: 'killed', ...ring }), '~~~l'],
    [...server({ state: 'stopped' }), '~~~f', ...client({ processKey: 1, startedAt: 50 })],
    [...client({ state: 'killed' }), '~~~f', ...server({ boot: 'second', wallStepMs: 5 })],
  ].map((pieces) => Buffer.concat(pieces.map((piece) => Buffer.from(piece))));
}

module.exports = { ODD_TEXT, hex, recordings };
