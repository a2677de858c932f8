'use strict';

// Inputs for watch_fuzz.c: a note for each cause of death, then one record of each type.

const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const number = (value, size) => Buffer.from(BigInt64Array.of(BigInt(value)).buffer, 0, size);
const field = (tag, key, value) => bytes([tag, key.length], number(value.length, 2), key, value);
const frame = (name, script) => field(25, name, bytes(number(7, 4), number(3, 4), script));
const record = (type, detail, fields) =>
  bytes([type, detail, 0, 1], number(3e7, 4), number(2e7, 8), [fields.length], fields);

const frames = bytes(frame('spin', 'file:///a%20b/app.js'), frame('', '\0\0'));
const times = field(24, '', bytes(...[1e6, 2e7, 1e6, 1e6, 1].map((value) => number(value, 8))));
const native = bytes(field(26, 'build id', '/bin/sh'), field(27, '\0', number(0x5000, 4)));
const records = bytes(
  record(0, 1, bytes(times, frames)),
  record(2, 0, frames),
  record(4, 0, frames),
  record(
    5,
    8,
    bytes(field(4, '', 'Error: boom'), field(3, '', '    at async A.b [as c] (/a.js:1:2)')),
  ),
  record(6, 0, frames),
);

module.exports = () =>
  [0, 1, 2, 3, 4].map((cause) =>
    bytes(
      bytes([cause, 0, 0], number(11, 4), [1], number(2e8, 8), [1]),
      bytes(number(native.length, 2), native, records),
    ),
  );
