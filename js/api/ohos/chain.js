'use strict';

const { hiTraceChain } = require('../../index');

module.exports = hiTraceChain;
