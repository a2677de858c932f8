'use strict';

// Records the app while 200 users sign up at once.
//
//   node run.js DIR

const { record } = require('../record');
const { signUpAll } = require('./load');

const [dir] = process.argv.slice(2);
if (dir === undefined) throw new Error('usage: node run.js DIR');
record(dir, [require.resolve('./app')], signUpAll);
