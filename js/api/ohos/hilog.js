'use strict';

require('../chain');
const { hilog } = require('../hilog');

module.exports = hilog;
