'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { before, test } = require('node:test');
const { buildProgram } = require('../../support/addons');
const { linesOf, messagesOf, parseLog, runs } = require('../../support/logs');
const { exec, fixture, scratchPath, succeeds } = require('../../support/programs');

let logger;
before(() => (logger = buildProgram(fixture('logs/logger.c'))));

const read = (file) => fs.readFileSync(file, 'utf8');

/** Two processes of two threads, each with its own chain, and every line whole and in order. */
function assertFourWriters(text, count, size) {
  const [first, ...lines] = parseLog(text);
  assert.deepEqual([first.source, first.level], ['A0BEEF/fromC', 'W']);
  const writers = lines.map(({ pid, tid, chain }) => `${pid} ${tid} ${chain}`);
  for (const [key, distinct] of Object.entries({ pid: 2, tid: 4, chain: 4 })) {
    assert.equal(new Set(lines.map((line) => line[key])).size, distinct, key);
  }
  const message = (_, index) => `${String(index).padStart(size, '0')} <private>`;
  const expected = Array.from({ length: count }, message);
  for (const writer of new Set(writers)) {
    const own = lines.filter((_, index) => writers[index] === writer);
    assert.deepEqual(own.map((line) => line.message), expected);
  }
}

test('threads and processes share a file, whose lines are not cut', async () => {
  const file = path.join(scratchPath(), 'new/app.log');
  await succeeds(exec(logger, ['lines', '200', '4080'], { env: { HITRACE_LOG: file } }));
  assertFourWriters(read(file), 200, 4080);
});

test('a full pipe waits, even a non-blocking one', async () => {
  const command = '"$0" nonblocking 200 2>&1 | (sleep 0.3; cat)';
  assertFourWriters((await succeeds(exec('sh', ['-c', command, logger]))).stdout, 200, 1000);
});

test('a closed pipe does not kill the program', async () => {
  assert.deepEqual(messagesOf((await succeeds(exec(logger, ['closed']))).stderr), ['heard']);
});

test('a full disk or a size limit gives one warning a process, and no signal', async () => {
  for (const [limit, file] of [['', '/dev/full'], ['ulimit -f 8;', scratchPath('.log')]]) {
    const command = `${limit} exec "$0" lines 20`;
    const exited = exec('sh', ['-c', command, logger], { env: { HITRACE_LOG: file } });
    const warnings = linesOf((await succeeds(exited)).stderr);
    assert.ok(warnings.length === 1 || warnings.length === 2, warnings.join('\n'));
    assert.ok(warnings[0].includes(`lines are being lost: cannot write to ${file}`), warnings[0]);
  }
});

test("a daemon's own file never gets lines through a descriptor that was ours", async () => {
  const [file, own] = [scratchPath('.log'), scratchPath()];
  await succeeds(exec(logger, ['daemon', own], { env: { HITRACE_LOG: file } }));
  assert.deepEqual([messagesOf(read(file)), read(own)], [['as parent', 'as daemon'], '']);
});

test('a file that cannot be opened gives a warning, and the lines go to stderr', async () => {
  const main = ({ hilog }) => hilog.info(0, 't', 'kept');
  const { stderr } = await runs(main, { HITRACE_LOG: path.join(logger, 'app.log') });
  assert.match(stderr, /^hitrace: cannot open HITRACE_LOG=.*Not a directory\n.* kept\n$/);
});

test('a file that is rotated away is made again', async () => {
  const file = scratchPath('.log');
  const main = async ({ hilog }) => {
    const { existsSync, renameSync } = require('node:fs');
    const name = process.env.HITRACE_LOG;
    hilog.info(0, 't', 'old');
    renameSync(name, `${name}.1`);
    while (!existsSync(name)) {
      await require('node:timers/promises').setTimeout(50);
      hilog.info(0, 't', 'new');
    }
  };
  await runs(main, { HITRACE_LOG: file });
  assert.deepEqual([messagesOf(read(`${file}.1`))[0], messagesOf(read(file))], ['old', ['new']]);
});
