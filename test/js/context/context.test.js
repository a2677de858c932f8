'use strict';

// Which id is current. Each program runs in a process of its own, and makes its own assertions.

/* global chain, meter, ASYNC, SYNC, NO_ID, expectChain, observe, probe, sleep */

const assert = require('node:assert/strict');
const { describe, it } = require('node:test');
const { probeAddon } = require('../../support/addons');
const { fixture, node, recorded, script, succeeds } = require('../../support/programs');

const OBSERVE = JSON.stringify(fixture('context/observe'));
const PRELUDE = `
const assert = require('node:assert/strict');
const { setTimeout: sleep } = require('node:timers/promises');
const { hiTraceChain: chain, hiTraceMeter: meter } = require('hitrace');
const { NO_ID, expectChain, observe, probe } = require(${OBSERVE});
const [ASYNC, SYNC] = [9, 8];
`;

/** `count` is how many observations the program must have made by its exit. */
async function check(count, program, { before = '' } = {}) {
  const file = script(`${before}${PRELUDE}(${program})();`);
  const result = await recorded(process.execPath, [file], { env: { PROBE_ADDON: probeAddon() } });
  assert.equal(result.stdout, `observed ${count}\n`);
  return result;
}

describe('a callback starts with the id of where it was registered', () => {
  it('holds for timers, ticks, microtasks, promises, thenables and I/O', () =>
    check(27, () => {
      const register = (id) => {
        const expect = () => void expectChain(id);
        setTimeout(expect);
        setImmediate(expect);
        process.nextTick(expect);
        queueMicrotask(expect);
        sleep(1).then(expect);
        Promise.resolve({ then: expect });
        require('node:fs').readFile(__filename, expect);
        require('node:zlib').gzip('x', expect);
        require('node:child_process').execFile('true', expect);
      };
      chain.run('a', () => register(chain.getId()));
      chain.run('b', () => register(chain.getId()));
      register();
    }));

  it('not that of whoever resolved it, and a bare callback needs bind', () =>
    check(4, () => {
      const waiting = [];
      const b = chain.run('b', () => {
        const id = chain.getId();
        new Promise((resolve) => waiting.push(resolve)).then(() => expectChain(id));
        waiting.push(chain.bind(() => assert.deepEqual(observe(), id)));
        return id;
      });
      new Promise((resolve) => waiting.push(resolve)).then(() => expectChain());
      waiting.push(() => assert.notEqual(observe().chainId, b.chainId));
      chain.run('a', () => setTimeout(() => waiting.forEach((release) => release())));
    }));

  it('leaves an emitter’s listeners under the id of emit', () =>
    check(1, () => {
      const emitter = new (require('node:events'))();
      chain.run('a', () => emitter.on('event', expectChain));
      chain.run('b', () => emitter.emit('event', chain.getId()));
    }));

  it('follows a timer that is used again', () =>
    check(2, async () => {
      let expected;
      const timer = chain.run('a', () => {
        expected = chain.getId();
        return setTimeout(() => expectChain(expected));
      });
      await sleep(20);
      expected = undefined;
      timer.refresh();
    }));
});

describe('a change lasts for the running callback', () => {
  it('begin without end does not reach the next request on a socket', () =>
    check(4, () => {
      const server = require('node:http').createServer((request, response) => {
        expectChain();
        assert.ok(chain.isValid(chain.begin('request', ASYNC)));
        response.end('ok');
      });
      server.listen(0, '127.0.0.1', () => {
        const get = 'GET / HTTP/1.1\r\nHost: x\r\n\r\n';
        const socket = require('node:net').connect(server.address().port, '127.0.0.1');
        socket.write(get);
        socket.once('data', () => {
          socket.write(get);
          socket.once('data', () => socket.end(get + get).resume());
        });
        socket.on('close', () => server.close());
      });
    }));

  it('nor the next tick of an interval', () =>
    check(3, () => {
      let ticks = 0;
      const timer = setInterval(() => {
        expectChain();
        (ticks === 1 ? probe : chain).begin(...(ticks === 1 ? [ASYNC] : ['tick', ASYNC]));
        if (++ticks === 3) clearInterval(timer);
      });
    }));

  it('nor what was waiting before the main script began a chain, nor exit', () =>
    check(4, () => {
      Promise.resolve().then(() => expectChain());
      setImmediate(() => expectChain());
      process.prependListener('exit', () => expectChain());
      const id = chain.begin('main', ASYNC);
      setImmediate(() => expectChain(id));
    }));

  const setIdInHelpers = async () => {
    const [a, b] = [1n, 2n].map((chainId) => ({ chainId, flags: ASYNC }));
    await (async () => {
      await null;
      chain.setId(b);
      await null;
      expectChain(b);
    })();
    expectChain();
    const early = (async () => {
      chain.setId(a);
      await null;
      expectChain(a);
    })();
    expectChain(a);
    await early;
    expectChain(a);
  };
  const useStorage = 'new (require("node:async_hooks").AsyncLocalStorage)().enterWith(1);';
  const trackPromises = 'require("node:async_hooks").createHook({ before() {} }).enable();';

  it('setId before an await reaches the caller, and after it does not', () =>
    check(5, setIdInHelpers));

  it('the same beside other hooks, loaded before or after', async () => {
    for (const other of [useStorage, trackPromises]) {
      await check(5, setIdInHelpers, { before: other });
      await check(5, setIdInHelpers, { before: `require('hitrace');${other}` });
    }
  });

  it('leaves AsyncLocalStorage working, loaded before or after', async () => {
    const program = async () => {
      globalThis.storage ??= new (require('node:async_hooks').AsyncLocalStorage)();
      globalThis.storage.enterWith('kept');
      await sleep(1);
      assert.equal(globalThis.storage.getStore(), 'kept');
      expectChain();
    };
    await check(1, program);
    const before = `globalThis.storage = new (require('node:async_hooks').AsyncLocalStorage)();
      storage.enterWith(0);`;
    await check(1, program, { before });
  });

  it('counts a change made from C as one made from JS', () =>
    check(6, () =>
      setImmediate(() => {
        const id = probe.begin(ASYNC);
        setImmediate(() => expectChain(id));
        expectChain(id);
        probe.clearId();
        setImmediate(() => expectChain());
        probe.setId({ chainId: 7n, spanId: 5, parentSpanId: 3, flags: ASYNC });
        sleep(1).then(() => assert.equal(expectChain({ chainId: 7n }).parentSpanId, 5));
        chain.runWith(undefined, () => expectChain(probe.begin(ASYNC)));
        assert.deepEqual(observe(), { chainId: 7n, spanId: 5, parentSpanId: 3, flags: ASYNC });
      }),
    ));

  it('uncaughtException has the thrower’s id, unhandledRejection none, and the next none', () =>
    check(5, async () => {
      let thrower;
      process.on('uncaughtException', () => expectChain(thrower));
      process.on('unhandledRejection', () => expectChain());
      const fail = () => {
        thrower = chain.getId();
        throw new Error('thrown');
      };
      chain.run('a', () => void setTimeout(fail));
      await sleep(10);
      expectChain();
      await new Promise((resolve) => {
        process.once('uncaughtException', resolve);
        chain.run('a', () => require('node:fs').stat('/', fail));
      });
      const { reject } = chain.run('a', () => {
        const handles = {};
        new Promise((_, rejectIt) => (handles.reject = rejectIt));
        return handles;
      });
      chain.run('b', () => reject(new Error('rejected')));
      await sleep(10);
      expectChain();
    }));
});

describe('work that a chain started stays in it, under its own span', () => {
  it('makes each continuation a child span, which outlives end', () =>
    check(3, async () => {
      const id = chain.begin('a', ASYNC);
      const work = (async () => {
        await null;
        const first = expectChain(id);
        assert.ok(first.spanId !== 0 && first.parentSpanId === 0);
        await null;
        await null;
        const third = expectChain(id);
        assert.ok(third.spanId !== first.spanId && third.parentSpanId === first.spanId);
        chain.end(id);
        expectChain();
      })();
      chain.end(id);
      await work;
    }));

  it('keeps the span under DONOT_CREATE_SPAN', () =>
    check(1, async () => {
      const id = chain.begin('a', ASYNC | 2);
      await sleep(1);
      assert.deepEqual(observe(), id);
      assert.deepEqual(chain.createSpan(), id);
    }));

  it('without INCLUDE_ASYNC keeps the span until any callback ends the chain', () =>
    check(9, async () => {
      const copy = (id) => chain.fromBytes(chain.toBytes(id));
      const enders = [chain.end, probe.end, (id) => chain.runWith(copy(id), () => chain.end(id))];
      for (const end of enders) {
        const id = chain.begin('a', SYNC);
        setImmediate(() => {
          assert.deepEqual(observe(), id);
          end(id);
        });
        await new Promise(setImmediate);
        expectChain();
        chain.runWith(id, () => expectChain(id));
      }
    }));

  it('refuses begin inside a chain, and the matching end only warns', async () => {
    const { stderr } = await check(2, () => {
      const outer = chain.begin('outer', ASYNC);
      const inner = chain.begin('inner');
      assert.deepEqual(inner, NO_ID);
      chain.end(inner);
      chain.end({ chainId: 5n });
      expectChain(outer);
      chain.end(chain.createSpan());
      expectChain();
      chain.end(outer);
    });
    assert.deepEqual(stderr.replace(/[0-9a-f]{15}/g, 'ID').match(/ W {2}.*/g), [
      ' W  [ID 0 0]HiTraceEnd failed: invalid end id.',
      ' W  [ID 0 0]HiTraceEnd failed: end id(ID) != thread id(ID).',
      ' W  HiTraceEnd failed: invalid thread id.',
    ]);
  });
});

describe('run, runWith and trace', () => {
  it('leave the caller’s id alone, and nest in child spans', () =>
    check(6, async () => {
      const done = chain.run('outer', async () => {
        const outer = observe();
        assert.deepEqual([outer.spanId, outer.flags], [0, ASYNC]);
        chain.run('inner', () => {
          assert.notEqual(expectChain(outer).spanId, 0);
          chain.clearId();
        });
        assert.throws(() => chain.runWith(undefined, () => assert.fail(expectChain())));
        assert.deepEqual(observe(), outer);
      });
      expectChain();
      await done;
      expectChain();
    }));

  it('end a chain without INCLUDE_ASYNC when they settle, and log it if asked', async () => {
    const { stderr } = await check(2, async () => {
      const job = async () => {
        const id = chain.getId();
        setTimeout(() => expectChain(), 20);
        await null;
        assert.deepEqual(observe(), id);
      };
      await chain.run('job', job, 0);
    });
    assert.match(stderr, /^.*HiTraceBegin name:job flags:0x00\.\n.* 0 0\]HiTraceEnd\.\n$/);
  });

  it('trace lets begin and end inside it reach the caller', () =>
    check(2, () => {
      const id = meter.trace('begins', () => chain.begin('a', ASYNC));
      meter.trace('nothing', () => {});
      assert.deepEqual(observe(), id);
      meter.trace('ends', () => chain.end(id));
      expectChain();
    }));

  it('trace lets setId of another span reach the caller, as it does when nothing is recorded', () =>
    check(1, () =>
      chain.run('job', () => {
        const span = chain.createSpan();
        meter.trace('sets', () => chain.setId(span));
        assert.deepEqual(observe(), span);
      }),
    ));

  it('put the caller’s id back after a stack overflow', () =>
    check(2, () => {
      const runs = () => chain.run('deeper', runs);
      const traces = () => meter.trace('deeper', traces);
      assert.throws(runs, RangeError);
      expectChain();
      const id = chain.begin('job', ASYNC);
      assert.throws(traces, RangeError);
      assert.deepEqual(observe(), id);
    }));
});

it('adds nothing to promises and timers that a program could see', () =>
  check(0, () => {
    const plain = [Promise.resolve(), setTimeout(() => {})].map(Reflect.ownKeys);
    const traced = chain.run('a', () => [Promise.resolve(), setTimeout(() => {})]);
    assert.deepEqual(traced.map(Reflect.ownKeys), plain);
    assert.deepEqual(plain[0], []);
  }));

it('holds at the top level of an ES module', async () => {
  const source = `
    import assert from 'node:assert/strict';
    import { hiTraceChain as chain } from 'hitrace';
    process.on('exit', () => console.log(chain.getId().chainId));
    const { chainId } = chain.begin('main', 9);
    await new Promise(setImmediate);
    assert.equal(chain.getId().chainId, chainId);`;
  assert.equal((await succeeds(node([script(source, '.mjs')]))).stdout, '0n\n');
});

it('memory levels off with 100,000 requests and an endless promise loop', async () => {
  const program = async () => {
    const { hiTraceChain: chain, hiTraceMeter: meter } = require('hitrace');
    let isOver = false;
    const loop = () => new Promise(setImmediate).then(() => void (chain.getId(), isOver || loop()));
    chain.run('loop', loop);
    const request = (index) =>
      chain.runWith(undefined, async () => {
        const id = chain.begin('request', 8 + (index % 2));
        await meter.trace(`distinct name ${index}`, async () => {});
        if (index % 3 === 0) chain.end(id);
      });
    const usage = [];
    for (let index = 0; index < 200_000; index++) {
      await request(index);
      if (index % 100 === 0) await new Promise(setImmediate);
      if (index % 100_000 !== 99_999) continue;
      globalThis.gc();
      usage.push(process.memoryUsage());
    }
    isOver = true;
    console.log(JSON.stringify(usage));
  };
  const env = { HITRACE_MODE: 'ring', HITRACE_SIZE_KB: '512' };
  const flags = ['--expose-gc', '--max-semi-space-size=1'];
  const { stdout } = await recorded(process.execPath, [...flags, script(program)], { env });
  const [first, second] = JSON.parse(stdout);
  assert.ok(second.heapUsed - first.heapUsed < 2 ** 20, stdout);
  assert.ok(second.rss - first.rss < 12 * 2 ** 20, stdout);
});
