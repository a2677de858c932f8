'use strict';

// The long fault run: the fault tests of `npm test` with many more rounds. Prints their figures.

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { runScript } = require('../../js/install/build');
const { attempt } = require('../setup/shell');

const cTests = (...names) => names.map((name) => `test/native/core/record/${name}_test.c`);

/** Each part's arguments for test/run.js. */
const PARTS = {
  core: cTests('kill', 'wrap', 'race', 'starve', 'no_memory'),
  rings: ['test/native/core/ring/open_slices_test.c'],
  asan: [...cTests('race'), '--sanitize', 'address,undefined'],
  tsan: [...cTests('race'), '--sanitize', 'thread'],
  workers: ['test/js/integrations/workers/worker-race.test.js'],
  requests: ['test/js/integrations/endurance.test.js'],
  contexts: ['test/js/context/mechanisms.test.js'],
  ids: ['test/js/context/random-programs.test.js'],
};
const USAGE = `Usage: node test/faults/run.js [--seed NUMBER] [PART...]

Parts (all unless any is named): ${Object.keys(PARTS).join(', ')}`;

function printTable(file) {
  console.log('\n| Run | Figures |\n|---|---|');
  for (const row of fs.readFileSync(file, 'utf8').split('\n').filter(Boolean).sort()) {
    const grouped = row.replace(/\d{4,}/g, (digits) => Number(digits).toLocaleString('en-US'));
    console.log(`| ${grouped.replace('\t', ' | ')} |`);
  }
}

function main() {
  const { values, positionals } = parseArgs({
    options: { seed: { type: 'string', default: '1' }, help: { type: 'boolean', short: 'h' } },
    allowPositionals: true,
  });
  if (values.help) return console.log(USAGE);
  if (!/^\d{1,4}$/.test(values.seed)) throw new Error(`--seed takes 0 to 9999, not ${values.seed}`);
  const unknown = positionals.find((part) => !Object.hasOwn(PARTS, part));
  if (unknown !== undefined) throw new Error(`${unknown} is not a part\n\n${USAGE}`);

  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'hitrace-faults-'));
  const table = path.join(scratch, 'table');
  fs.writeFileSync(table, '');
  const env = { ...process.env, INIT_CWD: undefined, FAULT_TABLE: table, FAULT_SEED: values.seed };
  const failed = (positionals.length > 0 ? positionals : Object.keys(PARTS)).filter(
    (part) => !attempt(process.execPath, ['test/run.js', ...PARTS[part]], { env }),
  );
  printTable(table);
  fs.rmSync(scratch, { recursive: true });
  if (failed.length > 0) throw new Error(`with seed ${values.seed}, these failed: ${failed}`);
}

runScript(main);
