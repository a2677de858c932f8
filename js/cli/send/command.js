'use strict';

const { UsageError } = require('../errors');
const { parseSendOptions } = require('./options');

/** @param {import('../call').Call} call */
function run(call) {
  const { values, words } = call;
  const job = parseSendOptions(call);
  // The work is done in C. Once woken, V8's optimisers would take 10 MB and save no time.
  require('node:v8').setFlagsFromString('--no-turbofan --no-maglev');
  const { sendFollowing, sendOnce } = require('./run');
  if (!values.follow) {
    const stray = ['idle', 'hung-after', 'checkpoint'].find((name) => name in values);
    if (stray) throw new UsageError(`--${stray} goes with --follow`);
    return sendOnce(call.findRecordings(), job);
  }
  // A follower can start before the app has made its directory.
  const awaited = words.length === 0 ? call.addon.recordingDir() : undefined;
  return sendFollowing(awaited ? [awaited] : call.findRecordings(), job, values.checkpoint);
}

module.exports = { run };
