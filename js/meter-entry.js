'use strict';

// `hitrace/meter`: markers with no async hook. The meter is both the module and a
// named export, so that every way of importing it works.

const { hiTraceMeter } = require('./meter');

module.exports = { ...hiTraceMeter };
module.exports.hiTraceMeter = hiTraceMeter;
