'use strict';

// `hitrace/meter`: markers with no async hook. The meter is both the module and a
// named export. Each name is spelt out, or `import` would not find it.

const { hiTraceMeter } = require('./api/meter');

exports.hiTraceMeter = hiTraceMeter;
exports.HiTraceOutputLevel = hiTraceMeter.HiTraceOutputLevel;
exports.startTrace = hiTraceMeter.startTrace;
exports.finishTrace = hiTraceMeter.finishTrace;
exports.traceByValue = hiTraceMeter.traceByValue;
exports.startSyncTrace = hiTraceMeter.startSyncTrace;
exports.finishSyncTrace = hiTraceMeter.finishSyncTrace;
exports.startAsyncTrace = hiTraceMeter.startAsyncTrace;
exports.finishAsyncTrace = hiTraceMeter.finishAsyncTrace;
exports.trace = hiTraceMeter.trace;
exports.startSlice = hiTraceMeter.startSlice;
exports.activeSlice = hiTraceMeter.activeSlice;
exports.requestSlice = hiTraceMeter.requestSlice;
exports.isTraceEnabled = hiTraceMeter.isTraceEnabled;
exports.registerTraceListener = hiTraceMeter.registerTraceListener;
exports.unregisterTraceListener = hiTraceMeter.unregisterTraceListener;
