'use strict';

const path = require('node:path');

/** Frames of scripts in here are hitrace's own, and are left out of stacks. */
const OWN_FOLDER = path.join(__dirname, '..', '..', path.sep);

module.exports = { OWN_FOLDER };
