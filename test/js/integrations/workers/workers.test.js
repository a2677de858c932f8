'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { runPeers, sameAsUntraced } = require('../../../support/peers');
const { node, root, script, succeeds } = require('../../../support/programs');

const echo = ({ chain }) => {
  const { parentPort } = require('node:worker_threads');
  parentPort.postMessage(`start${chain()}`);
  parentPort.on('message', async (message) => {
    await null;
    parentPort.postMessage(`${message}${chain()}`);
  });
};

const talk = async ({ collect, inChain, peer, print }) => {
  const { Worker } = require('node:worker_threads');
  const worker = inChain('A', () => new Worker(peer));
  for (const letter of 'B-C') inChain(letter, () => worker.postMessage(letter));
  inChain('B', () => worker.postMessage('oneway'), 8);
  print(await inChain('C', () => collect(worker, 5)));
  await worker.terminate();
};

describe('workers', { concurrency: 2 }, () => {
  for (const preload of ['--require', '--import']) {
    test(`a worker joins its maker, and each message has its own chain (${preload})`, async () => {
      const { printed } = await runPeers({ main: talk, peer: echo, preload });
      assert.deepEqual(printed, ['startAA', 'BBB', '---', 'CCC', 'oneway--']);
    });
  }

  test("the manual's example prints what it says", async () => {
    const page = fs.readFileSync(
      path.join(root, 'docs/reference/workers-and-processes.md'),
      'utf8',
    );
    const [, source] = /```js\n(.*?)```/s.exec(page);
    const { stdout } = await succeeds(node(['--import', 'hitrace/register', script(source)]));
    assert.equal(stdout, /; \/\/ (.*\n)/.exec(source)[1]);
  });

  test('HITRACE_WORKERS=off leaves workers out', async () => {
    const env = { HITRACE_WORKERS: 'off' };
    const { printed } = await runPeers({ main: talk, peer: echo, env });
    assert.deepEqual(printed, ['start-A', 'B-A', '--A', 'C-A', 'oneway-A']);
  });

  test('flags and tracestate follow a message, and an inherited id lets begin work', async () => {
    const { printed } = await runPeers({
      env: { TRACEPARENT: `00-${'c'.repeat(32)}-${'1'.repeat(16)}-01`, TRACESTATE: 'a=1' },
      async main({ collect, inChain, peer, print }) {
        const worker = new (require('node:worker_threads').Worker)(peer);
        worker.postMessage(0);
        inChain('A', () => worker.postMessage(0), 1 | 8 | 16);
        inChain('A', () => worker.postMessage(0), 1 | 2 | 8);
        print(await collect(worker, 3, (message) => message));
        await worker.terminate();
      },
      peer() {
        const { hiTraceChain } = require('hitrace');
        const { parentPort } = require('node:worker_threads');
        parentPort.on('message', () => {
          const { flags, spanId } = hiTraceChain.getId();
          const carrier = {};
          hiTraceChain.inject(carrier);
          const begins = hiTraceChain.isValid(hiTraceChain.begin('own', 8));
          parentPort.postMessage([flags, spanId === 1, carrier.tracestate, begins]);
        });
      },
    });
    assert.deepEqual(printed, [
      [9, false, 'a=1', true],
      [25, false, null, false],
      [11, true, null, false],
    ]);
  });

  test('a port keeps carrying chains when it is transferred on, with a backlog', async () => {
    const { printed } = await runPeers({
      async main({ collect, inChain, peer, print }) {
        const { Worker } = require('node:worker_threads');
        const { port1, port2 } = inChain('C', () => new MessageChannel());
        for (const letter of 'AB-A') inChain(letter, () => port1.postMessage(letter));
        const options = { workerData: { deep: [port2] }, transferList: [port2] };
        inChain('C', () => new Worker(peer, options));
        print(await collect(port1, 4));
        port1.close();
      },
      peer({ chain }) {
        const { Worker, parentPort, receiveMessageOnPort, workerData } = require('worker_threads');
        if (workerData) {
          const [port] = workerData.deep;
          port.postMessage(receiveMessageOnPort(port).message + chain());
          new Worker(__filename).postMessage(new Map([[1, port]]), { transfer: [port] });
          return;
        }
        parentPort.once('message', (ports) => {
          ports.get(1).onmessage = ({ data, target }) => target.postMessage(data + chain());
        });
      },
    });
    assert.deepEqual(printed, ['AAA', 'BBB', '---', 'AAA']);
  });

  test('a port that went through a thread without hitrace carries no chain', async () => {
    const { printed } = await runPeers({
      bare: true,
      async main({ collect, inChain, peer, print }) {
        const { Worker } = require('node:worker_threads');
        const { port1, port2 } = new MessageChannel();
        for (const letter of 'ABC') inChain(letter, () => port1.postMessage(letter));
        const worker = inChain('A', () => new Worker(peer, { execArgv: [] }));
        worker.postMessage(port2, [port2]);
        const [port] = await collect(worker, 1, (message) => message);
        print(await collect(port, 2));
        port.close();
      },
      peer() {
        const { parentPort, receiveMessageOnPort } = require('node:worker_threads');
        parentPort.once('message', (port) => {
          receiveMessageOnPort(port);
          parentPort.postMessage(port, [port]);
        });
      },
    });
    assert.deepEqual(printed, ['B-', 'C-']);
  });

  test('a worker takes no chain that it cannot be sure of', async () => {
    const { printed } = await runPeers({
      bare: true,
      async main({ collect, inChain, peer, print }) {
        const { Worker } = require('node:worker_threads');
        const seen = [];
        for (const workerData of ['loads late', 'nests']) {
          const worker = inChain('A', () => new Worker(peer, { execArgv: [], workerData }));
          for (const letter of 'BC') inChain(letter, () => worker.postMessage(letter));
          seen.push(...(await collect(worker, 1, String)));
        }
        print(seen);
      },
      peer() {
        const { Worker, parentPort, receiveMessageOnPort, workerData } = require('worker_threads');
        if (workerData === 'nests') {
          const inner = new Worker(__filename, { execArgv: ['--require', 'hitrace/register'] });
          inner.on('message', (message) => parentPort.postMessage(message)).postMessage('inner');
          return;
        }
        while (workerData && !receiveMessageOnPort(parentPort));
        require('hitrace/register');
        parentPort.once('message', (message) => {
          parentPort.postMessage(`${message} ${require('hitrace').hiTraceChain.getId().chainId}`);
        });
      },
    });
    assert.deepEqual(printed, ['C 0', 'inner 0']);
  });

  test('failed, nested, emitted and polled messages do not shift the chains', async () => {
    const { printed } = await runPeers({
      async main({ chain, collect, inChain, print }) {
        const { receiveMessageOnPort } = require('node:worker_threads');
        const { throws } = require('node:assert');
        const { port1, port2 } = new MessageChannel();
        inChain('A', () => throws(() => port1.postMessage(() => {}), { name: 'DataCloneError' }));
        for (const letter of '-BA') inChain(letter, () => port1.postMessage(letter));
        const polled = inChain('C', () => receiveMessageOnPort(port2).message + chain());
        const all = collect(port2, 3);
        inChain('C', () => port2.emit('message', 'emitted'));
        const seen = [polled, ...(await all)];

        const outer = {
          get text() {
            inChain('B', () => port1.postMessage({ text: 'inner' }));
            return 'outer';
          },
        };
        inChain('A', () => port1.postMessage(outer));
        print([...seen, ...(await collect(port2, 2, ({ text }) => text + chain()))]);
        port1.close();
      },
    });
    assert.deepEqual(printed, ['-C', 'emittedC', 'BB', 'AA', 'inner-', 'outer-']);
  });

  test('past the limit on waiting notes, the oldest messages arrive in no chain', async () => {
    const program = script(() => {
      const { hiTraceChain } = require('hitrace');
      const { port1, port2 } = new MessageChannel();
      const runs = [];
      for (let chainId = 1n; chainId <= 100_000n; chainId++) {
        hiTraceChain.runWith({ chainId, flags: 9 }, () => port1.postMessage(chainId));
      }
      port2.on('message', (sent) => {
        const { chainId } = hiTraceChain.getId();
        const kind = chainId === sent ? 'right' : chainId === 0n ? 'none' : 'wrong';
        if (runs.at(-1) !== kind) runs.push(kind);
        if (sent === 40_000n) runs.push(40_000);
        if (sent === 100_000n) port2.close(() => console.log(runs.join()));
      });
    });
    const { stdout } = await succeeds(node(['--require', 'hitrace/register', program]));
    assert.equal(stdout, 'none,right,40000,right\n');
  });

  for (const execArgv of ['[]', 'undefined']) {
    test(`a worker gets all as it was sent (execArgv: ${execArgv})`, async () => {
      const printed = await sameAsUntraced({
        bare: true,
        main: `async ({ collect, inChain, peer, print }) => {
          const { Worker } = require('node:worker_threads');
          const options = Object.freeze({ execArgv: ${execArgv}, workerData: [1], env: { A: 1 } });
          const worker = inChain('A', () => new (class extends Worker {})(peer, options));
          const { port1 } = new MessageChannel();
          const bytes = new Uint8Array([1, 2]);
          inChain('B', () => {
            worker.postMessage({ bytes, port1 }, Object.freeze([bytes.buffer, port1]));
            for (const value of [undefined, 'text', new Map([[1, 2n]])]) worker.postMessage(value);
          });
          print([bytes.length, worker.eventNames(), await collect(worker, 1, String)]);
        }`,
        peer() {
          const { parentPort, receiveMessageOnPort, workerData } = require('node:worker_threads');
          const seen = [workerData, { ...process.env }];
          parentPort.onmessage = ({ data, ports }) => {
            seen.push(Reflect.ownKeys(data), data.bytes, ports.length);
            while (seen.length < 8) seen.push(...[receiveMessageOnPort(parentPort) ?? []].flat());
            parentPort.postMessage(require('node:util').inspect(seen, { showHidden: true }));
            parentPort.close();
          };
        },
      });
      assert.match(printed[2][0], /message: Map\(1\) \{ 1 => 2n/);
    });
  }

  test('a worker that throws has failed, and one that is terminated has not', async () => {
    const { events } = await runPeers({
      async main({ inChain, print }) {
        const { Worker } = require('node:worker_threads');
        const start = (source) => inChain('A', () => new Worker(source, { eval: true }));
        const thrower = start('throw new Error()').on('error', () => {});
        await new Promise((resolve) => thrower.on('exit', resolve));
        const spinner = start('for (;;);');
        await require('node:events').once(spinner, 'online');
        print(await spinner.terminate());
      },
    });
    assert.deepEqual(
      events.filter(({ type }) => type === 'asyncEnd').map(({ name, error }) => [name, error]),
      [
        ['worker', 'exit status 1'],
        ['worker', undefined],
      ],
    );
  });

  test('classes, errors and ESM names are as before', async () => {
    const printed = await sameAsUntraced({
      async main({ inChain, print }) {
        const threads = await import('node:worker_threads');
        const { port1 } = new threads.MessageChannel();
        const calls = [
          () => threads.MessageChannel(),
          () => threads.receiveMessageOnPort({}),
          () => port1.postMessage(),
          () => port1.postMessage(1, 1),
          () => port1.postMessage(port1, [port1]),
          () => port1.postMessage.call({}, 1),
          () => new threads.Worker('relative.js'),
          () => new threads.Worker('', { eval: true, workerData: Symbol() }),
          () => port1.postMessage(1),
          () => new MessageChannel().constructor === threads.MessageChannel,
          () => new (class Own extends MessageChannel {})().constructor.name,
          () => [port1.postMessage.name, port1.postMessage.length],
        ];
        const outcomes = calls.map((call) => {
          try {
            return inChain('A', call);
          } catch (error) {
            return `${error.code} ${error.message}`;
          }
        });
        const worker = inChain('A', () => new threads.Worker('throw 7', { eval: true }));
        print([...outcomes, await new Promise((resolve) => worker.on('error', resolve))]);
      },
    });
    assert.equal(printed.at(-1), 7);
  });
});
