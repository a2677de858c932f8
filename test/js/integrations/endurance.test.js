'use strict';

// A traced server's memory, threads and descriptors must not grow with the number of requests.

const assert = require('node:assert/strict');
const { once } = require('node:events');
const net = require('node:net');
const { it } = require('node:test');
const { report, rounds } = require('../../support/long-run');
const { fixture, root, scratchPath, start, succeeds } = require('../../support/programs');

const MIB = 2 ** 20;
const PER_CONNECTION = 100;
const CONNECTIONS = 4;

/** Sends one connection's requests at once. Every second one joins a trace of its own. */
async function converse(port, first) {
  const socket = net.connect(port, '127.0.0.1').resume();
  let text = '';
  for (let number = first + 1; number <= first + PER_CONNECTION; number++) {
    const trace = `00-a${number.toString(16).padStart(31, '0')}-00000000000000b7-01`;
    text += `GET /users/${number} HTTP/1.1\r\nHost: test\r\n`;
    if (number % 2) text += `traceparent: ${trace}\r\ntracestate: user=${number}\r\n`;
    text += number === first + PER_CONNECTION ? 'Connection: close\r\n\r\n' : '\r\n';
  }
  socket.write(text);
  await once(socket, 'close');
}

const runs = [
  { mode: 'ring', sizeKb: '1024', total: rounds(16_000, 1_000_000) },
  { mode: 'full', sizeKb: '', total: rounds(16_000, 200_000) },
];

for (const { mode, sizeKb, total } of runs) {
  it(`a server that records in ${mode} mode levels off`, async (t) => {
    const env = {
      HITRACE_DIR: scratchPath(),
      HITRACE_MODE: mode,
      HITRACE_SIZE_KB: sizeKb,
      HITRACE_LOG: 'off',
    };
    // A young generation of fixed size, as its growth would hide a leak.
    const flags = ['--expose-gc', '--min-semi-space-size=4', '--max-semi-space-size=4'];
    const args = [...flags, '--require', `${root}/js/register.js`, fixture('faults/server.js')];
    const server = start(process.execPath, args, { env, timeout: 0 });
    t.after(() => server.child.kill('SIGKILL'));
    const port = Number((await server.printed(/^(\d+)\n/))[1]);

    let sent = 0;
    async function usageAfter(count) {
      const load = async () => {
        while (sent < count) await converse(port, (sent += PER_CONNECTION) - PER_CONNECTION);
      };
      await Promise.all(Array.from({ length: CONNECTIONS }, load));
      server.child.stdin.write('\n');
      return JSON.parse((await server.printed(new RegExp(`{"served":${count},.*}`)))[0]);
    }
    const half = await usageAfter(total / 2);
    const end = await usageAfter(total);
    server.child.stdin.end();
    assert.equal((await succeeds(server.exited)).stderr, '');

    const both = JSON.stringify([half, end]);
    assert.ok(end.heapUsed - half.heapUsed < MIB, both);
    assert.ok(end.rss - half.rss < rounds(32, 8) * MIB, both);
    // The growing thread comes and goes, and a look at the control file takes a descriptor.
    assert.ok(end.threads <= half.threads + (mode === 'full' ? 1 : 0), both);
    assert.ok(end.descriptors <= half.descriptors + 1, both);
    const pair = (key, unit = 1) =>
      [half, end].map((usage) => Number((usage[key] / unit).toFixed(1))).join(' and ');
    report(
      `HTTP server, ${mode}`,
      `after ${pair('served')} requests: heap ${pair('heapUsed', MIB)} MiB, resident ` +
        `${pair('rss', MIB)} MiB, threads ${pair('threads')}, descriptors ${pair('descriptors')}`,
    );
  });
}
