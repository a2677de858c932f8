'use strict';

// For each NAME_fuzz.c: the inputs that it starts from, the longest that it gets, and how many it
// runs in the short pass. Most inputs start with the bytes that choose the target's options.

const { ODD_TEXT, hex, recordings } = require('./recordings');

const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const range = (count) => Array.from({ length: count }, (_, index) => index);

/** Each recording, after each list of options. */
const withRecordings = (options) => () =>
  recordings().flatMap((files) => options.map((bytes) => join(bytes, files)));

const FILTERS = [[0, 0, 0], [1, 4, 9]];
const TRACEPARENT = '0123456789abcdef0fedcba987654321-1122334455667788-01';

module.exports = {
  reader: { runs: 3000, maxSize: 8192, seeds: withRecordings([[0, 5, 49], [1, 12, 50]]) },
  damage: {
    runs: 5000,
    maxSize: 32,
    seeds: () => range(24).map((word) => [word, word * 4, 0xff]),
  },
  damage_ring: {
    runs: 5000,
    maxSize: 32,
    seeds: () => range(24).map((word) => [word, word * 4, 0xff]),
  },
  export: {
    runs: 4000,
    maxSize: 8192,
    seeds: withRecordings(range(5).flatMap((format) => FILTERS.map((rest) => [format, ...rest]))),
  },
  report: {
    runs: 1500,
    maxSize: 8192,
    seeds: withRecordings(range(4).map((choice) => [choice, choice * 30, ...FILTERS[0]])),
  },
  options: {
    runs: 3000,
    maxSize: 400,
    seeds: () =>
      [
        'report dir -a --from=2030-01-31T14:05:00.5+01:00 --name GET* --where a=b --failed',
        'send --idle 1.5s --slower-than=250MS -f --otlp url',
        'record -odir --ring -- node --inspect',
        'diff a b --fail-over 20%',
        'chain [a92ab104a53adf0,1,0]#name',
        `chain {"traceparent":"00-${TRACEPARENT}"}`,
        '-t 5 app',
        'help export',
      ].map((line) => line.replaceAll(' ', '\0')),
  },
  view: {
    runs: 2000,
    maxSize: 8192,
    seeds: withRecordings(FILTERS.flatMap((rest) => [[255, 255, ...rest], [4, 1, ...rest]])),
  },
  send: {
    runs: 2000,
    maxSize: 8192,
    seeds: withRecordings(
      range(3).flatMap((encoding) => [
        [encoding, 1, 0, 0, 0, 0, 2],
        [encoding, 1, 0, 0, 20, 1, 0],
        [encoding, 2, 1, 10, 20, 1, 1],
      ]),
    ),
  },
  position: {
    runs: 1000,
    maxSize: 4096,
    seeds: withRecordings(['hitrace-position 1\nf 1 0 6 0\nw 1 0 1 f0\nf 2 1 7 ffff\n\0']),
  },
  control: {
    runs: 20000,
    maxSize: 64,
    seeds: () => [
      hex('01000000 01000000'),
      hex('02000000 01000000 0100000000000000 00040000 01000000 01000000 01000000 0000'),
    ],
  },
  settings: {
    runs: 5000,
    maxSize: 4096,
    seeds: () => ['ring', ' Debug\n', '64', '67108864', 'é'.repeat(1100)],
  },
  traceparent: {
    runs: 10000,
    maxSize: 600,
    seeds: () => [
      `00-${TRACEPARENT}`,
      ` cc-${TRACEPARENT}-more\t`,
      `00-${'1'.padEnd(32, '0')}-${'1'.padStart(16, '0')}-ff`,
    ],
  },
  tracestate: {
    runs: 5000,
    maxSize: 24000,
    seeds: () => [
      'a=1, b@c= x y ,,\t0/_-*=~',
      range(32).map((index) => `k${index}=${'v'.repeat(index * 8 + 1)}`).join(),
      range(32).map((index) => `k${index}=`.padEnd(128, 'v')).join(),
    ],
  },
  watch: { runs: 3000, maxSize: 2000, seeds: require('./watch-seeds') },
  wire_id: { runs: 20000, maxSize: 32, seeds: () => [hex('0123456789abcde1 0000004000002001')] },
  query: {
    runs: 10000,
    maxSize: 2000,
    seeds: () => [
      join([0], `with a as (select 1) select "a""b", $x$ $$ $x$, E'a' /* /* */ */ from s."t" -- x`),
      join([1], 'insert into `a` values ("x\\"", 0x1f, 1.e-5) /*! 1 */ # c'),
    ],
  },
  log_format: {
    runs: 5000,
    maxSize: 5000,
    seeds: () => [
      '%s %{public}d %{private}5.2f %% %{public}-*.*s %{public}zu',
      "%{public}'+#08llx %Lg %lc %ls %p %m %hhd %jd %n %1$s",
      `${'x'.repeat(4090)}%{public}9999d`,
    ],
  },
  log_value: {
    runs: 10000,
    maxSize: 64,
    seeds: () =>
      range(37).flatMap((ending) => [
        join([ending, 0, 0, 0, 0, 0, 0, 0], hex('00000000000000c0'), 'text'),
        join([ending, 1, 0, 2, 9, 0, 1, 3, 0], hex('0102030405060740'), 'text'),
      ]),
  },
  log_line: {
    runs: 5000,
    maxSize: 2000,
    seeds: () => range(2).map((json) => join([json, 1, 0, 8], ODD_TEXT.repeat(20))),
  },
};
