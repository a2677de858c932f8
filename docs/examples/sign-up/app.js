'use strict';

// Starts the service and the gateway, prints the gateway's URL, and stops both when stdin ends.

const { spawn } = require('node:child_process');
const { createInterface } = require('node:readline');

const servers = [];

async function start(name, ...args) {
  const server = spawn(process.execPath, [require.resolve(`./${name}`), ...args], {
    env: { ...process.env, OTEL_SERVICE_NAME: name },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  servers.push(server);
  for await (const url of createInterface(server.stdout)) return url;
  throw new Error(`the ${name} did not start`);
}

async function main() {
  try {
    console.log(await start('gateway', await start('service')));
    await process.stdin.toArray();
  } finally {
    for (const server of servers) server.kill();
  }
}

main();
