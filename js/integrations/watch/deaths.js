'use strict';

// Records an uncaught exception, and who ends the process. No listener here changes what Node does.

const { NONE } = require('../../context/context');
const { callUnder, capture, contextOfPromise, unwoundFrom } = require('../../context/current');
const { addon } = require('../../core/binding');
const { gate } = require('../../core/shared');
const { perThread } = require('../../support/per-thread');
const { isMainThread } = require('../../support/threads');
const { override } = require('../patch');
const { OWN_FOLDER } = require('./own-folder');
const { precede } = require('./unseen-call');

/** @type {import('../../context/context').Context | undefined} Of the latest unheard rejection. */
let rejectedUnder;

/** @param {string} stack Its message can quote another stack, so only the last lines count. */
function framesOf(stack) {
  const lines = stack.split('\nCaused by: ', 1)[0].split('\n');
  const frames = lines.slice(lines.findLastIndex((line) => !/^\s+at /.test(line)) + 1);
  return frames.filter((line) => !line.includes(OWN_FOLDER)).join('\n');
}

/**
 * @param {any} error
 * @param {string} origin
 */
function throwerOf(error, origin) {
  // Node raises this under the id of whoever started the worker.
  if (error?.code === 'ERR_WORKER_OUT_OF_MEMORY') return NONE;
  const current = capture();
  if (origin === 'unhandledRejection') return rejectedUnder ?? current;
  // What was unwound may be of an exception that an earlier tick caught.
  return current.isValid && !current.isInherited ? current : (unwoundFrom() ?? current);
}

/**
 * @param {unknown} error
 * @param {string} origin
 */
function noteUncaught(error, origin) {
  if (gate[0] === 0) return;
  try {
    const thrower = throwerOf(error, origin);
    const { text, stack = '' } = require('../../support/failure').describeFailure(error);
    const isHandled =
      process.hasUncaughtExceptionCaptureCallback() ||
      process.listenerCount('uncaughtException') > 0;
    callUnder(thrower, () => addon.noteUncaught(text, framesOf(stack), !isHandled));
  } catch {
    // A throw from here would change the exit status.
  }
}

/** Only this event has the promise, or its context. A listener would count as handling it. */
function watchRejections() {
  override(
    process,
    'emit',
    (base) =>
      function emit(...args) {
        if (args[0] === 'unhandledRejection' && args[2] instanceof Promise) {
          rejectedUnder = contextOfPromise(args[2]) ?? capture();
        }
        return Reflect.apply(base.emit, this, args);
      },
  );
}

function watchEnds() {
  process.on('exit', (status) => {
    if (gate[0] !== 0 && Number(status)) addon.noteCaller(OWN_FOLDER, Number(status));
  });
  process.abort = precede(process.abort, () => addon.noteCaller(OWN_FOLDER, 0));
}

/** For any program that is being recorded. */
function watchErrors() {
  perThread('deaths', () => {
    process.on('uncaughtExceptionMonitor', noteUncaught);
    watchRejections();
    if (isMainThread) watchEnds();
    return true;
  });
}

module.exports = { watchErrors };
