'use strict';

// The JS functions, one by one, in this process.

const assert = require('node:assert/strict');
const { describe, it } = require('node:test');
const { hiTraceChain: chain, hiTraceMeter: meter, HiTraceFlag, recorder } = require('../../..');
const {
  eventsIn,
  node,
  recordedScript,
  scratchPath,
  script,
  succeeds,
} = require('../../support/programs');

const { DEBUG, INFO, CRITICAL } = meter.HiTraceOutputLevel;
const NO_ID = { chainId: 0n, spanId: 0, parentSpanId: 0, flags: 0 };

/** The given properties of each event that `fn` records. */
async function record(properties, fn) {
  const dir = scratchPath();
  recorder.start({ dir });
  try {
    await fn();
  } finally {
    recorder.stop();
  }
  return eventsIn(dir).map((event) => properties.map((name) => event[name]));
}

describe('ids', () => {
  it('have OpenHarmony’s wire form', () => {
    for (const [chainId, flags, spanId, parentSpanId, hex] of [
      [1n, 0, 0, 0, '00000000000000110000000000000000'],
      [0xa92ab104a53adf0n, 1, 0x23e9386, 0x32a835e, 'a92ab104a53adf01caa0d7a3e9386001'],
      [0x123456789abcdefn, 0x45, 0x3ffffff, 1, '123456789abcdef10000007ffffff045'],
      [0xfffffffffffffffn, 0x7f, 0x3ffffff, 0x3ffffff, 'fffffffffffffff1fffffffffffff07f'],
    ]) {
      const id = { chainId, spanId, parentSpanId, flags };
      assert.equal(Buffer.from(chain.toBytes(id)).toString('hex'), hex);
      assert.deepEqual(chain.fromBytes(Buffer.from(`ff${hex}`, 'hex').subarray(1)), id);
      assert.deepEqual(chain.fromBytes(chain.toBytes(id).buffer), id);
      assert.deepEqual(chain.runWith(id, chain.getId), id);
    }
    assert.deepEqual(chain.fromBytes(chain.toBytes(NO_ID)), NO_ID);
  });

  it('are invalid if a number does not fit, rather than cut into another id', () => {
    assert.equal(chain.isValid(Object.create({ chainId: 1n })), true);
    for (const chainId of [0n, -1n, 2n ** 60n, 2n ** 60n + 1n, 1, '1', undefined]) {
      assert.equal(chain.isValid({ chainId }), false);
    }
    assert.equal(chain.isValid({ chainId: 1n, spanId: 2 ** 26 }), false);
  });

  it('have 15 digits and do not repeat', () => {
    const ids = Array.from({ length: 20_000 }, () => chain.run('a', chain.getId).chainId);
    assert.equal(new Set(ids).size, ids.length);
    assert.ok(ids.every((id) => id.toString(16).length === 15));
  });

  it('take flags up to 127, under both names', () => {
    const id = { chainId: 1n, flags: 126 };
    chain.enableFlag(id, HiTraceFlag.INCLUDE_ASYNC);
    assert.equal(chain.runWith(id, chain.getId).flags, 127);
    assert.equal(
      chain.isFlagEnabled({ chainId: 1n, flags: 16 }, HiTraceFlag.DONOT_ENABLE_LOG),
      true,
    );
    assert.equal(
      chain.isFlagEnabled({ chainId: 1n, flags: 32 }, HiTraceFlag.FAULT_TRIGGER | 1),
      true,
    );
    assert.equal(chain.isFlagEnabled(id, HiTraceFlag.DEFAULT), false);
    assert.equal(chain.isFlagEnabled({ chainId: 0n, flags: 1 }, 1), false);
  });

  it('bind keeps this, the arguments and the length', () => {
    const object = {
      method: chain.bind(function (a, b) {
        return [this, a, b];
      }),
    };
    assert.deepEqual([object.method(1, 2), object.method.length], [[object, 1, 2], 2]);
  });
});

describe('markers', () => {
  it('keep their level, category and arguments, and DEBUG is hidden', async () => {
    const events = await record(['type', 'name', 'level', 'taskId', 'category', 'args'], () => {
      meter.startSyncTrace(INFO, 'sync', 'a=1');
      meter.startSyncTrace(DEBUG, 'hidden');
      meter.finishSyncTrace(DEBUG);
      meter.finishSyncTrace(INFO, 'surplus');
      meter.startAsyncTrace(CRITICAL, 'async', -7, 'net', 'url=/x');
      meter.finishAsyncTrace(CRITICAL, 'async', -7);
      meter.startTrace(null, Number.MAX_SAFE_INTEGER);
    });
    assert.deepEqual(
      events.map((values) => values.filter((value) => value !== undefined && value !== '')),
      [
        ['begin', 'sync', INFO, 'a=1'],
        ['end', 'sync', INFO],
        ['asyncBegin', 'async', CRITICAL, -7, 'net', 'url=/x'],
        ['asyncEnd', 'async', CRITICAL, -7],
        ['asyncBegin', 3, Number.MAX_SAFE_INTEGER],
      ],
    );
  });

  it('count fractions and bigints exactly', async () => {
    const values = [3, -0.25, NaN, Infinity, 2n ** 63n - 1n, -(2n ** 63n), 1e300];
    const events = await record(['value'], () => {
      for (const value of values) meter.traceByValue('count', value, 'surplus');
      meter.traceByValue(INFO, 'count', -5n);
      meter.traceByValue('count', 2n ** 64n);
    });
    assert.deepEqual(events.flat(), [...values, -5, 2 ** 64]);
  });

  it('keep endless distinct names, and cut long ones between characters', async () => {
    // Now and then comes a name that is known already.
    const nameAt = (index) => `name ${index % 101 < 99 ? index : index % 7}`;
    const names = Array.from({ length: 140_000 }, (_, index) => nameAt(index));
    const events = await record(['name'], () => {
      for (const name of [...names, `${'x'.repeat(1022)}😀`]) meter.traceByValue(name, 1);
    });
    assert.deepEqual(events.flat(), [...names, 'x'.repeat(1022)]);
  });

  it('pair the slices of endless distinct names, adjacent or not', async () => {
    const names = Array.from({ length: 3000 }, (_, index) => [`outer ${index}`, `inner ${index}`]);
    const events = await record(['name'], () => {
      for (const [outer, inner] of names) {
        meter.startTrace(outer, 1);
        meter.startTrace(inner, 1);
        meter.finishTrace(inner, 1);
        meter.finishTrace(outer, 1);
      }
    });
    assert.deepEqual(
      events.flat(),
      names.flatMap(([outer, inner]) => [outer, inner, inner, outer]),
    );
  });

  it('tracepoints pair by span, whatever comes between', async () => {
    const { CS, CR, SR, SS, GENERAL } = chain.HiTraceTracepointType;
    const [a, b] = [1, 2].map((spanId) => ({ chainId: 5n, spanId }));
    const events = await record(['type', 'name', 'spanId', 'taskId'], () => {
      for (const [type, id] of [
        [CS, a],
        [CS, b],
        [SR, a],
        [GENERAL, a],
        [SS, a],
        [CR, a],
      ]) {
        chain.tracepoint(0, type, id, '100%s');
      }
    });
    assert.deepEqual(
      events.map(([type, name, span]) => `${type} ${name} ${span}`),
      [
        'asyncBegin C##100%s 1',
        'asyncBegin C##100%s 2',
        'asyncBegin S##100%s 1',
        'asyncEnd S##100%s 1',
        'asyncEnd C##100%s 1',
      ],
    );
    assert.equal(new Set(events.map((event) => event[3])).size, 3);
  });

  it('tracepoints are logged by their flags, with the prefix that the flags ask for', async () => {
    const { stderr } = await recordedScript(() => {
      const { hiTraceChain: chain } = require('hitrace');
      for (const [flags, mode] of [
        [4, 1],
        [64, 1],
        [64, 3],
        [4 | 2, 0],
        [4 | 16, 2],
        [0, 3],
      ]) {
        const id = { chainId: 0xabcn, spanId: 0x12, parentSpanId: 3, flags };
        chain.runWith(id, () => chain.tracepoint(mode, 0, id, 'hello'));
      }
    });
    assert.match(
      stderr,
      /^\d\d-\d\d \d\d:\d\d:\d\d\.\d{3} {2} *\d+-\d+ +C02D03\/HiTraceC +\S+ +I {2}\[/,
    );
    assert.deepEqual(stderr.match(/(?<= I {2}).*/g), [
      '[000000000000abc 12 3]<THREAD,CS,[000000000000abc,12,3]> hello',
      '[000000000000abc 12 3]<DEVICE,CS,[000000000000abc,12,3]> hello',
      '[000000000000abc]<DEFAULT,CS,[000000000000abc,12,3]> hello',
      '<PROCESS,CS,[000000000000abc,12,3]> hello',
    ]);
  });
});

for (const [name, wrap] of Object.entries({ run: chain.run, trace: meter.trace })) {
  describe(name, () => {
    const ends = async (fn) =>
      (await record(['type', 'name', 'error'], fn)).map((e) => e.join(' '));

    it('records how a function returns, throws, resolves or rejects', async () => {
      const error = new RangeError('bad');
      const events = await ends(async () => {
        assert.equal(
          wrap('returns', () => 1),
          1,
        );
        assert.throws(() => wrap('throws', () => assert.fail(error)), error);
        const resolves = wrap('resolves', () => new Promise(setImmediate).then(() => 2));
        await assert.rejects(
          wrap('rejects', () => Promise.reject(error)),
          error,
        );
        assert.equal(await resolves, 2);
      });
      assert.deepEqual(
        events.filter((event) => event.startsWith('asyncEnd')),
        [
          'asyncEnd returns ',
          'asyncEnd throws RangeError: bad',
          'asyncEnd rejects RangeError: bad',
          'asyncEnd resolves ',
        ],
      );
    });

    it('leaves a lazy thenable lazy and whole, and times it to its end', async () => {
      class Query {
        #runs = 0;
        where() {
          return this;
        }
        then(resolve) {
          setImmediate(() => (meter.traceByValue('ran', 1), resolve(++this.#runs)));
        }
      }
      const query = new Query();
      const events = await ends(async () => {
        assert.equal(await wrap('query', () => query).where(), 1);
      });
      assert.deepEqual(events, ['asyncBegin query ', 'counter ran ', 'asyncEnd query ']);
      assert.deepEqual(Reflect.ownKeys(query), []);
    });

    it('keeps what is attached to a promise', () =>
      record([], () => {
        const promise = Object.assign(Promise.resolve(), { child: 5, [Symbol.asyncIterator]: 6 });
        Object.defineProperty(promise, 'cancel', { value: 7 });
        const got = wrap('exec', () => promise);
        assert.deepEqual([got.child, got[Symbol.asyncIterator], got.cancel], [5, 6, 7]);
      }));

    it('leaves an unhandled rejection unhandled', async () => {
      const object = name === 'run' ? 'hiTraceChain' : 'hiTraceMeter';
      const program = `require('hitrace').${object}.${name}('x', () =>
        Promise.reject(Error('lost')))`;
      const result = await node([script(program)], { env: { HITRACE_DIR: scratchPath() } });
      assert.deepEqual([result.status, /Error: lost/.test(result.stderr)], [1, true]);
    });
  });
}

describe('bad arguments', () => {
  it('drop the call and warn once for each kind', async () => {
    const { stderr, events } = await recordedScript(() => {
      const { hiTraceChain: chain, hiTraceMeter: meter } = require('hitrace');
      for (let round = 0; round < 3; round++) {
        meter.startTrace(5, 1);
        meter.startTrace('a', '1');
        meter.startSyncTrace(4, 'a');
        meter.startSyncTrace(1, []);
        chain.fromBytes({ byteLength: 16 });
        require('node:assert').equal(chain.begin('a', 128).chainId, 0n);
        require('node:assert').equal(
          chain.run(1, () => 'ran'),
          'ran',
        );
      }
    });
    assert.deepEqual(events, []);
    assert.deepEqual(stderr.trimEnd().split('\n'), [
      'hitrace: hiTraceMeter.startTrace: "name" must be a string, got 5',
      'hitrace: hiTraceMeter.startTrace: "taskId" must be a number, got string',
      'hitrace: hiTraceMeter.startSyncTrace: "level" must be a HiTraceOutputLevel, 0 to 3, got 4',
      'hitrace: hiTraceMeter.startSyncTrace: "name" must be a string, got array',
      'hitrace: hiTraceChain.fromBytes: "bytes" must be 16 bytes, got object',
      'hitrace: hiTraceChain.begin: "flags" must be a number from 0 to 127, got 128',
      'hitrace: hiTraceChain.run: "name" must be a string, got 1',
    ]);
  });

  it('never throw, whatever they are', async () => {
    const program = () => {
      const { hiTraceChain, hiTraceMeter } = require('hitrace');
      const { proxy, revoke } = Proxy.revocable({}, {});
      revoke();
      const frozen = Object.freeze({ chainId: 1n, flags: 8 });
      const values = [undefined, null, 1, -1, NaN, 1n, 'a', Symbol(), proxy, frozen, () => proxy];
      const callable = Proxy.revocable(() => {}, {});
      callable.revoke();
      hiTraceChain.bind(callable.proxy);
      let calls = 0;
      for (const fn of [...Object.values(hiTraceChain), ...Object.values(hiTraceMeter)]) {
        if (typeof fn !== 'function') continue;
        for (const a of values) for (const b of values) for (const c of values) fn(a, b, c, a, b);
        calls++;
      }
      console.log(calls);
    };
    const { stdout } = await recordedScript(program, { stdio: ['ignore', 'pipe', 'ignore'] });
    assert.equal(stdout, '31\n');
  });

  it('make set-up calls throw errors with a code', () => {
    const dir = scratchPath();
    const invalid = [
      undefined,
      {},
      { dir: '' },
      { dir, mode: 'x' },
      { dir, sizeKb: 63 },
      { dir, sizeKb: 2 ** 40 },
    ];
    for (const options of invalid) {
      assert.throws(() => recorder.start(options), { code: 'ERR_HITRACE_INVALID_ARGUMENT' });
    }
    assert.throws(() => recorder.start({ dir: `${__filename}/x` }), {
      code: 'ENOTDIR',
      message: /api\.test\.js\/x: not a dir/,
    });
    assert.throws(() => recorder.snapshot(dir), { code: 'ERR_HITRACE_NOT_RECORDING' });
    recorder.start({ dir });
    assert.throws(() => recorder.start({ dir }), { code: 'ERR_HITRACE_ALREADY_RECORDING' });
    assert.throws(() => recorder.snapshot(dir), { code: 'EEXIST' });
    recorder.stop();
    recorder.stop();
  });
});

it('hitrace/meter gives each member of the meter to a named import', async () => {
  const named = await import('hitrace/meter');
  for (const [name, member] of Object.entries(meter)) assert.equal(named[name], member, name);
});

describe('listeners', () => {
  it('hear every change, later, and do not keep the process alive', async () => {
    const program = () => {
      const { hiTraceMeter: meter, recorder } = require('hitrace');
      meter.registerTraceListener(console.log);
      const once = meter.registerTraceListener((isOn) => {
        console.log('once', isOn, meter.unregisterTraceListener(once));
      });
      recorder.start({ dir: process.argv[2] });
      recorder.stop();
      recorder.start({ dir: process.argv[2] });
      const signals = process.eventNames().filter((name) => /^SIG/.test(String(name)));
      console.log('started', meter.isTraceEnabled(), signals);
    };
    const { stdout } = await succeeds(node([script(program), scratchPath()]));
    assert.equal(stdout, 'started true []\nfalse\ntrue\nfalse\ntrue\nonce false 0\n');
  });

  it('that throw give one warning, and the others are still called', async () => {
    const program = () => {
      const { hiTraceMeter: meter, recorder } = require('hitrace');
      meter.registerTraceListener(() => null.x);
      meter.registerTraceListener(console.log);
      recorder.start({ dir: process.argv[2] });
    };
    const { stdout, stderr } = await succeeds(node([script(program), scratchPath()]));
    assert.equal(stdout, 'false\ntrue\n');
    assert.match(stderr, /^hitrace: hiTraceMeter: a trace listener threw: TypeError.*\n$/);
  });

  it('have ten slots, lowest first', () => {
    const indexes = Array.from({ length: 11 }, () => meter.registerTraceListener(() => {}));
    assert.deepEqual(indexes, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, -1]);
    assert.deepEqual([4, 4].map(meter.unregisterTraceListener), [0, -1]);
    assert.equal(
      meter.registerTraceListener(() => {}),
      4,
    );
    indexes.slice(0, 10).forEach(meter.unregisterTraceListener);
  });
});
