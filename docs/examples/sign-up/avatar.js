'use strict';

// Runs in a piscina worker: draws a symmetric pattern from a name.

const { createHash } = require('node:crypto');

module.exports = (name) =>
  [...createHash('sha256').update(name).digest().subarray(0, 8)].map((byte) => {
    const half = [1, 2, 4, 8].map((bit) => (byte & bit ? '#' : ' '));
    return [...half, ...half.toReversed()].join('');
  });
