'use strict';

// `hitrace/gyp`: what an addon's binding.gyp depends on to build against this installation.

const path = require('node:path');

// gyp wants the path from the directory of the file that asks, where it runs the command.
const target = `${path.relative('.', path.join(__dirname, 'install', 'hitrace.gyp'))}:hitrace`;

module.exports = { target };
