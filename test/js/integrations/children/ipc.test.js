'use strict';

const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { runPeers, sameAsUntraced } = require('../../../support/peers');

const echo = ({ chain }) => {
  process.send(`start${chain()}`);
  process.on('message', (message) => process.send(`${message}${chain()}`));
};

const talk = async ({ collect, inChain, peer, print }) => {
  const { fork } = require('node:child_process');
  const child = inChain('A', () => fork(peer, { serialization: process.env.SERIALIZATION }));
  const { fail, throws } = require('node:assert');
  inChain('C', () => throws(() => child.send({ toJSON: fail })));
  for (const letter of '-BC') inChain(letter, () => child.send(letter));
  inChain('B', () => child.send('oneway'), 8);
  print(await inChain('C', () => collect(child, 5)));
  child.disconnect();
};

describe('send', { concurrency: 2 }, () => {
  for (const [SERIALIZATION, preload] of [
    ['json', '--import'],
    ['advanced', '--require'],
  ]) {
    test(`each message has its own chain, both ways (${SERIALIZATION})`, async () => {
      const env = { SERIALIZATION };
      const { printed } = await runPeers({ main: talk, peer: echo, env, preload });
      assert.deepEqual(printed, ['startAA', '---', 'BBB', 'CCC', 'oneway--']);
    });
  }

  test('HITRACE_IPC=off leaves messages out', async () => {
    const { printed } = await runPeers({ main: talk, peer: echo, env: { HITRACE_IPC: 'off' } });
    assert.deepEqual(printed, ['startAA', '-AA', 'BAA', 'CAA', 'onewayAA']);
  });

  for (const LISTENS of ['early', 'late']) {
    test(`handles, and messages behind them, keep their chains (listens ${LISTENS})`, async () => {
      const { printed } = await runPeers({
        env: { LISTENS },
        async main({ collect, inChain, peer, print }) {
          const { once } = require('node:events');
          const server = require('node:net').createServer().listen(0, '127.0.0.1');
          await once(server, 'listening');
          const child = inChain('C', () => require('node:child_process').fork(peer));
          for (const name of ['A', '-', 'B+', '-', 'A', '-+', 'C+', 'B']) {
            inChain(name[0], () => child.send(name, name[1] && server));
          }
          child.send({ cmd: 'NODE_all sent' });
          print((await collect(child, 1, (seen) => seen))[0].sort());
          server.close();
        },
        async peer({ chain, collect }) {
          if (process.env.LISTENS === 'late') {
            process.channel.ref();
            await new Promise((resolve) => {
              process.on('internalMessage', ({ cmd }) => cmd === 'NODE_all sent' && resolve());
            });
          }
          const seen = await collect(process, 8, (message, ...rest) => {
            rest[0]?.close();
            return `${message}${chain()}${rest.length}${rest[0]?.constructor.name ?? ''}`;
          });
          process.send(seen, () => process.disconnect());
        },
      });
      const seen = ['AA1', '--1', 'B+B1Server', '--1', 'AA1', '-+-1Server', 'C+C1Server', 'BB1'];
      assert.deepEqual(printed, seen.sort());
    });
  }

  for (const PEER of ['child', 'worker']) {
    test(`a seeded storm of messages to a ${PEER} and back keeps every chain`, async () => {
      const { printed } = await runPeers({
        env: { PEER },
        async main({ chain, collect, inChain, peer, print }) {
          const other =
            process.env.PEER === 'child'
              ? require('node:child_process').fork(peer)
              : new (require('node:worker_threads').Worker)(peer);
          const send = (other.send ?? other.postMessage).bind(other);
          const { fail, throws } = require('node:assert');
          let seed = 5;
          const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
          const answers = collect(other, 2000, (letters) => letters + chain());
          for (let count = 0; count < 2000; count++) {
            const letter = 'ABC-'[random(4)];
            // Some span several reads, and some are never sent.
            const padding = 'x'.repeat(random(50) === 0 ? random(200_000) : 0);
            if (random(20) === 0) inChain('C', () => throws(() => send({ toJSON: fail })));
            inChain(letter, () => send(letter + padding));
            if (random(30) === 0) await new Promise(setImmediate);
          }
          print([...new Set(await answers)].sort());
          await (other.disconnect ?? other.terminate).call(other);
        },
        peer({ chain }) {
          const { parentPort } = require('node:worker_threads');
          const send = parentPort?.postMessage.bind(parentPort) ?? process.send.bind(process);
          (parentPort ?? process).on('message', (text) => send(text[0] + chain()));
        },
      });
      assert.deepEqual(printed, ['---', 'AAA', 'BBB', 'CCC']);
    });
  }

  test('a Node peer without hitrace gets messages and handles as they were sent', async () => {
    const printed = await sameAsUntraced({
      bare: true,
      async main({ collect, inChain, peer, print }) {
        const server = require('node:net').createServer().listen(0, '127.0.0.1');
        await require('node:events').once(server, 'listening');
        const options = { execArgv: [], serialization: 'advanced' };
        const child = require('node:child_process').fork(peer, options);
        const results = inChain('A', () => [
          child.send('server', server),
          child.send(new Map([[1, 2n]])),
          child.send(null),
        ]);
        print([results, child.eventNames(), (await collect(child, 3, String)).sort()]);
        child.kill();
        server.close();
      },
      peer() {
        process.on('message', (message, handle) => {
          process.send(require('node:util').inspect([message, handle?.constructor.name]));
        });
      },
    });
    assert.equal(printed[2][0], "[ 'server', 'Server' ]");
  });

  test('a peer that is not Node reads only the bytes of the messages', async () => {
    const printed = await sameAsUntraced({
      async main({ inChain, print }) {
        const stdio = ['ignore', 'pipe', 'inherit', 'ipc'];
        const child = require('node:child_process').spawn('sh', ['-c', 'head -n2 <&3'], { stdio });
        inChain('A', () => [child.send({ a: 1 }), child.send('b')]);
        print(await require('node:stream/consumers').text(child.stdout));
      },
    });
    assert.equal(printed, '{"a":1}\n"b"\n');
  });

  test('a child sends no notes to a parent that is not Node', async () => {
    const { printed } = await runPeers({
      main({ peer, print }) {
        const command = `"$0" -r hitrace/register "$1" 3>&1 </dev/null; true`;
        const env = { ...process.env, NODE_CHANNEL_FD: '3' };
        const args = ['-c', command, process.execPath, peer];
        print(`${require('node:child_process').execFileSync('sh', args, { env })}`);
      },
      peer: ({ inChain }) => inChain('A', () => process.send('alone')),
    });
    assert.equal(printed, '"alone"\n');
  });

  test('a cluster server is forked inside A, and its requests do not join A', async () => {
    const { printed } = await runPeers({
      async main({ collect, inChain, peer, print }) {
        const cluster = require('node:cluster');
        cluster.setupPrimary({ exec: peer });
        const worker = inChain('A', () => cluster.fork());
        const [{ port }] = await require('node:events').once(worker, 'listening');
        for (const letter of 'B-') inChain(letter, () => worker.send(letter));
        const seen = await collect(worker, 2);
        const socket = require('node:net').connect(port, '127.0.0.1');
        socket.write('GET / HTTP/1.0\r\n\r\n');
        const response = await require('node:stream/consumers').text(socket);
        print([...seen, ...JSON.parse(response.split('\r\n\r\n')[1])]);
        worker.disconnect();
      },
      peer({ chain }) {
        const { hiTraceChain } = require('hitrace');
        const [start, inherited] = [chain(), hiTraceChain.getId().chainId];
        const { worker } = require('node:cluster');
        worker.on('message', (message) => worker.send(message + chain()));
        const server = require('node:http').createServer((_, response) => {
          const { chainId } = hiTraceChain.getId();
          response.end(JSON.stringify([start, chainId === inherited ? 'joined' : 'apart']));
        });
        server.listen(0, '127.0.0.1');
      },
    });
    assert.deepEqual(printed, ['BBB', '---', 'A', 'apart']);
  });
});
