'use strict';

// Runs programs that log or write app events, and reads what they wrote.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { node, scratchPath, script, succeeds } = require('./programs');

const LINE =
  /^\d\d-\d\d \d\d:\d\d:\d\d\.\d{3} +(?<pid>\d+)-(?<tid>\d+) +(?<source>[AC][\dA-F]{5}\/.*?) {2,}\S+ {2,}(?<level>[DIWEF]) {2}(?:\[(?<chain>[\da-f]{15})(?: (?<span>[\da-f]+) (?<parent>[\da-f]+))?\])?(?<message>.*)$/;

function linesOf(text) {
  assert.ok(text === '' || text.endsWith('\n'), 'the last line is whole');
  return text.split('\n').slice(0, -1);
}

/** Every line must have the log's layout. */
const parseLog = (text) =>
  linesOf(text).map((line) => ({ ...(LINE.exec(line) ?? assert.fail(line)).groups }));

const messagesOf = (text) => parseLog(text).map(({ message }) => message);
const parseJsonLines = (text) => linesOf(text).map((line) => JSON.parse(line));

/** Writes a program that calls `main` with hitrace's exports and `assert`. It must finish. */
const program = (main) =>
  script(`process.exitCode = 70;
    Promise.resolve((${main})({ ...require('hitrace'), assert: require('node:assert/strict') }))
      .then(() => { process.exitCode = 0; });`);

/** Runs such a program, which must succeed. Adds its event directory, `dir`, to the result. */
async function runs(main, env = {}) {
  const dir = env.HITRACE_EVENT_DIR ?? scratchPath('-events');
  const exited = node([program(main)], { env: { HITRACE_EVENT_DIR: dir, ...env } });
  return { ...(await succeeds(exited)), dir };
}

const storedIn = (dir) =>
  fs
    .readdirSync(dir)
    .flatMap((name) => parseJsonLines(fs.readFileSync(path.join(dir, name), 'utf8')));

module.exports = { linesOf, messagesOf, parseJsonLines, parseLog, program, runs, storedIn };
