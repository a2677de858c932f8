'use strict';

// hiAppEvent's rules and watchers, in this process. Its files are in app-event-files.test.js.

const assert = require('node:assert/strict');
const { beforeEach, test } = require('node:test');
const { Worker } = require('node:worker_threads');
const { hiAppEvent, hiTraceChain } = require('hitrace');
const { storedIn } = require('../../support/logs');
const { scratchPath } = require('../../support/programs');

const dir = scratchPath('-events');
process.env.HITRACE_EVENT_DIR = dir;
require('node:fs').mkdirSync(dir);

const info = (more) => ({ domain: 'd', name: 'n', eventType: 4, params: {}, ...more });
const write = (params, more) => hiAppEvent.write(info({ params, ...more }));
const keyed = (count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`k${n}`, n]));
const turn = () => new Promise(setImmediate);
const watch = (options) => hiAppEvent.addWatcher({ name: 'w', ...options });
const paramsOf = (taken) => taken.appEventInfos.map(({ params }) => params);

beforeEach(() => {
  hiAppEvent.removeWatcher({ name: 'w' });
  hiAppEvent.clearData();
});

test('a wrong type throws, and nothing is stored', () => {
  const values = [null, undefined, 1n, {}, [1, 'a'], [[]], Array(1)];
  const calls = [
    () => hiAppEvent.write(),
    ...[{ domain: 1 }, { name: undefined }, { eventType: 5 }, { eventType: '1' }, { params: [] }]
      .concat(values.map((value) => ({ params: { value } })))
      .map((more) => () => hiAppEvent.write(info(more))),
    () => hiAppEvent.configure({ disable: 1 }),
    () => hiAppEvent.configure({ maxStorage: 10 }),
    () => hiAppEvent.setEventParam({ a: [1] }, 'd'),
    () => hiAppEvent.setEventParam({ a: [] }, 'd'),
    () => watch({ onReceive: undefined }),
    () => watch({ appEventFilters: [{ domain: 'd', eventTypes: [0] }] }),
    () => new hiAppEvent.AppEventPackageHolder('w').setRow('1'),
  ];
  for (const call of calls) assert.throws(call, { code: '401' }, String(call));
  assert.deepEqual(storedIn(dir), []);
});

test('a write is refused if disabled, then for its domain, then for its name', async () => {
  hiAppEvent.configure({ disable: true });
  await assert.rejects(write({}, { domain: '' }), { code: '11100001' });
  await assert.rejects(hiAppEvent.setEventParam({}, 'd'), { code: '11100001' });
  hiAppEvent.configure({ disable: false });
  for (const domain of ['', '1a', 'a_', '$a', 'a\n', 'a"b', 'é', 'a'.repeat(33)]) {
    await assert.rejects(write({}, { domain, name: '' }), { code: '11101001' });
  }
  for (const name of ['', 'a$', 'a.b', 'hiappevent.', 'a'.repeat(49)]) {
    await assert.rejects(write({ _: 1 }, { name }), { code: '11101002' });
  }
  assert.deepEqual(storedIn(dir), []);
});

test('a bad or excess parameter rejects after the rest of the event is stored', async () => {
  const list = Array.from({ length: 101 }, (_, n) => n);
  const long = 'é'.repeat(4097);
  const fitting = { c: long.slice(1), crash: long };
  const cases = [
    ['11101003', { bad_: 1, ...keyed(33) }, keyed(32)],
    ['11101004', { a: long, b: [long], ...fitting }, fitting],
    ['11101005', { a: long, traceid_: 'forged', 'a":1,"b': 1, $ok: 1 }, { $ok: 1 }],
    ['11101005', { ['k'.repeat(33)]: 1 }, {}],
    ['11101006', { list, ['k'.repeat(33)]: 1 }, { list: list.slice(0, 100) }],
  ];
  const holder = watch();
  for (const [code, params, kept] of cases) {
    await assert.rejects(write(params), { code });
    assert.deepEqual(paramsOf(holder.takeNext()), [kept]);
  }
  assert.deepEqual(storedIn(dir).map((event) => event.traceid_), Array(5).fill(undefined));
});

test('every value is valid JSON on one line, taken at the call', async () => {
  const params = { text: '"}\n{"a\0\x1b\\\ud800', tiny: 1e-7, none: [], odd: [NaN, Infinity] };
  const expected = { ...params, odd: [null, null] };
  const written = write(params);
  params.tiny = 2;
  assert.equal(await written, 0);
  const [{ text, tiny, none, odd }, ...rest] = storedIn(dir);
  assert.deepEqual([{ text, tiny, none, odd }, rest], [expected, []]);
});

test('a callback runs in a child span, even once the chain has ended', async () => {
  const call = (given) =>
    new Promise((resolve) =>
      hiAppEvent.write(given, (...args) => resolve([hiTraceChain.getId(), ...args])),
    );
  const id = hiTraceChain.begin('c', hiTraceChain.HiTraceFlag.NO_BE_INFO);
  const answer = call(info());
  hiTraceChain.end(id);
  const [seen, ...args] = await answer;
  assert.deepEqual([seen.chainId, seen.parentSpanId, args], [id.chainId, 0, [null, 0]]);
  assert.notEqual(seen.spanId, 0);
  assert.equal(storedIn(dir)[0].spanid_, '0');
  const [after, error, result] = await call(info({ name: '' }));
  assert.deepEqual([after.chainId, error.code, result], [0n, '11101002', null]);
});

test('a bad watcher, quota or holder size throws, and changes nothing', async () => {
  const holder = new hiAppEvent.AppEventPackageHolder('w');
  const cases = [
    ['11102001', () => watch({ name: '_w' })],
    ['11102001', () => hiAppEvent.removeWatcher({ name: '' })],
    ['11102002', () => watch({ appEventFilters: [{ domain: '-' }] })],
    ['11102003', () => watch({ triggerCondition: { row: -1 } })],
    ['11102004', () => watch({ triggerCondition: { size: -1 } })],
    ['11102005', () => watch({ triggerCondition: { timeOut: -1 } })],
    ['11103001', () => hiAppEvent.configure({ disable: true, maxStorage: '1.5M' })],
    ['11103001', () => hiAppEvent.configure({ maxStorage: '99999999999T' })],
    ['11104001', () => holder.setRow(0)],
    ['11104001', () => holder.setSize(-1)],
  ];
  for (const [code, call] of cases) assert.throws(call, { code });
  await write({});
  assert.equal(holder.takeNext(), null);
});

test('a holder gives what the filters match, oldest first, by rows or by size', async () => {
  const early = write({ n: 0 });
  const filters = [{ domain: 'd', eventTypes: [4], names: ['n'] }, { domain: 'e' }];
  const holder = watch({ appEventFilters: filters });
  const others = [{ eventType: 1 }, { name: 'm' }, { domain: 'f' }].map((more) => write({}, more));
  const wanted = [1, 2, 3, 4, 5, 6].map((n) => write({ n }, { domain: n % 2 ? 'd' : 'e' }));
  await Promise.all([early, ...others, ...wanted]);

  const first = holder.takeNext();
  assert.deepEqual(first, {
    packageId: 0,
    row: 1,
    size: first.data[0].length,
    data: [`${JSON.stringify(storedIn(dir)[4])}\n`],
    appEventInfos: [info({ params: { n: 1 } })],
  });
  holder.setSize(1);
  assert.deepEqual(paramsOf(holder.takeNext()), [{ n: 2 }]);
  holder.setSize(first.size * 2);
  assert.deepEqual(paramsOf(holder.takeNext()), [{ n: 3 }, { n: 4 }]);
  holder.setSize(1);
  holder.setRow(5);
  assert.deepEqual(paramsOf(holder.takeNext()), [{ n: 5 }, { n: 6 }]);
  await write({});
  hiAppEvent.clearData();
  assert.equal(holder.takeNext(), null);
});

test('onTrigger fires by rows, by size and by time, without dequeuing', async (t) => {
  t.mock.timers.enable({ apis: ['setInterval'] });
  const rows = [];
  const onTrigger = (row) => rows.push(row);
  for (const triggerCondition of [{ row: 2 }, { size: 1 }, { timeOut: 2 }]) {
    hiAppEvent.clearData();
    const holder = watch({ triggerCondition, onTrigger });
    await Promise.all([1, 2, 3].map((n) => write({ n })));
    t.mock.timers.tick(30_000);
    await turn();
    assert.deepEqual(paramsOf(holder.takeNext()), [{ n: 1 }]);
  }
  assert.deepEqual(rows, [2, 1, 1, 1]);
  t.mock.timers.tick(120_000);
  await turn();
  assert.deepEqual(rows, [2, 1, 1, 1, 3]);
});

test("onReceive runs under the event's id, and gets it again after a throw", async () => {
  const seen = [];
  watch({ onReceive: () => assert.fail('on purpose') });
  const { chainId } = await hiTraceChain.run('r', () => write({}).then(hiTraceChain.getId));
  await turn();
  const holder = watch({
    triggerCondition: { row: 1 },
    onTrigger: () => seen.push('trigger'),
    onReceive: (...args) => seen.push(hiTraceChain.getId().chainId, ...args),
  });
  await turn();
  const appEventInfos = [info({ traceId: chainId.toString(16) })];
  assert.deepEqual(seen, [chainId, 'd', [{ name: 'n', appEventInfos }]]);
  assert.equal(holder.takeNext(), null);
});

test('an async onReceive that rejects leaves its event queued', async () => {
  const holder = watch({ onReceive: () => Promise.reject(new Error('on purpose')) });
  await write({ n: 1 });
  await turn();
  assert.deepEqual(paramsOf(holder.takeNext()), [{ n: 1 }]);
});

test('custom parameters reach watchers alone, and 11101007 limits them', async () => {
  const { setEventParam } = hiAppEvent;
  const holder = watch();
  await setEventParam({ a: 'name' }, 'd', 'n');
  await setEventParam({ a: 'domain', b: ['x'], own: 'custom' }, 'd');
  await assert.rejects(setEventParam(keyed(62), 'd'), { code: '11101007' });
  await assert.rejects(setEventParam({ c: 1, d: 'x'.repeat(1025) }, 'd'), { code: '11101004' });
  await assert.rejects(setEventParam({ c: 1, _: 1 }, 'd'), { code: '11101005' });
  await assert.rejects(setEventParam({}, '_'), { code: '11101001' });
  await assert.rejects(setEventParam({}, 'd', '_'), { code: '11101002' });
  await setEventParam(keyed(64), 'e');
  await setEventParam(keyed(64), 'e');
  await write({ own: 1 });
  assert.deepEqual(paramsOf(holder.takeNext()), [{ own: 1, a: 'name', b: ['x'] }]);
  assert.equal(storedIn(dir)[0].a, undefined);
});

test("a watcher gets a worker's events, and a worker can be stopped in mid-write", async () => {
  const code = `
    const { hiAppEvent } = require(${JSON.stringify(require.resolve('hitrace'))});
    hiAppEvent.addWatcher({ name: 'own', onReceive() {} });
    const again = () => hiAppEvent.write(${JSON.stringify(info())}, again);
    for (let n = 0; n < 20; n++) again();`;
  const worker = new Worker(code, { eval: true });
  await new Promise((resolve) => watch({ onReceive: resolve }));
  await worker.terminate();
  await write({ last: true });
  assert.ok(storedIn(dir).length > 1);
  assert.equal(storedIn(dir).at(-1).last, true);
});

test('a queue that nobody reads keeps its newest 16 MiB', async () => {
  const holder = watch();
  const crash = 'x'.repeat(1024 * 1024);
  for (let n = 0; n < 17; n++) await write({ n, crash });
  holder.setRow(100);
  const kept = paramsOf(holder.takeNext()).map(({ n }) => n);
  assert.deepEqual([kept.length, kept[0], kept.at(-1)], [15, 2, 16]);
});
