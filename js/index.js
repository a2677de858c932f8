'use strict';

const { hiTraceChain, HiTraceFlag } = require('./api/chain');
const { hiTraceMeter } = require('./api/meter');
const { recorder } = require('./api/recorder');

// Or an uncaught exception would read as a plain exit with status 1.
if (require('./core/shared').gate[0] !== 0) require('./integrations/watch/deaths').watchErrors();

/** @type {typeof import('./types/recording').readRecording} */
const readRecording = (...args) => require('./reader/read-recording').readRecording(...args);

/** @type {typeof import('./types/hilog') | undefined} */
let hilog;
/** @type {typeof import('./types/app-event') | undefined} */
let hiAppEvent;

module.exports = {
  hiTraceMeter,
  hiTraceChain,
  HiTraceFlag,
  recorder,
  readRecording,
  // Loaded at first use, so that a program which only traces starts sooner.
  get hilog() {
    return (hilog ??= require('./api/hilog').hilog);
  },
  get hiAppEvent() {
    return (hiAppEvent ??= require('./api/app-event').hiAppEvent);
  },
};
