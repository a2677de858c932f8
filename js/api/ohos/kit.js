'use strict';

const { hiAppEvent, hilog, hiTraceChain, hiTraceMeter } = require('../../index');
const bytrace = require('./bytrace');

module.exports = { bytrace, hiAppEvent, hilog, hiTraceChain, hiTraceMeter };
