'use strict';

// One log line with two values, inside a request.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { assertRecorded, timeEach } = require('../measure');

const LINES = 200_000;

function assertWritten(file, total, id) {
  const lines = fs.readFileSync(file, 'latin1').split('\n');
  assert.equal(lines.filter((line) => line.includes(id)).length, total, 'lines with the id');
}

function timeHilog(env, count) {
  Object.assign(process.env, env);
  const { hilog, hiTraceChain } = require('../../..');
  return hiTraceChain.run('request', async () => {
    const result = await timeEach(count, (batch) => {
      for (let n = 0; n < batch; n++) {
        hilog.info(0, 'shop', 'order %{public}d paid by %{public}s', n, 'card');
      }
    });
    return { ...result, id: hiTraceChain.getId().chainId.toString(16) };
  });
}

async function timePino(file, level, count) {
  const { AsyncLocalStorage } = require('node:async_hooks');
  const pino = require('pino');
  const storage = new AsyncLocalStorage();
  const destination = pino.destination({ dest: file, sync: true });
  const logger = pino({ level, mixin: () => ({ ...storage.getStore() }) }, destination);
  const ids = { trace_id: '4bf92f3577b34da6a3ce929d0e0e4736', span_id: '00f067aa0ba902b7' };
  const { ns, total } = await storage.run(ids, () =>
    timeEach(count, (batch) => {
      for (let n = 0; n < batch; n++) logger.info('order %d paid by %s', n, 'card');
    }),
  );
  assertWritten(file, level === 'info' ? total : 0, ids.trace_id);
  return ns;
}

async function timeHilogFile(file, level, count) {
  const { ns, total, id } = await timeHilog({ HITRACE_LOG: file, HITRACE_LOG_LEVEL: level }, count);
  assertWritten(file, level === 'info' ? total : 0, id);
  return ns;
}

const side =
  (time, level, count) =>
  ({ dir, scale }) =>
    time(path.join(dir, 'app.log'), level, count * scale);

module.exports = [
  {
    name: 'hilog',
    title: "A log line with its request's id, written at once",
    unit: 'ns',
    sides: {
      'hilog, file': side(timeHilogFile, 'info', LINES),
      async 'hilog, recording'({ dir, scale }) {
        const env = { HITRACE_LOG: 'off', HITRACE_DIR: dir };
        const { ns, total } = await timeHilog(env, LINES * scale);
        assertRecorded(dir, total, ({ type, chainId }) => type === 'log' && chainId !== 0n);
        return ns;
      },
      'pino, file': side(timePino, 'info', LINES),
    },
    targets: [
      { of: 'pino / hilog, file', ratio: (m) => m['pino, file'] / m['hilog, file'], atLeast: 1 },
      {
        of: 'pino / hilog, recording',
        ratio: (m) => m['pino, file'] / m['hilog, recording'],
        atLeast: 5,
      },
    ],
  },
  {
    name: 'hilog-hidden',
    title: 'A log line below the level',
    unit: 'ns',
    sides: {
      hilog: side(timeHilogFile, 'warn', 10 * LINES),
      pino: side(timePino, 'warn', 10 * LINES),
    },
    targets: [],
  },
];
