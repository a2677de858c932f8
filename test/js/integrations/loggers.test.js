'use strict';

const assert = require('node:assert/strict');
const { Writable } = require('node:stream');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const pino = require('pino');
const winston = require('winston');
const { hiTraceChain, readRecording, recorder } = require('hitrace');
const { mixin } = require('hitrace/pino');
const { format } = require('hitrace/winston');
const { scratchPath } = require('../../support/programs');

const { combine, errors, json } = winston.format;
const chainId = () => hiTraceChain.getId().chainId.toString(16);

/** Takes one line for each turn of the event loop. `lines` resolves after `count` of them. */
function slowSink(count, read, objectMode = false) {
  const taken = [];
  let write;
  const lines = new Promise((resolve) => {
    write = (chunk, done) => {
      if (taken.push(JSON.parse(read(chunk))) === count) resolve(taken);
      setImmediate(done);
    };
  });
  const stream = new Writable({ objectMode, write: (chunk, _, done) => write(chunk, done) });
  return { write, stream, lines };
}

function winstonInto(sink, loggerFormat, transportFormat) {
  const log = (info, done) => sink.write(info[Symbol.for('message')], done);
  const transports = [new winston.Transport({ log, format: transportFormat })];
  return winston.createLogger({ format: loggerFormat, transports });
}

const LOGGERS = {
  pino: (sink) => pino({ mixin, messageKey: 'message' }, sink.stream),
  winston: (sink) => winstonInto(sink, combine(format(), json())),
  "a winston logger's child": (sink) => winstonInto(sink, combine(format(), json())).child({}),
  'a winston transport': (sink) => winstonInto(sink, json(), combine(format(), json())),
};

for (const [name, create] of Object.entries(LOGGERS)) {
  test(`each line of 200 requests through ${name} has its own id`, async () => {
    const sink = slowSink(600, String);
    const logger = create(sink);
    const request = async (index) => {
      logger.info(chainId());
      await sleep(index % 7);
      logger.info(chainId());
      hiTraceChain.runWith(undefined, () => logger.info('none'));
    };
    for (let index = 0; index < 200; index++) hiTraceChain.run('request', () => request(index));
    for (const { message, chain_id, trace_id, span_id } of await sink.lines) {
      if (message === 'none') {
        assert.deepEqual([chain_id, trace_id, span_id], [undefined, undefined, undefined]);
      } else {
        assert.deepEqual([chain_id, trace_id], [message, message.padStart(32, '0')]);
        assert.match(span_id, /^(?!0{16})[\da-f]{16}$/);
      }
    }
  });
}

test('an entry that is logged again through winston keeps no earlier id', async () => {
  for (const entry of [{ message: 'same' }, new Error('same')]) {
    const sink = slowSink(3, String);
    const logger = winstonInto(sink, combine(format(), errors({ stack: true }), json()));
    const expected = [];
    for (const chain of [1n, 2n, undefined]) {
      hiTraceChain.runWith(chain && { chainId: chain }, () => logger.error(entry));
      expected.push(chain && `${chain}`.padStart(15, '0'));
      await sleep(1);
    }
    assert.deepEqual((await sink.lines).map((line) => line.chain_id), expected);
  }
});

test('span_id names the recorded slice around the line', async () => {
  const dir = scratchPath();
  recorder.start({ dir });
  const seen = await hiTraceChain.run('outer', async () => {
    const inner = await hiTraceChain.run('inner', () => sleep(1).then(mixin));
    return [mixin(), inner];
  });
  recorder.stop();
  const begins = [...readRecording(dir)].filter(({ type }) => type === 'asyncBegin');
  assert.deepEqual(
    seen.map((fields) => [fields.trace_id, fields.span_id]),
    begins.map((event) => [event.traceId, event.sliceId]),
  );
});

test('a chain with DISABLE_LOG gives no fields', () => {
  const { DISABLE_LOG, NO_BE_INFO } = hiTraceChain.HiTraceFlag;
  assert.deepEqual(hiTraceChain.run('quiet', mixin, DISABLE_LOG | NO_BE_INFO), {});
});
