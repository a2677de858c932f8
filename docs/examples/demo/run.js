'use strict';

// Records the app while 200 users sign up at once, and says what the recording holds.
//
//   node run.js [DIR]

const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { createInterface } = require('node:readline');
const { readRecording } = require('hitrace');
const { signUpAll } = require('./load');

const cli = path.join(require.resolve('hitrace/package.json'), '../js/cli/main.js');

const quoted = (word) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
const milliseconds = (slice) => `${(slice.duration / 1e6).toFixed(1)} ms`;
const longest = (slices) => slices.reduce((a, b) => (b.duration > a.duration ? b : a));

function chooseDirectory([dir, ...rest]) {
  if (rest.length > 0 || dir?.startsWith('-')) throw new Error('usage: npm run demo [-- DIR]');
  if (dir === undefined) return fs.mkdtempSync('hitrace-demo-');
  if (fs.existsSync(dir) && fs.readdirSync(dir).some((name) => name.endsWith('.hitrace'))) {
    throw new Error(`${dir} already holds a recording; choose another directory`);
  }
  return dir;
}

async function record(dir) {
  const args = [cli, 'record', '-o', dir, '--', process.execPath, require.resolve('./app')];
  // Each request is to start a chain of its own.
  const env = { ...process.env, TRACEPARENT: undefined };
  const recorder = spawn(process.execPath, args, { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const closed = once(recorder, 'close');
  let accounts;
  try {
    for await (const gateway of createInterface(recorder.stdout)) {
      accounts = await signUpAll(gateway);
      break;
    }
  } finally {
    recorder.stdin.end();
    recorder.stdout.resume();
  }
  const [status] = await closed;
  if (status !== 0 || accounts === undefined) throw new Error('the app failed');
  return accounts.length;
}

/** The finished slices of each chain. */
function readChains(dir) {
  const chains = new Map();
  const parents = new Map();
  for (const event of readRecording(dir)) {
    if (event.chainId === 0n) continue;
    if (/begin/i.test(event.type)) parents.set(event.sliceId, event.parentSliceId);
    if (event.duration === undefined) continue;
    if (!chains.has(event.chainId)) chains.set(event.chainId, []);
    chains.get(event.chainId).push({ ...event, parent: parents.get(event.sliceId) });
  }
  return [...chains.values()];
}

function describe(dir, requests) {
  const chains = readChains(dir);
  const slices = chains.flat();
  const ids = new Set(slices.map(({ sliceId }) => sliceId));
  const parents = new Set(slices.map(({ parent }) => parent));
  const orphans = slices.filter(({ parent }) => parent !== undefined && !ids.has(parent));
  const fewest = (key) => Math.min(...chains.map((chain) => new Set(chain.map(key)).size));

  const roots = chains.map(longest).sort((a, b) => b.duration - a.duration);
  const slowest = slices.filter(({ chainId }) => chainId === roots[0].chainId);
  const cause = longest(slowest.filter(({ sliceId }) => !parents.has(sliceId)));
  const id = roots[0].chainId.toString(16).padStart(15, '0');
  const hitrace = `node ${quoted(path.relative('.', cli))}`;
  const where = quoted(dir);

  console.log(`
${requests} requests made ${chains.length} chains, each across \
${fewest(({ pid }) => pid)} processes and at least ${fewest(({ tid }) => tid)} threads.
Of ${slices.length} slices, ${orphans.length} have a parent that is missing.
The median request took ${milliseconds(roots[roots.length >> 1])}. \
The slowest, ${id}, took ${milliseconds(roots[0])},
and spent ${milliseconds(cause)} of that in "${cause.name}".

The recording is in ${dir}. Try:

  ${hitrace} report ${where}
  ${hitrace} chain ${id} ${where}
  ${hitrace} view ${where}`);
}

async function main() {
  const dir = chooseDirectory(process.argv.slice(2));
  console.error('Recording 200 sign-ups: gateway > service > piscina, a forked child and bcrypt');
  describe(dir, await record(dir));
}

main().catch((error) => {
  console.error(`demo: ${error.message}`);
  process.exitCode = 1;
});
