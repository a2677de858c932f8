'use strict';

const { hiAppEvent } = require('../../index');

module.exports = hiAppEvent;
