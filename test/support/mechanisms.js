'use strict';

// The two ways in which the id is carried, for tests that must hold under both.

const { needs, tool } = require('./tools');

const hasFrames = Number.parseInt(process.versions.node) >= 24;

/** `options` is for the test. Where this Node is too old for V8's way, the newest stands in. */
const MECHANISMS = [
  {
    title: 'with hooks',
    node: () => process.execPath,
    env: { HITRACE_CONTEXT: 'hooks' },
    options: {},
  },
  {
    title: 'carried by V8',
    node: () => (hasFrames ? process.execPath : tool('node26')),
    env: { HITRACE_CONTEXT: 'auto' },
    options: hasFrames ? {} : needs('node26'),
  },
];

module.exports = { MECHANISMS };
