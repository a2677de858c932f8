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

/** @typedef {import('../../context/context').Context} Context */

/**
 * The unhandled rejection that the app's listener is dealing with, or the latest that had none.
 *
 * @type {{ reason: unknown, context: Context, isInListener: boolean } | undefined}
 */
let rejection;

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
  if (rejection?.isInListener) return rejection.context;
  const current = capture();
  if (origin === 'unhandledRejection') {
    // Some come with no event, as that of a module's top-level code does.
    const isLatest = error === rejection?.reason || error?.code === 'ERR_UNHANDLED_REJECTION';
    return (isLatest && rejection?.context) || current;
  }
  // What was unwound may be of an exception that an earlier tick caught.
  return current.isValid && !current.isInherited ? current : (unwoundFrom() ?? current);
}

/**
 * @param {unknown} error
 * @param {string} origin
 * @param {boolean} isHandled
 */
function noteError(error, origin, isHandled) {
  try {
    const thrower = throwerOf(error, origin);
    const { text, stack = '' } = require('../../support/failure').describeFailure(error);
    callUnder(thrower, () => addon.noteUncaught(text, framesOf(stack), !isHandled));
  } catch {
    // A throw from here would change the exit status.
  }
}

/**
 * @param {unknown} error
 * @param {string} origin
 */
function noteUncaught(error, origin) {
  const isHandled =
    process.hasUncaughtExceptionCaptureCallback() || process.listenerCount('uncaughtException') > 0;
  if (gate[0] !== 0) noteError(error, origin, isHandled);
  rejection = undefined;
}

/** Only this event has the promise, or its context. A listener would count as handling it. */
function watchRejections() {
  override(
    process,
    'emit',
    (base) =>
      function emit(...args) {
        if (args[0] !== 'unhandledRejection' || !(args[2] instanceof Promise)) {
          return Reflect.apply(base.emit, this, args);
        }
        const latest = { reason: args[1], context: contextOfPromise(args[2]) ?? capture() };
        rejection = { ...latest, isInListener: true };
        const isHeard = Reflect.apply(base.emit, this, args);
        rejection = isHeard ? undefined : { ...latest, isInListener: false };
        return isHeard;
      },
  );
}

function watchEnds() {
  process.on('exit', (status) => {
    if (gate[0] === 0 || !Number(status)) return;
    if (rejection?.isInListener) noteError(rejection.reason, 'unhandledRejection', true);
    addon.noteCaller(OWN_FOLDER, Number(status));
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
