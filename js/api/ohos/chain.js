'use strict';

const { hiTraceChain } = require('../chain');

module.exports = hiTraceChain;
