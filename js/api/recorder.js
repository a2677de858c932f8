'use strict';

// The `recorder` API. Unlike tracing calls, these throw errors that have a code.

const { addon, unavailable } = require('../core/binding');
const { explainErrno } = require('../support/errno');
const { show } = require('../support/warn');

const MIN_SIZE_KB = 64;
const MAX_SIZE_KB = 64 * 1024 * 1024;

/**
 * @param {string} call
 * @param {string} argument
 * @param {string} expected
 * @param {unknown} value
 */
function invalidArgument(call, argument, expected, value) {
  const got = show(value);
  const error = new TypeError(`recorder.${call}: "${argument}" must be ${expected}, got ${got}`);
  return Object.assign(error, { code: 'ERR_HITRACE_INVALID_ARGUMENT' });
}

/**
 * @param {string} call
 * @param {unknown} dir
 */
function checkDir(call, dir) {
  if (unavailable !== undefined) throw unavailable;
  if (typeof dir !== 'string' || dir === '' || dir.includes('\0')) {
    throw invalidArgument(call, 'dir', "a directory's path", dir);
  }
}

/**
 * @param {number} errno Negative.
 * @param {string} call
 * @param {string} dir
 */
function failure(errno, call, dir) {
  const { code, cause } = explainErrno(errno);
  const ours = /** @type {Record<string, string[]>} */ ({
    EALREADY: ['ERR_HITRACE_ALREADY_RECORDING', 'this process is being recorded already'],
    EEXIST: ['EEXIST', `${dir} has this recording already; give each snapshot a new directory`],
    ENODATA: ['ERR_HITRACE_NOT_RECORDING', 'this process is not being recorded'],
  })[code];
  const message = `recorder.${call}: ${ours?.[1] ?? `cannot write into ${dir}: ${cause}`}`;
  return Object.assign(new Error(message), { code: ours?.[0] ?? code });
}

/** @type {typeof import('../types/recorder')} */
const recorder = {
  start(options) {
    if (typeof options !== 'object' || options === null) {
      throw invalidArgument('start', 'options', 'an object like { dir }', options);
    }
    const { dir, mode = 'full', sizeKb } = options;
    checkDir('start', dir);
    if (mode !== 'full' && mode !== 'ring') {
      throw invalidArgument('start', 'mode', "'full' or 'ring'", mode);
    }
    if (
      sizeKb !== undefined &&
      !(Number.isInteger(sizeKb) && sizeKb >= MIN_SIZE_KB && sizeKb <= MAX_SIZE_KB)
    ) {
      const expected = `a whole number from ${MIN_SIZE_KB} to ${MAX_SIZE_KB}`;
      throw invalidArgument('start', 'sizeKb', expected, sizeKb);
    }
    const errno = addon.startRecording(dir, mode === 'ring', sizeKb ?? 0);
    if (errno !== 0) throw failure(errno, 'start', dir);
    require('./listeners').deliverSoon();
  },

  stop() {
    addon.stopRecording();
    require('./listeners').deliverSoon();
  },

  snapshot(dir) {
    checkDir('snapshot', dir);
    const errno = addon.snapshotRecording(dir);
    if (errno !== 0) throw failure(errno, 'snapshot', dir);
  },
};

module.exports = { recorder };
