'use strict';

// The benchmark. Each file in rows/ exports a list of rows:
//
//   {
//     name: 'marker',                  // for the command line
//     title: 'JS start and finish, recording',
//     unit: 'ns',                      // of each side's figure; lower is better
//     rounds: 3,                       // optional: fewer than usual, for a slow row
//     prepare: async ({ dir, scale }) => {},   // optional: once, before the sides
//     sides: {
//       // Each call is made in a fresh process. It warms up, measures, checks that every
//       // event arrived, and returns its figure. `scale` is 1, or 0.001 for --smoke. `dir` is
//       // empty and `shared` is the directory that `prepare` got. Load packages inside it.
//       hitrace: async ({ dir, shared, scale }) => 45,
//       OpenTelemetry: async () => { throw new Missing('why'); },   // from ../measure.js
//     },
//     targets: [{ of: 'OpenTelemetry / hitrace', ratio: (m) => m.OpenTelemetry / m.hitrace,
//                 atLeast: 20 }],      // or atMost; `m` has each side's median
//   }
//
// The sides of a row take turns, so that a slow spell of the machine hits them all.

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { median } = require('./measure');

const USAGE = `Usage: npm run bench -- [ROW...] [OPTION...]

  --list       name the rows
  --json       print the results as JSON
  --rounds N   fresh processes for each side (default 5)
  --plot FILE  draw the results as SVG
  --smoke      one tiny round, to check that the benchmark works`;

function loadRows() {
  const dir = path.join(__dirname, 'rows');
  return fs.readdirSync(dir).flatMap((name) => {
    const file = path.join(dir, name);
    return require(file).map((row) => ({ ...row, file }));
  });
}

/** Returns { figure } or { missing }. */
function runSide(row, side, { scratch, shared, scale }) {
  const dir = fs.mkdtempSync(path.join(scratch, 'side-'));
  const job = JSON.stringify({ file: row.file, row: row.name, side, dir, shared, scale });
  const isSetting = ([name]) => /^(HITRACE_|OTEL_|TRACEPARENT$)/.test(name);
  const env = Object.fromEntries(Object.entries(process.env).filter((entry) => !isSetting(entry)));
  const { status, output } = spawnSync(process.execPath, [path.join(__dirname, 'side.js'), job], {
    env: { ...env, HITRACE_CONTROL: path.join(scratch, 'control') },
    stdio: ['ignore', 2, 2, 'pipe'],
    timeout: 300_000,
  });
  fs.rmSync(dir, { recursive: true });
  if (status !== 0) throw new Error(`the side "${side}" of the row "${row.name}" failed`);
  return JSON.parse(output[3]);
}

function summarise(outcomes) {
  const { missing } = outcomes[0];
  if (missing !== undefined) return { missing };
  const figures = outcomes.map(({ figure }) => figure);
  return { median: median(figures), min: Math.min(...figures), max: Math.max(...figures) };
}

function judge({ ratio: compute, ...target }, medians) {
  const ratio = compute(medians);
  if (Number.isNaN(ratio)) return { ...target, ratio: null, met: null };
  const met = ratio >= (target.atLeast ?? -Infinity) && ratio <= (target.atMost ?? Infinity);
  return { ...target, ratio, met };
}

async function runRow(row, { scratch, scale, rounds }) {
  const shared = fs.mkdtempSync(path.join(scratch, 'row-'));
  await row.prepare?.({ dir: shared, scale });
  const outcomes = Object.keys(row.sides).map((side) => [side, []]);
  for (let round = 0; round < Math.min(rounds, row.rounds ?? rounds); round++) {
    for (const [side, list] of outcomes) list.push(runSide(row, side, { scratch, shared, scale }));
  }
  fs.rmSync(shared, { recursive: true });
  const sides = outcomes.map(([side, list]) => [side, summarise(list)]);
  const medians = Object.fromEntries(sides.map(([side, result]) => [side, result.median ?? NaN]));
  const targets = (row.targets ?? []).map((target) => judge(target, medians));
  const { name, title, unit } = row;
  return { name, title, unit, sides: Object.fromEntries(sides), targets };
}

const rounded = (figure) =>
  Number(figure.toPrecision(3)).toLocaleString('en', { maximumFractionDigits: 3 });

function print({ name, title, unit, sides, targets }) {
  console.log(`\n${title} [${name}]`);
  for (const [side, { missing, median: middle, min, max }] of Object.entries(sides)) {
    const figures = () => `${rounded(middle)} ${unit} (${rounded(min)} to ${rounded(max)})`;
    console.log(
      `  ${side.padEnd(34)} ${missing === undefined ? figures() : `missing: ${missing}`}`,
    );
  }
  for (const { of, ratio, met, atLeast, atMost } of targets) {
    const goal = atLeast === undefined ? `at most ${atMost}` : `at least ${atLeast}`;
    const verdict =
      ratio === null ? 'not measured' : `${rounded(ratio)}, ${met ? 'met' : 'MISSED'}`;
    console.log(`  => ${of}, ${goal}: ${verdict}`);
  }
}

function readArguments(rows) {
  const flag = { type: 'boolean' };
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      json: flag,
      list: flag,
      smoke: flag,
      help: flag,
      plot: { type: 'string' },
      rounds: { type: 'string', default: '5' },
    },
  });
  const unknown = positionals.find((name) => !rows.some((row) => row.name === name));
  if (unknown !== undefined) throw new Error(`there is no row "${unknown}"; --list names them`);
  if (!/^[1-9]\d*$/.test(values.rounds)) throw new Error('--rounds needs a whole number');
  const chosen = rows.filter(({ name }) => positionals.length === 0 || positionals.includes(name));
  return { ...values, chosen };
}

async function main() {
  const rows = loadRows();
  let options;
  try {
    options = readArguments(rows);
  } catch (error) {
    console.error(`${error.message}\n\n${USAGE}`);
    process.exit(2);
  }
  if (options.help) return console.log(USAGE);
  if (options.list) return rows.forEach((row) => console.log(row.name.padEnd(20), row.title));

  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'hitrace-bench-'));
  process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));
  const settings = options.smoke
    ? { scale: 0.001, rounds: 1 }
    : { scale: 1, rounds: +options.rounds };
  const machine = `${os.cpus().length} x ${os.cpus()[0].model}`;
  const results = { node: process.version, machine, rows: [] };
  if (!options.json) console.log(`Node ${process.version} on ${machine}: median (least to most)`);
  if (options.smoke) console.error('This is a smoke run: its figures mean nothing.');
  for (const row of options.chosen) {
    results.rows.push(await runRow(row, { scratch, ...settings }));
    if (!options.json) print(results.rows.at(-1));
  }
  if (options.json) console.log(JSON.stringify(results, null, 2));
  if (options.plot) fs.writeFileSync(options.plot, await require('./plot').plot(results));
}

main();
