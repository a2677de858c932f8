'use strict';

// Slices that a program holds, annotates and fails, in JS and in C.

const assert = require('node:assert/strict');
const { describe, it } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const vm = require('node:vm');
const { hiTraceChain: chain, hiTraceMeter: meter, recorder } = require('../../..');
const { buildProgram } = require('../../support/addons');
const programs = require('../../support/programs');

const { eventsIn, exec, fixture, node, recordedScript, scratchPath, script } = programs;

const lastByName = (events) => Object.fromEntries(events.map((event) => [event.name, event]));

/** The last event of each name that `fn` records, which for a slice is its end. */
async function record(fn) {
  const dir = scratchPath();
  recorder.start({ dir });
  try {
    await fn();
  } finally {
    recorder.stop();
  }
  return lastByName(eventsIn(dir));
}

const numbered = (count, value) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`key ${index}`, value ?? index]));

describe('a held slice', () => {
  it('keeps the last value of each attribute, with its type', async () => {
    const values = { text: 'é😀"\n', empty: '', whole: -(2 ** 40), real: 0.1, no: false };
    Object.assign(values, { huge: 1e300, nan: NaN, big: 2n ** 63n - 1n });
    const { renamed, given } = await record(() => {
      const slice = meter.startSlice('begun', { whole: 'at first', skipped: undefined });
      slice.setAttributes(values).setAttribute('past', 2n ** 64n);
      slice.setName('renamed').addEvent('retry', { attempt: 2 }).end();
      meter.trace('given', { a: 1 }, (...args) => assert.deepEqual(args, []));
    });
    assert.deepEqual(renamed.attributes, { ...values, past: '18446744073709551616' });
    const [{ time, ...event }] = renamed.events;
    assert.deepEqual(event, { name: 'retry', attributes: { attempt: 2 } });
    assert.ok(renamed.time - BigInt(renamed.duration) <= time && time <= renamed.time);
    assert.deepEqual(given.attributes, { a: 1 });
  });

  for (const [where, outermost] of [
    ['inside a chain', chain.run],
    ['outside any chain', meter.trace],
  ]) {
    it(`is found across awaits, and never becomes current, ${where}`, async () => {
      const { outer, inner, aside, after } = await record(() =>
        outermost('outer', async () => {
          let late;
          await meter.trace('inner', async () => {
            const slice = meter.startSlice('aside');
            await sleep(1);
            meter.trace('after', () => {});
            meter.activeSlice().setAttribute('active', true).end();
            meter.requestSlice().setAttribute('request', true).end();
            slice[Symbol.dispose]();
            late = sleep(2).then(() => meter.activeSlice().setAttribute('late', true));
          });
          await late;
        }),
      );
      assert.deepEqual(inner.attributes, { active: true });
      assert.deepEqual(outer.attributes, { request: true, late: true });
      assert.deepEqual(
        [inner, aside, after].map(({ type, parentSliceId }) => [type, parentSliceId]),
        [outer, inner, inner].map(({ sliceId }) => ['asyncEnd', sliceId]),
      );
    });
  }

  it('is one inert object with no recording, or no slice', async () => {
    const inert = meter.startSlice('off', { a: 1 });
    assert.equal(inert.setAttribute('a', 1).setName('b').addEvent('c').fail('d'), inert);
    assert.equal(chain.run('off', meter.activeSlice), inert);
    const events = await record(() => {
      assert.deepEqual(
        [meter.activeSlice() === inert, meter.requestSlice() === inert],
        [true, true],
      );
      inert.setAttribute('a', 1).end();
    });
    assert.deepEqual(events, {});
  });

  it('fails with the stack and the causes, up to 8 KiB, even if they form a cycle', async () => {
    const error = new TypeError('boom', { cause: new RangeError('deeper') });
    error.cause.cause = error;
    const long = Object.assign(new Error('long'), { stack: 'é'.repeat(5000) });
    const { held, thrown, said, cut } = await record(() => {
      meter.startSlice('held').fail(error).end();
      assert.throws(() => chain.run('thrown', () => assert.fail(error)));
      meter.trace('said', () => void meter.activeSlice().fail('no stock'));
      meter.startSlice('cut').fail(long).end();
    });
    for (const end of [held, thrown]) {
      assert.deepEqual([end.failed, end.error], [true, 'TypeError: boom']);
      assert.equal(end.stack, `${error.stack}\nCaused by: ${error.cause.stack}`);
    }
    assert.deepEqual([said.failed, said.error, said.stack], [true, 'no stock', undefined]);
    assert.equal(cut.stack, 'é'.repeat(4096));
  });

  it('drops what is past a limit, and counts it', async () => {
    const { many, large, busy } = await record(() => {
      meter.startSlice('many', numbered(200)).setAttribute('key 0', 'still set').end();
      meter.startSlice('large', numbered(20, 'é'.repeat(600))).end();
      const slice = meter.startSlice('busy').addEvent('wide', numbered(140));
      for (let count = 0; count < 130; count++) slice.addEvent('tick');
      slice.end();
    });
    assert.deepEqual(many.attributes, { ...numbered(128), 'key 0': 'still set' });
    assert.deepEqual(many.dropped, { attributes: 72 });
    assert.deepEqual(large.attributes, numbered(20, 'é'.repeat(512)));
    assert.deepEqual([busy.events.length, busy.dropped], [128, { events: 3 }]);
    assert.deepEqual(busy.events[0].attributes, numbered(128));
    assert.equal(busy.events[0].droppedAttributes, 12);
  });

  it('takes bad input with a warning, and keeps the rest and other slices whole', async () => {
    const { events, stderr } = await recordedScript(() => {
      const { hiTraceMeter } = require('hitrace');
      const { proxy, revoke } = Proxy.revocable({}, {});
      revoke();
      const other = hiTraceMeter.startSlice('other');
      const awkward = {
        before: 1,
        get throws() {
          throw new Error('no');
        },
        get reenters() {
          other.setAttribute('own', 'value');
          return 2;
        },
        list: [1],
        after: 3,
      };
      hiTraceMeter.startSlice('awkward', awkward).end();
      const abused = hiTraceMeter.startSlice('abused');
      const values = [undefined, null, 1, '', Symbol('s'), proxy, () => {}, awkward];
      for (const method of ['setAttribute', 'setAttributes', 'setName', 'addEvent', 'fail']) {
        for (const first of values) for (const second of values) abused[method](first, second);
      }
      const ended = hiTraceMeter.startSlice('ended');
      ended.end();
      ended.setAttribute('late', 1).setName('late').addEvent('late').fail('late').end();
      other.end();
    });
    const { awkward, other, ended } = lastByName(events);
    assert.deepEqual(awkward.attributes, { before: 1, reenters: 2, after: 3 });
    assert.deepEqual([other.attributes, other.failed], [{ own: 'value' }, undefined]);
    assert.deepEqual([ended.attributes, ended.failed], [undefined, undefined]);
    assert.equal(events.filter(({ sliceId }) => sliceId === ended.sliceId).length, 2);
    assert.match(
      stderr,
      /startSlice: "value" must be a string, number, bigint or boolean, got array/,
    );
  });

  it('shows what was set just before kill -9', async () => {
    const program = script(() => {
      const { hiTraceChain, hiTraceMeter } = require('hitrace');
      hiTraceChain.run('begun', () => {
        hiTraceMeter.requestSlice().setName('last').fail('why').setAttribute('tenant', 'acme');
        process.kill(process.pid, 'SIGKILL');
      });
    });
    const dir = scratchPath();
    assert.equal((await node([program], { env: { HITRACE_DIR: dir } })).signal, 'SIGKILL');
    const { type, attributes, error } = lastByName(eventsIn(dir)).last;
    assert.deepEqual([type, attributes, error], ['annotation', { tenant: 'acme' }, 'why']);
  });

  it('holds no earlier round of a job that starts its next from inside', async () => {
    const program = async () => {
      const { trace } = require('hitrace').hiTraceMeter;
      const heap = () => (globalThis.gc(), process.memoryUsage().heapUsed);
      const before = heap();
      const growth = await new Promise((resolve) => {
        const round = (left) =>
          trace('round', () => {
            if (left === 0) resolve(heap() - before);
            else process.nextTick(round, left - 1);
          });
        round(50_000);
      });
      console.log(growth);
    };
    const env = { HITRACE_DIR: scratchPath() };
    const { stdout } = await node(['--expose-gc', script(program)], { env });
    assert.ok(Number(stdout) < 3e6, `the heap grew by ${stdout}`);
  });
});

describe('the outcome of trace', () => {
  /** As in generated API clients: the body is read on demand, by whichever method is used. */
  class Reply extends Promise {
    static [Symbol.species] = Promise;
    #response;
    reads = 0;
    constructor(response) {
      super((resolve) => resolve());
      this.#response = response;
    }
    #body = () => (this.reads++, this.#response);
    then(...args) {
      return this.#body().then(...args);
    }
    catch(handler) {
      return this.#body().catch(handler);
    }
    withOptions() {
      return this;
    }
    async raw() {
      return this.#response;
    }
  }
  class Plain extends Promise {}

  it('is learnt from any kind of promise, through any of its methods', async () => {
    const Bluebird = require('bluebird');
    const slow = () => sleep(20, 7);
    const reply = new Reply(slow());
    const ends = await record(async () => {
      const values = await Promise.all([
        meter.trace('awaited', () => new Reply(slow())),
        meter
          .trace('own method', () => reply)
          .withOptions()
          .raw(),
        meter.trace('outer', () => meter.trace('nested', () => new Reply(slow()))),
        meter.trace('caught', () => new Reply(slow().then(assert.fail))).catch(() => 7),
        meter.trace('bluebird', () => Bluebird.delay(20, 7)).timeout(60_000),
        meter.trace('other realm', () => vm.runInNewContext('(async () => slow())()', { slow })),
      ]);
      assert.deepEqual(values, Array(6).fill(7));
      meter.trace('unused', () => new Plain((resolve) => resolve(slow())));
      await sleep(40);
    });
    assert.deepEqual([reply.reads, Object.getPrototypeOf(reply)], [0, Reply.prototype]);
    assert.equal(Object.keys(ends).length, 8);
    for (const { name, duration, failed } of Object.values(ends)) {
      assert.ok(duration > 5e6, `${name} took ${duration}`);
      assert.equal(failed === true, name === 'caught', name);
    }
  });

  it('leaves the rejection of a subclass unhandled only if nobody handles it', async () => {
    const { stdout } = await recordedScript(() => {
      const { trace } = require('hitrace').hiTraceMeter;
      class Plain extends Promise {}
      process.on('unhandledRejection', console.log);
      trace('handled', () => Plain.reject('handled')).catch(() => {});
      trace('unhandled', () => Plain.reject('unhandled'));
    });
    assert.deepEqual(stdout.match(/^\w+/gm), ['unhandled']);
  });

  it('is cancelled by an abort, and failed by a timeout', async () => {
    const wait = (name, signal) => meter.trace(name, () => sleep(60_000, 0, { signal }));
    const { aborted, late } = await record(() =>
      Promise.allSettled([
        wait('aborted', AbortSignal.abort()),
        wait('late', AbortSignal.timeout(1)),
      ]),
    );
    assert.deepEqual([aborted.cancelled, aborted.failed], ['aborted', undefined]);
    assert.deepEqual([late.cancelled, late.failed], [undefined, true]);
  });
});

it('slice ids do not repeat, and differ in every bit that no span takes', () => {
  const dir = scratchPath();
  recorder.start({ dir });
  for (let count = 0; count < 2000; count++) meter.trace('none', () => {});
  chain.run('outer', () => {
    const start = () => meter.startSlice('aside').end();
    meter.trace('one span', () => Array.from({ length: 2000 }, start));
  });
  for (let count = 0; count < 2000; count++) chain.run('root', () => {});
  recorder.stop();
  const ends = eventsIn(dir).filter(({ type }) => type === 'asyncEnd');
  const idsOf = (name) =>
    ends.filter((end) => end.name === name).map(({ sliceId }) => BigInt(`0x${sliceId}`));
  const varying = (ids) => ids.reduce((bits, id) => bits | (id ^ ids[0]), 0n).toString(16);
  assert.equal(new Set(ends.map(({ sliceId }) => sliceId)).size, 6002);
  // A root's low 26 bits are its span, which is 0.
  assert.deepEqual(['none', 'aside', 'root'].map(idsOf).map(varying), [
    'ffffffffffffffff',
    'ffffffffffffffff',
    'fffffffffc000000',
  ]);
});

it('a C slice is annotated, ends on any thread and in any order, and bears misuse', async () => {
  const dir = scratchPath();
  const program = buildProgram(fixture('slices/held.c'));
  const { signal, stdout } = await exec(program, [], { env: { HITRACE_DIR: dir } });
  assert.deepEqual([signal, stdout], ['SIGKILL', 'errno is kept\n']);
  const events = eventsIn(dir);
  const { outer, decode, beside, innocent, twice, last, ...rest } = lastByName(events);

  const attributes = { file: 'a.png', size: -(2n ** 63n), share: 0.25, cached: false };
  assert.deepEqual([decode.attributes, decode.error], [attributes, 'bad header']);
  assert.deepEqual([decode.parentSliceId, beside.parentSliceId], [outer.sliceId, outer.sliceId]);
  for (const end of [innocent, twice]) {
    assert.deepEqual([end.type, end.attributes, end.failed], ['asyncEnd', undefined, undefined]);
  }
  assert.ok(rest['ends first'].time < rest['ends last'].time);
  const handed = events.filter(({ name, type }) => name === 'handed' && type === 'asyncEnd');
  assert.deepEqual(
    handed.map((end) => end.attributes.index),
    [...Array(2000).keys()],
  );
  assert.deepEqual([last.type, last.attributes], ['annotation', { tenant: 'acme' }]);
});
