#!/usr/bin/env node
'use strict';

// The npm package's command. Its options, help and most of its work are in native/cli.

const { isSupported } = require('../support/native-dir');
const { Call } = require('./call');
const { UsageError } = require('./errors');
const { say } = require('./messages');

/** @type {Record<string, string>} What C hands back to us, by the command's name. */
const IN_JS = { send: './send/command', record: './send/record', capture: './capture/command' };

/**
 * @param {any} error
 * @param {Call} [call]
 * @returns {number} The exit status.
 */
function explain(error, call) {
  // C has said all that there is to say.
  if (error?.status !== undefined) return error.status;
  if (error instanceof UsageError && call) return call.misuse(error.message);
  // An error with no code is our own bug, and its stack belongs in the report.
  const text = error?.code ? error.message : (error?.stack ?? error);
  for (const line of String(text).split('\n')) say(line);
  return 1;
}

/** @param {string[]} args */
async function main(args) {
  let call;
  try {
    call = new Call(args);
    return await require(IN_JS[call.name]).run(call);
  } catch (/** @type {any} */ error) {
    if (call || (isSupported && error.code !== 'ERR_HITRACE_BINARY')) return explain(error, call);
    return require('./untraced').runWithoutBinary(args, error.message);
  }
}

main(process.argv.slice(2)).then((status) => {
  process.exitCode = status ?? 0;
});
