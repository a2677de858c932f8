'use strict';

const { hiAppEvent } = require('../app-event/index');

module.exports = hiAppEvent;
