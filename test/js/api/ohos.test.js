'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { linesOf, parseLog, storedIn } = require('../../support/logs');
const programs = require('../../support/programs');

const { fixture, hitrace, node, recorded, root, scratchPath, script, succeeds } = programs;
const OHOS = ['--import', 'hitrace/ohos'];
const example = (name) => path.join(root, 'docs/examples/openharmony', name);

test('the chain walk-through logs four lines under one chain', async () => {
  const env = { HITRACE_EVENT_DIR: scratchPath() };
  const args = [...OHOS, example('chain.mjs')];
  const { stderr, events } = await recorded(process.execPath, args, { env });
  const lines = parseLog(stderr);
  const { chain, span, pid } = lines[2];
  assert.notEqual(span, '0');
  assert.deepEqual(
    lines.map((line) => [line.source, line.level, line.span, line.parent, line.message]),
    [
      ['C02D03/HiTraceC', 'I', '0', '0', 'HiTraceBegin name:Write a new app event flags:0x01.'],
      ['C02D07/HiAppEvent_ObserverMgr', 'I', '0', '0', 'start to handle event'],
      ['A00000/testTag', 'I', span, '0', 'Succeed to write an app event'],
      ['C02D03/HiTraceC', 'I', span, '0', 'HiTraceEnd.'],
    ],
  );
  assert.deepEqual(lines.map(({ tid }) => tid === pid), [true, false, true, true]);
  for (const line of linesOf(stderr)) assert.equal(/.*\[([0-9a-zA-Z]{15}).*].*/.exec(line)[1], chain);

  const stored = storedIn(env.HITRACE_EVENT_DIR);
  assert.deepEqual(stored.map((event) => [event.traceid_, event.click_time]), [[chain, 100]]);
  const { name, domain, params } = events.find(({ type }) => type === 'appEvent');
  assert.deepEqual([domain, name, params], ['button', 'click', { click_time: 100 }]);
  assert.deepEqual(events.map(({ chainId }) => chainId.toString(16)), Array(5).fill(chain));
});

test('the meter walk-through writes its markers', async () => {
  const dir = scratchPath();
  const command = [process.execPath, ...OHOS, example('meter.mjs')];
  // The end of a collector's pause would look like the walk-through's own.
  const env = { HITRACE_STALL_MS: '0' };
  await succeeds(hitrace(['record', '-o', dir, '--', ...command], { env }));
  const { stdout } = await succeeds(hitrace(['export', dir, '--format', 'text']));
  const markers = [...stdout.matchAll(/tracing_mark_write: (\w)\|\d+(\|H:my.*|\|M62)$/gm)];
  assert.deepEqual(
    markers.map(([, letter, rest]) => letter + rest),
    [
      'S|H:myTestAsyncTrace|1001|M62|categoryTest|key=value',
      'C|H:myTestCountTrace|1|M62',
      'S|H:myTestAsyncTrace|1002|M62|categoryTest|key=value',
      'C|H:myTestCountTrace|2|M62',
      'B|H:myTestSyncTrace|M62|key0=value0,key1=value1',
      'E|M62',
      'F|H:myTestAsyncTrace|1001|M62',
      'F|H:myTestAsyncTrace|1002|M62',
    ],
  );
});

test('every name resolves by import and require, in a worker too', async () => {
  const source = `
    import assert from 'node:assert/strict';
    import { createRequire } from 'node:module';
    import { Worker, isMainThread } from 'node:worker_threads';
    import { BusinessError } from '@ohos.base';
    import * as kit from '@kit.PerformanceAnalysisKit';
    import * as hitrace from 'hitrace';
    const require = createRequire(import.meta.url);
    const names = ['hiTraceMeter', 'hiTraceChain', 'hilog', 'hiviewdfx.hiAppEvent', 'bytrace'];
    for (const name of names) {
      const key = name.replace('hiviewdfx.', '');
      assert.equal(typeof kit[key], 'object');
      assert.equal((await import('@ohos.' + name)).default, kit[key]);
      assert.equal(require('@ohos.' + name), kit[key]);
      if (key !== 'bytrace') assert.equal(hitrace[key], kit[key]);
      assert.ok(!Object.values(await import('@ohos.' + name)).includes(undefined), name);
    }
    assert.throws(() => require('@ohos.router'));
    console.log('resolved');
    if (isMainThread) new Worker(new URL(import.meta.url));`;
  const { stdout, stderr } = await succeeds(node([...OHOS, script(source, '.mjs')]));
  assert.deepEqual([stdout, stderr], ['resolved\nresolved\n', '']);
});

test('bytrace marks at INFO, converts names and throws for a wrong count', async () => {
  const main = script(() => {
    const bytrace = require('@ohos.bytrace');
    const { throws } = require('node:assert');
    bytrace.startTrace(12.5, 1, 100);
    bytrace.traceByValue(null, 3);
    bytrace.startTrace({}, 2);
    bytrace.startTrace('dropped', 2, 'soon');
    bytrace.finishTrace('12', 1);
    for (const call of Object.values(bytrace)) throws(() => call('x'), /Wrong number of arguments/);
    throws(() => bytrace.traceByValue('x', 1, 2), /Wrong number of arguments/);
  });
  const { events } = await recorded(process.execPath, ['--require', 'hitrace/ohos', main]);
  assert.deepEqual(
    events.map(({ type, name, level }) => `${type} ${name} ${level}`),
    ['asyncBegin 12 1', 'counter null 1', 'asyncEnd 12 1'],
  );
});

test('the legacy hiAppEvent answers with numbers, and shares the store', async () => {
  const main = script(async () => {
    const legacy = require('@ohos.hiAppEvent');
    const holder = require('hitrace').hiAppEvent.addWatcher({ name: 'all' });
    const write = (...args) => legacy.write(...args).catch(({ code }) => code);
    const results = [
      await new Promise((done) => legacy.write('a', 4, { n: 1 }, (...answer) => done(answer))),
      await write(legacy.Event.USER_LOGIN, 4, { kept: true, odd: {} }),
      await write('c', 1, { mixed: [1, 'two'] }),
      await write('d', 1, { '9lives': 1 }),
      await write('', 1, {}),
      await write('e', 5, {}),
      await write('e', 1, null),
      await write('e'),
      legacy.configure({ maxStorage: 'lots' }),
      legacy.configure({ disable: true }),
      await write('e', 1, {}),
    ];
    holder.setRow(9);
    const stored = holder.takeNext().appEventInfos;
    console.log(JSON.stringify([results, stored.map((e) => [e.domain, e.name, e.params])]));
  });
  const env = { HITRACE_EVENT_DIR: scratchPath() };
  const { stdout } = await succeeds(node(['--require', 'hitrace/ohos', main], { env }));
  assert.deepEqual(JSON.parse(stdout), [
    [[null, 0], 3, 7, 1, -1, -2, -2, -3, false, true, -99],
    [
      ['default', 'a', { n: 1 }],
      ['default', 'hiappevent.user_login', { kept: true }],
      ['default', 'c', {}],
      ['default', 'd', {}],
    ],
  ]);
});

test('tsc --strict accepts OpenHarmony code, and the loggers', async () => {
  const file = script(fs.readFileSync(fixture('logs/ohos-app.mts'), 'utf8'), '.mts');
  const options = '--strict --noEmit --skipLibCheck --module node16 --types hitrace/ohos';
  await succeeds(node([require.resolve('typescript/bin/tsc'), ...options.split(' '), file]));
});

test('where the core cannot run, a log call does not throw and a write rejects', async () => {
  const main = script(() => {
    Object.defineProperty(process, 'platform', { value: 'darwin' });
    const { hilog, hiAppEvent } = require('hitrace');
    hilog.info(0, 't', '%{public}d', 1);
    hilog.fatal(0, 't', 'again');
    hiAppEvent.addWatcher({ name: 'w' }).takeNext();
    hiAppEvent.clearData();
    hiAppEvent
      .write({ domain: 'd', name: 'n', eventType: 1, params: {} })
      .catch(({ code }) => console.log(code, require('hitrace/pino').mixin()));
  });
  const { stdout, stderr } = await succeeds(node([main]));
  assert.equal(stdout, 'ERR_HITRACE_UNSUPPORTED {}\n');
  assert.match(stderr, /^hitrace: hilog prints nothing: .*\n$/);
});
