'use strict';

// As `hitrace` does, and `hitrace/meter` does not, this makes ids follow callbacks.
require('../chain');
const { hiTraceMeter } = require('../meter');

module.exports = hiTraceMeter;
