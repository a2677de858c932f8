'use strict';

const { hiAppEvent } = require('../app-event/index');
const { hiTraceChain } = require('../chain');
const { hilog } = require('../hilog');
const { hiTraceMeter } = require('../meter');
const bytrace = require('./bytrace');

module.exports = { bytrace, hiAppEvent, hilog, hiTraceChain, hiTraceMeter };
