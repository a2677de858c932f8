'use strict';

// `hitrace record` with --otlp or --zipkin: C runs the program, and we send beside it.

const { setting } = require('../../tools/send/variables');
const { UsageError } = require('../errors');
const { say } = require('../messages');
const { parseSendOptions } = require('./options');
const { sendBeside } = require('./run');

/**
 * A wrong flag is refused, but a wrong setting must not keep the app from starting.
 *
 * @param {import('../call').Call} call
 */
function sendingJob(call) {
  try {
    const job = parseSendOptions(call);
    if (setting('OTEL_SDK_DISABLED')?.value.toLowerCase() !== 'true') return job;
    say('not sending, as OTEL_SDK_DISABLED is true');
  } catch (error) {
    if (!(error instanceof UsageError && error.message.includes('OTEL_'))) throw error;
    say(`not sending: ${error.message}`);
  }
  return undefined;
}

/** @param {import('../call').Call} call */
async function run(call) {
  const { addon } = call;
  const job = sendingJob(call);
  const dir = addon.prepareRecord(call.handle);
  const finishSending = job && sendBeside(dir, job);
  const failure = await new Promise((resolve) => addon.runRecord(call.handle, resolve));
  const sendStatus = await finishSending?.();
  return failure || addon.finishRecord(call.handle) || sendStatus;
}

module.exports = { run };
