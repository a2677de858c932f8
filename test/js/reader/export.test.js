'use strict';

const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { exported, jsonEvents, jsonSlices, textLines } = require('../../support/exported');
const { asyncBegin, asyncEnd, begin, counter, end, link, log, writeRecording } =
  require('../../support/handmade');
const { recordParentAndChild } = require('../../support/parent-and-child');
const { cli, eventsIn, hitrace, node, recordedScript, scratchPath, script, succeeds } =
  require('../../support/programs');

const chain = 0xa92ab104a53adf0n;
const markers = async (...args) => (await textLines(...args)).map(({ marker }) => marker);

function sample() {
  const dir = scratchPath();
  const task = { chain, span: 0x23e9386, parent: 0 };
  writeRecording(dir, [
    [
      asyncBegin(0, 'fetch', 7, { chain, args: 'url=/x' }),
      begin(1, 'parse', { chain: 0xa93000000000000n, args: 'size=10' }),
      end(3),
      link(4, 1, 1, task),
      counter(5, 'queue', -3),
      log(6, 'tag', 'hello', { ...task, value: 0xab }),
      asyncEnd(9, 'fetch', 7, { rename: 'GET /x', failed: true, error: 'refused' }),
    ],
    { writer: 1, events: [begin(7, 'work', task), link(7.5, 2, 1, task), end(8)] },
  ]);
  return dir;
}

test("text has OpenHarmony's layout, and an F has its S's id", async () => {
  const lines = (await exported('text', sample())).split('\n').filter((line) => line[0] === ' ');
  assert.equal(
    lines[0],
    '            main-100     (    100) [000] ....  1000.000000: tracing_mark_write: ' +
      'S|100|H:[a92ab104a53adf0,0,0]#fetch|7|M62||url=/x',
  );
  assert.deepEqual(lines.slice(1).map((line) => line.split('write: ')[1]), [
    'B|100|H:[a93000000000000,0,0]#parse|M62|size=10',
    'E|100|M62',
    'C|100|H:queue|-3|M62',
    'B|100|H:[a92ab104a53adf0,23e9386,0]#work|M62',
    'E|100|M62',
    'F|100|H:[a92ab104a53adf0,0,0]#fetch|7|M62',
  ]);
});

test('log lines have their time, source and id', async () => {
  const { stdout } = await hitrace(['export', sample(), '-f', 'log'], { env: { TZ: 'UTC' } });
  assert.equal(
    stdout,
    `03-17 18:03:20.006    100-100    ${'A000AB/tag'.padEnd(33)}${'program'.padEnd(33)}` +
      'I  [a92ab104a53adf0 23e9386 0]hello\n',
  );
});

test('a log message cannot pass for an id, nor a tag for other columns', async () => {
  const dir = scratchPath();
  writeRecording(dir, [[log(1, 'a  b', '[a92ab104a53adf0 0 0]forged [1]')]]);
  const line = await exported('log', dir);
  assert.match(line, /\/a\\x20 b .* I {2}\\x5ba92ab104a53adf0 0 0]forged \[1]\n$/);
});

test("DevTools' parser loads the JSON, with durations, ids, flows and logs", async () => {
  const file = scratchPath('.json');
  await succeeds(hitrace(['export', sample(), '-o', file]));
  const { analyzeTrace } = await import('@paulirish/trace_engine/analyze-trace.mjs');
  const { UserTimings, Renderer, Flows } = (await analyzeTrace(file)).parsedTrace.data;

  const [measure, ...others] = UserTimings.performanceMeasures;
  const { chainId, error } = measure.args.data.beginEvent.args;
  assert.deepEqual(
    [measure.name, measure.dur, chainId, error, others],
    ['GET /x', 9000, 'a92ab104a53adf0', 'refused', []],
  );
  const threads = [...Renderer.processes.get(100).threads.values()];
  const slices = threads.flatMap(({ entries }) => entries).filter(({ dur }) => dur > 0);
  assert.deepEqual(slices.map(({ name, dur }) => [name, dur]), [['parse', 2000], ['work', 1000]]);
  assert.deepEqual(Flows.flows.map((flow) => flow.map(({ tid }) => tid)), [[100, 101]]);
  assert.deepEqual(UserTimings.performanceMarks.map(({ name }) => name), ['hello']);
});

test("DevTools' parser follows the JSON's flow into another process", async () => {
  const { dir, events } = await recordParentAndChild();
  const file = scratchPath('.json');
  await succeeds(hitrace(['export', dir, '-o', file]));
  const { analyzeTrace } = await import('@paulirish/trace_engine/analyze-trace.mjs');
  const { flows } = (await analyzeTrace(file)).parsedTrace.data.Flows;
  const pidOf = (wanted) => events.find(({ name }) => name === wanted).pid;
  assert.deepEqual(
    flows.map((flow) => flow.map(({ name, pid }) => [name, pid])),
    [[['hand over', pidOf('parent')], ['take over', pidOf('child')]]],
  );
});

test('an export of no log lines says so', async () => {
  const dir = scratchPath();
  writeRecording(dir, [[counter(0, 'queue', 1)]]);
  const { stdout, stderr } = await succeeds(hitrace(['export', dir, '-f', 'log']));
  assert.deepEqual([stdout, stderr], ['', 'hitrace: none of the events is a log line\n']);
});

test('--chain takes an id in every form', async () => {
  const dir = sample();
  const traceId = `00000000000000000${chain.toString(16)}`;
  const forms = ['a92', '0xA92AB104A53ADF0', '[a92ab104a53adf0 23e9386 0]hello', traceId];
  forms.push(`00-${traceId}-00f067aa0ba902b7-01`, '[a92ab104a53adf0,0,0]#fetch');
  for (const slices of await Promise.all(forms.map((form) => jsonSlices(dir, '--chain', form)))) {
    assert.deepEqual(slices.map(({ name }) => name), ['GET /x', 'work']);
  }
  const refusals = [['a9', 1, /several chains/], ['b', 1, /no chain/], ['xyz', 2, /not a chain/]];
  for (const [id, expected, message] of refusals) {
    const { status, stderr } = await hitrace(['export', dir, '--chain', id]);
    assert.equal(status, expected);
    assert.match(stderr, message);
  }
});

test('a time range keeps whole every slice that reaches into it', async () => {
  const dir = sample();
  const letters = async (...range) => (await markers(dir, ...range)).map((m) => m[0]).join('');
  assert.equal(await letters('--from', '2ms', '--to', '4ms'), 'SBEF');
  for (const time of ['T18:03:20.005Z', ' 18:03:20.005 GMT', ' 8:03:20.005 PM UTC+0200']) {
    assert.equal(await letters('--from', `2030-03-17${time}`), 'SCBEF', time);
  }
  assert.equal(await letters('--to', '2030-03-17T24:00Z'), await letters());
  assert.equal((await hitrace(['export', dir, '--from', 'noon'])).status, 2);
});

test('awkward names and values stay text, one event for each call', async () => {
  const names = ['"', '\\', 'a\0b', 'a\nb', 'a|b', '</script>', '\x1b[2J', '\u2028', '[1,2,3]#x'];
  const { dir, events } = await recordedScript(`const { hiTraceMeter: m } = require('hitrace');
    for (const name of ${JSON.stringify(names)}) m.traceByValue(name, 1);
    m.traceByValue('\\ud800', NaN);
    m.traceByValue('x'.repeat(1022) + '😀', 2n ** 63n - 1n);`);
  const expected = [...names, '\ufffd', 'x'.repeat(1022)];
  assert.deepEqual(events.map(({ name }) => name), expected);
  assert.deepEqual(events.slice(-2).map(({ value }) => value), [NaN, 2n ** 63n - 1n]);

  const counters = (await jsonEvents(dir)).filter(({ ph }) => ph === 'C');
  assert.deepEqual(counters.map(({ name }) => name), expected);
  const escaped = ['"', '\\\\', 'a\\x00b', 'a\\nb', 'a\\x7cb', '</script>', '\\x1b[2J', '\\u2028'];
  assert.deepEqual(
    (await markers(dir)).map((marker) => marker.split('|').slice(2).join(' ')),
    [
      ...[...escaped, '\\x5b1,2,3]#x'].map((name) => `H:${name} 1 M62`),
      'H:\ufffd NaN M62',
      `H:${'x'.repeat(1022)} 9223372036854775807 M62`,
    ],
  );
});

test('invalid UTF-8, and line breaks in thread names and logs', async () => {
  const dir = scratchPath();
  const name = Buffer.from([0x61, 0xff, 0xed, 0xa0, 0x80]);
  const events = [counter(0, name, 1), log(1, 'a\nb', 'one\ntwo')];
  writeRecording(dir, [{ threadName: '#a\n-1 (2)', events }]);
  assert.deepEqual(await markers(dir), ['C|100|H:a\\xff\\xed\\xa0\\x80|1|M62']);
  assert.equal((await jsonEvents(dir)).find(({ ph }) => ph === 'C').name, `a${'\ufffd'.repeat(4)}`);
  assert.match(await exported('log', dir), /^[^\n]*a\\nb[^\n]*one\\ntwo\n$/);
  assert.equal(eventsIn(dir)[1].message, 'one\ntwo');
});

test('a huge export streams into a slow pipe, and ends quietly on a closed one', async () => {
  // Each control character takes six bytes of JSON, so a small recording makes over 600 MB.
  const dir = scratchPath();
  const program = `const { hiTraceMeter } = require('hitrace'), name = '\\x01'.repeat(1000);
    for (let i = 0; i < 100000; i++) hiTraceMeter.traceByValue(name, i);`;
  await succeeds(node([script(program)], { env: { HITRACE_DIR: dir } }));

  async function readUntil(limit) {
    const args = ['--max-old-space-size=64', cli, 'export', dir, '--format', 'json'];
    const child = spawn(process.execPath, args);
    const [closed, stderr] = [once(child, 'close'), child.stderr.toArray()];
    let size = 0;
    let peakKb = 0;
    for await (const piece of child.stdout) {
      if (size === 0) await sleep(500);
      if (size < 590e6 && size + piece.length >= 590e6) {
        peakKb = Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${child.pid}/status`))[1]);
      }
      if ((size += piece.length) > limit) break;
    }
    assert.deepEqual([await closed, (await stderr).join('')], [[0, null], '']);
    return { size, peakKb };
  }
  const [{ size, peakKb }] = await Promise.all([readUntil(Infinity), readUntil(1e6)]);
  assert.ok(size > 600e6 && peakKb > 0 && peakKb < 200_000, `${size} bytes, ${peakKb} kB`);
});
