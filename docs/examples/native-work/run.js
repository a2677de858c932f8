'use strict';

// Builds the addon, records 100 concurrent requests, and checks whose id each slice has.
//
//   node run.js [DIR]

const { execFileSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { readRecording, recorder } = require('hitrace');
const { createServer } = require('./server');

const REQUESTS = 100;
const STEPS = ['timer', 'read file', 'native work', 'count in C'];
const temporaryDir = () => fs.mkdtempSync(path.join(os.tmpdir(), 'hitrace-native-work-'));

function buildAddon() {
  const dir = temporaryDir();
  const output = path.join(dir, 'primes.node');
  const cli = path.join(require.resolve('hitrace/package.json'), '../js/cli/main.js');
  const flags = execFileSync(process.execPath, [cli, 'config', '--cflags', '--libs']);
  const nodeHeaders = path.join(process.execPath, '../../include/node');
  const source = path.join(__dirname, 'primes.c');
  // The flags come escaped for a shell.
  const command = `cc -O2 -shared -fPIC "$@" ${flags}`;
  execFileSync('sh', ['-c', command, 'cc', `-I${nodeHeaders}`, source, '-o', output]);
  const addon = require(output);
  fs.rmSync(dir, { recursive: true });
  return addon;
}

/** Resolves to each request's number, and the chain id that its response gave. */
async function sendRequests(port) {
  const numbers = Array.from({ length: REQUESTS }, (_, index) => 20_000 + index);
  const send = async (number) => {
    const { chain } = await (await fetch(`http://127.0.0.1:${port}/${number}`)).json();
    return [number, BigInt(`0x${chain}`)];
  };
  return new Map(await Promise.all(numbers.map(send)));
}

function report(dir, chains) {
  const events = [...readRecording(dir)];
  const distinctChains = new Set(chains.values()).size;
  console.log(`${REQUESTS} concurrent requests got ${distinctChains} chain ids.\n`);
  let isRight = distinctChains === REQUESTS;
  for (const name of STEPS) {
    const begins = events.filter((event) => event.type === 'asyncBegin' && event.name === name);
    const own = begins.filter(({ taskId, chainId }) => chains.get(taskId) === chainId).length;
    const threads = new Set(begins.map(({ tid }) => tid)).size;
    console.log(
      `  ${name.padEnd(12)} ${own} of ${begins.length} slices have their request's id, ` +
        `on ${threads} ${threads === 1 ? 'thread' : 'threads'}`,
    );
    isRight &&= own === REQUESTS && begins.length === REQUESTS;
  }
  const [chain] = chains.values();
  console.log(`\nThe recording is in ${dir}\nTo see one request:`);
  console.log(`  npx hitrace export ${dir} --format text --chain ${chain.toString(16)}`);
  return isRight;
}

async function main() {
  const server = createServer(buildAddon()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const dir = process.argv[2] ?? temporaryDir();
  recorder.start({ dir });
  const chains = await sendRequests(server.address().port);
  recorder.stop();
  server.close();
  if (!report(dir, chains)) process.exitCode = 1;
}

main();
