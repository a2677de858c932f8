'use strict';

const { hiTraceChain, HiTraceFlag } = require('./chain');
const { hiTraceMeter } = require('./meter');
const { recorder } = require('./recorder');

/** @type {typeof import('./types/recording').readRecording} */
const readRecording = (...args) => require('./reader/read-recording').readRecording(...args);

module.exports = { hiTraceMeter, hiTraceChain, HiTraceFlag, recorder, readRecording };
