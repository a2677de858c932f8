'use strict';

// Runs the examples' servers. Each prints one line once it listens, and stops when stdin ends.

const { spawn } = require('node:child_process');
const { once } = require('node:events');
const path = require('node:path');
const { createInterface } = require('node:readline');

const cli = path.join(require.resolve('hitrace/package.json'), '../js/cli/main.js');

/** Runs Node with `args` for as long as `use` takes, which gets the server's line. */
async function whileRunning(args, use) {
  // Each request is to start a chain of its own.
  const env = { ...process.env, TRACEPARENT: undefined };
  const server = spawn(process.execPath, args, { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const closed = once(server, 'close');
  try {
    for await (const line of createInterface(server.stdout)) return await use(line);
    throw new Error(`this did not start: node ${args.join(' ')}`);
  } finally {
    server.stdin.end();
    server.stdout.resume();
    const [status] = await closed;
    if (status !== 0) process.exitCode = 1;
  }
}

/** The same under `hitrace record`. */
function record(dir, args, use) {
  return whileRunning([cli, 'record', '-o', dir, '--', process.execPath, ...args], use);
}

module.exports = { cli, record, whileRunning };
