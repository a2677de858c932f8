'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { AWKWARD_NAMES, awkwardRecording } = require('../../support/awkward');
const made = require('../../support/handmade');
const programs = require('../../support/programs');

const { asyncBegin, asyncEnd, begin, counter, end, log, writeRecording } = made;
const { hitrace, node, root, scratchPath, script, start, succeeds } = programs;
const chain = 0xa92ab104a53adf0n;
const id = chain.toString(16);

async function shown(args, env) {
  const plain = { COLUMNS: '80', FORCE_COLOR: undefined, NO_COLOR: undefined };
  return (await succeeds(hitrace(args, { env: { ...plain, ...env } }))).stdout;
}

const reported = async (dir) => JSON.parse(await shown(['report', dir, '--json']));

function recording(chunks, options) {
  const dir = scratchPath();
  writeRecording(dir, chunks, options);
  return dir;
}

async function recordedBy(program, env) {
  const dir = scratchPath();
  await succeeds(node([script(program)], { env: { HITRACE_DIR: dir, ...env } }));
  return dir;
}

/** Each slice is [name, span, parent span, from, to] and owns its span. */
function tree(slices, others = []) {
  const events = slices.flatMap(([name, span, parent, from, to, ending]) => {
    const own = { chain, span, parent, own: true };
    const opening = asyncBegin(from, name, span, { ...own, ownsSpan: true });
    return [opening, asyncEnd(to, name, span, { ...own, ...ending })];
  });
  return recording([[...events, ...others].sort((a, b) => a.at - b.at)]);
}

const request = () =>
  tree(
    [
      ['GET', 1, 0, 0, 40, { rename: 'GET /x' }],
      ['query', 2, 1, 2, 20],
      ['cache', 3, 1, 3, 8, { failed: true, error: 'refused' }],
      ['send', 4, 1, 21, 22],
      ['receive', 5, 4, 26, 38],
    ],
    [log(10, 'db', 'slow query', { chain, span: 2, parent: 1 })],
  );

test('self time leaves out what children cover, however they overlap', async () => {
  const { slices, slowest, failed } = await reported(request());
  assert.deepEqual(
    slices.map(({ name, totalNs, selfNs }) => `${name} ${totalNs / 1e6} ${selfNs / 1e6}`),
    ['GET /x 40 21', 'query 18 18', 'receive 12 12', 'cache 5 5', 'send 1 1'],
  );
  const row = { chainId: id, name: 'GET /x', startNs: 0, durationNs: 40e6, slices: 5 };
  Object.assign(row, { outcome: 'ended', mostIn: 'GET /x', mostInNs: 21e6 });
  Object.assign(row, { failedSlice: 'cache', error: 'refused' });
  Object.assign(row, { status: 'recovered', details: slowest.list[0].details });
  Object.assign(row, { cause: { kind: 'slice', name: 'query', ns: 18e6, count: 1 } });
  assert.deepEqual(slowest, { count: 1, list: [row] });
  assert.deepEqual(failed, slowest);

  const nested = [begin(0, 'outer'), begin(1, 'inner', { chain }), end(7, { chain }), end(10)];
  const selves = (await reported(recording([nested]))).slices.map(({ selfNs }) => selfNs);
  assert.deepEqual(selves, [6e6, 4e6]);
});

test('chain draws the tree, logs and failures, and marks the critical path', async () => {
  const lines = (await shown(['chain', id, request()])).split('\n');
  assert.deepEqual(lines.slice(3, -4), [
    '      TIME  ON  SLICE        0                                           40.0 ms',
    '*  40.0 ms  A   GET /x       ███░░░░░░░░░░░░░░░░░░░░░░░█░░░░░░░░░░░░░░░░░░░░░███',
    '*  18.0 ms  A   ├ query         ███████████████████████',
    '  @10.0 ms  A   │ └ I db: slow query',
    '   5.00 ms  A   ├ cache          ░░░░░░',
    '                │   failed: refused',
    '*  1.00 ms  A   └ send                                  █',
    '*  12.0 ms  A     └ receive                                   ███████████████',
    '* is on the critical path, █ is where that spent its time',
    '',
    'Threads',
    '  ON  PROCESS  PID/TID  THREAD',
    '  A   program  100/100  main',
    '',
    'Where the time went',
    '   18.0 ms  45%  query',
    '   12.0 ms  30%  receive',
    '   5.00 ms  13%  GET /x',
    '   4.00 ms  10%  waiting before receive began',
    '   1.00 ms   3%  send',
  ]);
});

test('chain takes an id in every form, and explains a wrong one', async () => {
  const dir = request();
  const forms = [['A92'], [`0x${id}`], [`[${id} 2 1]`], [`[${id}`, '2', '1]']];
  forms.push([id.padStart(32, '0')], [`00-${id.padStart(32, '0')}-00f067aa0ba902b7-01`]);
  const line = `01-31 14:05:00.250 7 7 I A00001/pay: [${id} 2 1] order ${'b'.repeat(15)} paid`;
  forms.push([`"${id}",`], [`“${id}”`], [line], line.split(' '), [`${id}\r`]);
  forms.push([`time=1900000000000000 request=${'b'.repeat(32)} trace_id=${id.padStart(32, '0')}`]);
  const check = async (words) => assert.match(await shown(['chain', ...words, dir]), /^Chain +a92ab/);
  await Promise.all(forms.map(check));
  assert.match(await shown(['chain', dir, id]), /^Chain +a92ab/);
  for (const [args, status, message] of [
    [[], 2, /name a chain/],
    [[dir], 2, /is not a chain id/],
    [[`from ${id} to ${'b'.repeat(15)}`, dir], 2, /has several ids/],
    [['f'.repeat(15), dir], 1, /has no slices or logs of chain f+\n/],
  ]) {
    const result = await hitrace(['chain', ...args]);
    assert.deepEqual([result.status, result.stdout], [status, '']);
    assert.match(result.stderr, message);
  }
});

test('a request is shown with its path, unless it has a route, and grouped without', async () => {
  const program = () => {
    const http = require('node:http');
    const server = http.createServer((incoming, response) => {
      if (incoming.url === '/hang') process.exit();
      response.writeHead(500).end();
    });
    server.listen(0, '127.0.0.1', () => {
      const { port } = server.address();
      const get = (path, then) => http.get(`http://127.0.0.1:${port}${path}`, then);
      get('/bad?key=1', () => require('hitrace').hiTraceChain.run('job', () => get('/hang')));
    });
  };
  const env = { NODE_OPTIONS: '--require hitrace/register', OTEL_SERVICE_NAME: 'shop' };
  const dir = await recordedBy(program, env);
  const { failed, slices, unfinished } = await reported(dir);
  assert.deepEqual([failed.list[0].name, failed.list[0].path], ['GET', '/bad']);
  assert.ok(slices.some(({ name }) => name === 'GET'));
  const text = await shown(['report', dir]);
  assert.match(text, /Unfinished work.*\n.*\n.* GET \/hang [^]*Failed chains.*\n.*\n.* GET \/bad /);
  const waterfall = await shown(['chain', unfinished.list[0].chainId, dir]);
  assert.match(waterfall, /GET 127\.0\.0\.1\/hang [^]* GET \/hang [^]*SERVICE.*\n +A +shop /);
});

test('a chain from `begin` has that name, and the wait for its first slice shows', async () => {
  const own = { chain, detail: 0x304, value: 0x2d03 };
  const begun = log(0, 'HiTraceC', 'HiTraceBegin name:pay flags:0x01 flags:0x01.', own);
  const forged = log(1, 'app', 'HiTraceBegin name:forged flags:0x01.', { chain: 1n << 59n });
  const dir = recording([[begun, forged, begin(9, '', { chain }), end(10, { chain })]]);
  const { list } = (await reported(dir)).slowest;
  assert.deepEqual(list.map(({ name }) => name), ['pay flags:0x01', '']);
  const waterfall = await shown(['chain', id, dir]);
  assert.match(waterfall, /^Chain .* 10.0 ms {2}pay flags:0x01\n/);
  assert.match(waterfall, /9.00 ms +90% +in no slice, before /);
});

test('a narrow terminal still gets the names', async () => {
  const dir = recording([[begin(0, 'parse body', { chain })]]);
  const text = await shown(['report', dir], { COLUMNS: '40' });
  assert.equal(text.match(new RegExp(`^ +${id} .* parse body$`, 'gm')).length, 2, text);
});

test('a directory of recordings is told from a recording', async () => {
  const parent = scratchPath();
  writeRecording(`${parent}/host`, [[counter(0, 'queue', 1)]]);
  const { status, stderr } = await hitrace(['report', `${parent}/`]);
  assert.deepEqual([status, stderr.includes(`give ${parent}/*\n`)], [1, true]);
});

test('unfinished work that waits for nothing else comes first, and takes the blame', async () => {
  const owner = (at, name, span, parent) =>
    asyncBegin(at, name, span, { chain, span, parent, own: true, ownsSpan: true });
  const open = [owner(0, 'request', 1, 0), owner(9, 'query', 2, 1)];
  const dir = recording([[...open, begin(20, 'later'), end(21)]]);
  const { unfinished, slowest } = await reported(dir);
  assert.deepEqual(unfinished.list.map(({ name }) => name), ['query', 'request']);
  assert.deepEqual([slowest.list[0].mostIn, slowest.list[0].mostInNs], ['query', 91e6]);
});

test('report keeps to a time range or a chain', async () => {
  const dir = request();
  writeRecording(dir, [[begin(30, 'other'), end(31)]]);
  const kept = async (...args) => {
    const { events, slices } = JSON.parse(await shown(['report', dir, '--json', ...args]));
    return [events, ...slices.map(({ name }) => name).sort()].join();
  };
  assert.equal(await kept('--from', '25ms', '--to', '1min'), '6,GET /x,other,receive');
  assert.equal(await kept('--from', '25ms', '--chain', 'a92'), '4,GET /x,receive');
  const { stdout, stderr } = await succeeds(hitrace(['report', dir, '--from', '1h']));
  assert.match(stdout, /^Only --from 1h\n0 events/);
  assert.match(stderr, /has no events in that time range/);
});

test('overlapping slices of one name last 5 and 4', async () => {
  const [open, close] = [asyncBegin, asyncEnd].map((make) => (at, task) => {
    return make(at, 'a', task, { chain });
  });
  const dir = recording([[open(0, 1), open(3, 2), close(5, 1), close(7, 2)]]);
  writeRecording(dir, [[asyncBegin(1, 'a', 1), asyncEnd(2, 'a', 1)]]);
  const [{ count, totalNs, p50Ns, maxNs }] = (await reported(dir)).slices;
  assert.deepEqual([count, totalNs, (p50Ns / 4e6).toFixed(1), maxNs], [3, 10e6, '1.0', 5e6]);
  assert.match(await shown(['chain', id, dir]), /5\.00 ms {2}A {3}a .*\n.* 4\.00 ms {2}A {3}a /);
});

test('percentiles are within 0.8%, and counters exact', async () => {
  const durations = Array.from({ length: 300 }, (_, rank) => Math.round(50 * 1.05 ** rank));
  const chunks = durations.map((ns, at) => [begin(at * 200, 'a'), end(at * 200 + ns / 1e6)]);
  const values = [5, -(2n ** 62n) - 1n, -(2n ** 62n), 9, 2];
  const samples = values.map((value) => counter(7e4, 'c', value));
  const { slices, counters } = await reported(recording([...chunks, samples], { endedAt: 8e4 }));
  assert.ok(Math.abs(slices[0].p50Ns / durations[149] - 1) < 0.008);
  assert.ok(Math.abs(slices[0].p99Ns / durations[296] - 1) < 0.008);
  assert.equal(slices[0].maxNs, durations[299]);
  const [{ count, min, max, last }] = counters;
  assert.deepEqual([count, min, max, last], [5, '-4611686018427387905', 9, 2]);
});

test('awkward names stay text, and lines fit the terminal', async () => {
  const dir = awkwardRecording(chain);
  const json = await shown(['report', dir, '--json']);
  const { slices, counters } = JSON.parse(json);
  assert.deepEqual(
    slices.map(({ name, count }) => [name, count]),
    AWKWARD_NAMES.map((name) => [name, 1]),
  );
  assert.deepEqual([counters[0].last, counters[1].last], ['9223372036854775807', 'NaN']);

  const unsafe = /(?!\n)[\p{Cc}\u202e]/u;
  assert.doesNotMatch(json, unsafe);
  const columnsOf = (line) => line.replace(/👩‍👩‍👧|[請求の処理]/gu, '..').length;
  for (const width of [60, 80, 140]) {
    for (const command of [['report'], ['chain', id]]) {
      const text = await shown([...command, dir], { COLUMNS: width });
      assert.doesNotMatch(text, unsafe);
      for (const escaped of ['a\\nb', 'a\\x00b', 'open\\x1b[2J']) assert.ok(text.includes(escaped));
      const lines = text.split('\nNext')[0].split('\n');
      assert.equal(Math.max(...lines.map(columnsOf)), width, text);
    }
  }
});

test('colour follows FORCE_COLOR and NO_COLOR, and changes no text', async () => {
  const args = ['chain', id, request()];
  const [plain, forced, refused] = await Promise.all(
    [{}, { FORCE_COLOR: '1' }, { FORCE_COLOR: '1', NO_COLOR: '1' }].map((env) => shown(args, env)),
  );
  assert.notEqual(forced, plain);
  assert.equal(require('node:util').stripVTControlCharacters(forced), plain);
  assert.equal(refused, plain);
});

test('a stuck ring-mode server is named with its chain, live and after kill -9', async () => {
  const server = () => {
    const { hiTraceChain, hiTraceMeter } = require('hitrace');
    const http = require('node:http');
    const handle = () => {
      for (let i = 0; i < 50_000; i++) hiTraceMeter.traceByValue('noise', i);
      for (let i = 0; i < 200; i++) hiTraceMeter.startTrace('waiting', i);
      hiTraceMeter.trace('parse body', () => {
        require('node:fs').writeSync(1, `${hiTraceChain.getId().chainId.toString(16)}\n`);
        for (;;);
      });
    };
    const listener = http.createServer(handle).listen(0, '127.0.0.1', () => {
      http.get(`http://127.0.0.1:${listener.address().port}`);
    });
  };
  const dir = scratchPath();
  const env = { HITRACE_DIR: dir, HITRACE_MODE: 'ring', HITRACE_SIZE_KB: '256' };
  const args = ['--require', 'hitrace/register', script(server)];
  const { child, printed, exited } = start(process.execPath, args, { env });
  const firstRow = async () => /^Unfinished work.*\n.*\n(.*)/m.exec(await shown(['report', dir]))[1];
  let stuck;
  try {
    [, stuck] = await printed(/(\w+)\n/);
    const place = `${child.pid}/${child.pid}`;
    assert.match(await firstRow(), new RegExp(`${stuck} .*s +parse body +running +${place}`));
    assert.match(await shown(['chain', stuck, dir]), /parse body .*\n.*still running/);
  } finally {
    child.kill('SIGKILL');
  }
  await exited;
  assert.match(await firstRow(), new RegExp(`${stuck} +≥ .* parse body +killed`));
  assert.match(await shown(['chain', stuck, dir]), /parse body .*\n.*unfinished/);
});

test('losses are shown, and a lost end is neither unfinished nor slow', async () => {
  const after = { ordinal: 5, events: [end(50), begin(60, 'later'), end(80)] };
  const dir = recording([[begin(0, 'before', { chain })], after], { overwritten: 1234 });
  const { losses, unfinished, slowest, slices } = await reported(dir);
  assert.deepEqual(losses, {
    dropped: 0,
    overwritten: 1234,
    endsWithoutBegin: 1,
    beginsWithoutEnd: 1,
  });
  assert.deepEqual([unfinished.count, slowest.list[0].durationNs, slices.length], [0, 0, 1]);
  assert.match(await shown(['report', dir]), /\nLost\n.*overwrote its oldest 1,234 events/);
  assert.match(await shown(['chain', id, dir]), /\? .*before .*\n.*its end was lost/);
});

test('past its limits, the totals still add up and the slowest chain is found', async () => {
  const dir = await recordedBy(async () => {
    const { hiTraceChain, hiTraceMeter } = require('hitrace');
    let finish;
    hiTraceChain.run('long', () => new Promise((resolve) => (finish = resolve)));
    for (let i = 0; i < 130_000; i++) {
      hiTraceChain.run(`name ${i}`, () => hiTraceMeter.traceByValue(`counter ${i}`, i));
    }
    finish();
  });
  const { slices, slowest, counters, otherCounterSamples } = await reported(dir);
  assert.deepEqual([slices.length, counters.length, otherCounterSamples], [5001, 5000, 125_000]);
  assert.equal(slices.find(({ name }) => name === null).count, 125_001);
  const { count, list } = slowest;
  assert.deepEqual([count, list.length, list[0].name], [130_001, 100, 'long']);
});

test('chain survives a depth past its limit, and says what it left out', async () => {
  const dir = await recordedBy(() => {
    const { hiTraceChain, hiTraceMeter } = require('hitrace');
    hiTraceChain.run('root', () => {
      for (let i = 0; i < 25_000; i++) hiTraceMeter.startSyncTrace(1, 'deep');
      for (let i = 0; i < 25_000; i++) hiTraceMeter.finishSyncTrace(1);
    });
  });
  const [{ chainId }] = (await reported(dir)).slowest.list;
  assert.match(await shown(['chain', chainId, dir]), /25,001 slices[^]*5,001 later rows/);
});

test('the report of a program without markers says why it may be empty', async () => {
  const dir = await recordedBy(`require('hitrace')`);
  assert.match(await shown(['report', dir]), /No events were recorded[^]*hiTraceMeter/);
});

test("the demo's slow request comes first, and its native work is the cause", async () => {
  const dir = scratchPath();
  const { stderr } = await succeeds(node([`${root}/docs/examples/sign-up/run.js`, dir]));
  const report = await shown(['report', dir]);
  const [, first] = /^Slowest chains.*\n.*\n +(\w+) .*% bcrypt:/m.exec(report) ?? assert.fail(report);
  const bcrypts = programs.eventsIn(dir).filter((it) => it.type === 'end' && /bcrypt/.test(it.name));
  assert.equal(bcrypts.sort((a, b) => b.duration - a.duration)[0].chainId.toString(16), first);
  for (const text of [report, stderr]) assert.ok(text.includes(`hitrace chain ${first} ${dir}`));

  const waterfall = await shown(['chain', first, dir]);
  assert.match(waterfall, /^\*.* bcrypt:EncryptAsyncWorker +█+/m);
  assert.match(waterfall, /Where the time went\n.* bcrypt:EncryptAsyncWorker\n/);
});
