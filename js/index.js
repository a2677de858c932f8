'use strict';

const { hiTraceChain, HiTraceFlag } = require('./chain');
const { hiTraceMeter } = require('./meter');
const { recorder } = require('./recorder');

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
    return (hilog ??= require('./hilog').hilog);
  },
  get hiAppEvent() {
    return (hiAppEvent ??= require('./app-event').hiAppEvent);
  },
};
