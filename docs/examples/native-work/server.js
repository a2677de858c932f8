'use strict';

// A server whose every request awaits a timer, a file read and native work.

const fs = require('node:fs/promises');
const http = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');
const { hiTraceChain, hiTraceMeter } = require('hitrace');

/** Runs one step in a slice whose task id is the request's number, as the addon's is. */
async function step(name, number, work) {
  hiTraceMeter.startTrace(name, number);
  try {
    return await work();
  } finally {
    hiTraceMeter.finishTrace(name, number);
  }
}

function createServer({ countPrimes }) {
  return http.createServer((request, response) =>
    hiTraceChain.run('request', async () => {
      const limit = Number(request.url.slice(1));
      await step('timer', limit, () => sleep(Math.random() * 20));
      await step('read file', limit, () => fs.readFile(__filename));
      const primes = await step('native work', limit, () => countPrimes(limit));
      response.end(JSON.stringify({ primes, chain: hiTraceChain.getId().chainId.toString(16) }));
    }),
  );
}

module.exports = { createServer };
