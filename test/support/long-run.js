'use strict';

// test/faults/run.js runs the same tests as `npm test` for longer, and gathers their figures.

const fs = require('node:fs');

const table = process.env.FAULT_TABLE;

module.exports = {
  seed: Number(process.env.FAULT_SEED ?? 1),
  rounds: (brief, long) => (table ? long : brief),
  report: (run, figures) => table && fs.appendFileSync(table, `${run}\t${figures}\n`),
};
