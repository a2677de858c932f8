'use strict';

const { hiTraceMeter } = require('../../index');

module.exports = hiTraceMeter;
