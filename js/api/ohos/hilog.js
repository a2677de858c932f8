'use strict';

const { hilog } = require('../../index');

module.exports = hilog;
