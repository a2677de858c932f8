'use strict';

const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { runPeers } = require('../../../support/peers');

describe('a server that starts in a chain', { concurrency: 2 }, () => {
  for (const KIND of ['fork', 'cluster', 'worker']) {
    test(`its connections do not join that chain (${KIND})`, async () => {
      const { printed } = await runPeers({
        env: { KIND },
        async main({ inChain, peer, print }) {
          const { once } = require('node:events');
          const cluster = require('node:cluster');
          cluster.setupPrimary({ exec: peer });
          const starts = {
            fork: () => require('node:child_process').fork(peer),
            cluster: () => cluster.fork(),
            worker: () => new (require('node:worker_threads').Worker)(peer),
          };
          const server = inChain('A', starts[process.env.KIND]);
          const [port] = await once(server, 'message');
          const socket = require('node:net').connect(port, '127.0.0.1').end('x');
          print(await require('node:stream/consumers').text(socket));
          if (server.terminate) server.terminate();
          else server.kill();
        },
        peer({ chain, inChain }) {
          const { parentPort } = require('node:worker_threads');
          const seen = [];
          const note = (event) => seen.push(`${event} ${chain()}`);
          const server = require('node:net').createServer({ allowHalfOpen: true }, (socket) => {
            note('connection');
            socket.on('own', () => note('own'));
            socket.on('data', () => note('data') && inChain('B', () => socket.emit('own')));
            socket.on('end', () => note('end') && socket.end(seen.join()));
          });
          server.listen(0, '127.0.0.1', () => {
            note('listening');
            const { port } = server.address();
            if (parentPort) parentPort.postMessage(port);
            else process.send(port);
          });
        },
      });
      assert.equal(printed, 'listening A,connection -,data -,own B,end -');
    });
  }
});
