'use strict';

// Measures one side of one row, and writes the result to descriptor 3.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { Missing } = require('./measure');

async function main() {
  const { file, row, side, ...context } = JSON.parse(process.argv[2]);
  let outcome;
  try {
    const { sides } = require(file).find(({ name }) => name === row);
    outcome = { figure: await sides[side](context) };
    assert.ok(Number.isFinite(outcome.figure), `the figure is ${outcome.figure}`);
  } catch (error) {
    if (!(error instanceof Missing)) throw error;
    outcome = { missing: error.message };
  }
  fs.writeSync(3, JSON.stringify(outcome));
  process.exit(0);
}

main();
