'use strict';

// Records the shop under load, and asks why its slowest cart was slow.
//
//   node run.js [DIR]

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { readRecording } = require('hitrace');
const { cli, record, whileRunning } = require('../record');
const { visit } = require('./load');

const quoted = (word) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function chooseDirectory([dir, ...rest]) {
  if (rest.length > 0 || dir?.startsWith('-')) throw new Error('usage: npm run demo [-- DIR]');
  if (dir === undefined) return fs.mkdtempSync('hitrace-demo-');
  if (fs.existsSync(dir) && fs.readdirSync(dir).some((name) => name.endsWith('.hitrace'))) {
    throw new Error(`${dir} already holds a recording; choose another directory`);
  }
  return dir;
}

function recordShop(dir) {
  // Optimising the database's WebAssembly would take longer than the demo does.
  const database = ['--liftoff-only', require.resolve('./database')];
  return whileRunning(database, (port) => record(dir, [require.resolve('./server'), port], visit));
}

function slowestCart(dir) {
  const isCart = ({ name, duration }) => name === 'GET /cart/:id' && duration !== undefined;
  const [slowest] = [...readRecording(dir)].filter(isCart).sort((a, b) => b.duration - a.duration);
  return slowest.chainId.toString(16).padStart(15, '0');
}

async function main() {
  const dir = chooseDirectory(process.argv.slice(2));
  console.error('Recording a shop that has no tracing code: Express and pg, on PGlite');
  const count = await recordShop(dir);
  const id = slowestCart(dir);
  const hitrace = `node ${quoted(path.relative('.', cli))}`;
  console.log(`\nThe slowest cart of ${count} requests:\n`);
  console.log(`$ ${hitrace} chain ${id} ${quoted(dir)}`);
  spawnSync(process.execPath, [cli, 'chain', id, dir], { stdio: 'inherit' });
  console.log(`
The shop has three more faults: a query in a loop, a starved pool and an error. Try:

  ${hitrace} report ${quoted(dir)}
  ${hitrace} view ${quoted(dir)}`);
}

main().catch((error) => {
  console.error(`demo: ${error.message}`);
  process.exitCode = 1;
});
