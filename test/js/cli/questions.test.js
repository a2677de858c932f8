'use strict';

// How the command puts the filter, the table of routes and `diff` into words and JSON.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { asyncBegin, asyncEnd, writeRecording } = require('../../support/handmade');
const { hitrace, scratchPath, succeeds } = require('../../support/programs');

const env = { COLUMNS: '100', FORCE_COLOR: undefined };
const run = (...args) => hitrace(args, { env });
const shown = async (...args) => (await succeeds(run(...args))).stdout;
const idOf = (number) => 0xa00000000000000n + BigInt(number);

/** Each request is [name, its query's time, the end of its root, the end of its query]. */
function served(requests) {
  const dir = scratchPath();
  const chunks = requests.map(([name, queryMs, rootEnd, queryEnd], number) => {
    const at = number * 100;
    const root = { chain: idOf(number), span: 1, own: true };
    const query = { ...root, span: 2, parent: 1 };
    return [
      asyncBegin(at, name, 1, { ...root, ownsSpan: true }),
      asyncBegin(at + 1, 'query', 2, { ...query, ownsSpan: true, args: `n=${number}` }),
      asyncEnd(at + 1 + queryMs, 'query', 2, { ...query, ...queryEnd }),
      asyncEnd(at + 2 + queryMs, name, 1, { ...root, ...rootEnd }),
    ];
  });
  writeRecording(dir, chunks, { endedAt: requests.length * 100 });
  return dir;
}

const repeated = (count, name, queryMs) =>
  Array.from({ length: count }, (_, number) => [name, queryMs + (number % 5) / 10]);

test('the routes are a table, and --name sets the slow beside the typical', async () => {
  const dir = served([...repeated(38, 'GET /a', 8), ...repeated(2, 'GET /a', 48), ['job', 3]]);
  const [text, one, json] = await Promise.all([
    shown('report', dir),
    shown('report', dir, '--name', 'GET *'),
    shown('report', dir, '--name', 'GET *', '--json').then(JSON.parse),
  ]);
  assert.match(
    text,
    /^Routes and jobs {2}2, .*\n.*\n +GET \/a +40 +10\.\d ms .* a00000000000027 /m,
  );
  assert.doesNotMatch(text, /Slow beside/);
  assert.match(one, /^Only --name 'GET \*'\n/);
  assert.match(
    one,
    /^Slow beside typical {2}GET \/a\n.*slowest 2 took 50.*\n.*\n +\+(39|40)\.\d ms .* query\n/m,
  );
  const [{ name, count, failed, maxNs, slowestChainId, causes }, ...others] = json.routes;
  assert.deepEqual(
    [name, count, failed, maxNs, slowestChainId, causes[0].name, others],
    ['GET /a', 40, 0, 50.1e6, 'a00000000000027', 'query', []],
  );
});

test('chains that failed come before those that recovered, each with its arguments', async () => {
  const failure = (error) => ({ failed: true, error });
  const dir = served([
    ['fatal', 1, failure('no stock'), failure('no stock')],
    ['caught', 1, {}, failure('404')],
    ['fine', 1],
  ]);
  const rows = /^Failed chains.*\n.*\n([^]*?)\n\n/m.exec(await shown('report', dir))[1].split('\n');
  assert.deepEqual(
    rows.map((row) =>
      row
        .replace(/ +[\d.]+ [mn]s|a0+\d/g, '')
        .replace(/ +/g, ' ')
        .trim(),
    ),
    ['fatal query: no stock', 'query: n=0', 'caught recovered query: 404', 'query: n=1'],
  );
  const { failed } = JSON.parse(await shown('report', dir, '--failed', '--json'));
  assert.deepEqual(
    failed.list.map(({ status, details }) => [status, details.failed.args]),
    [
      ['failed', 'n=0'],
      ['recovered', 'n=1'],
    ],
  );
});

test('a filter that matches nothing names what is near, in every command', async () => {
  const dir = served([['GET /cart', 1]]);
  const commands = [['report'], ['export'], ['view', '-o', scratchPath()]];
  const check = async (command) => {
    const { stderr } = await succeeds(run(...command, dir, '--name', 'GET /crat'));
    assert.match(stderr, /^hitrace: .*GET \/crat.*GET \/cart/);
  };
  await Promise.all(commands.map(check));
});

test('diff ranks a regression and its cause first, and fails over a limit', async () => {
  const steady = repeated(30, 'GET /same', 8);
  const before = served([...steady, ...repeated(30, 'GET /cart', 8), ['gone', 1]]);
  const after = served([...steady, ...repeated(30, 'GET /cart', 13)]);
  const [text, json, over, under] = await Promise.all([
    shown('diff', before, after),
    shown('diff', before, after, '--json').then(JSON.parse),
    run('diff', before, after, '--fail-over', '20%'),
    run('diff', before, after, '--fail-over', '60 %'),
  ]);
  assert.match(text, /^2 routes in both recordings: 1 slower, 1 within noise\n/);
  assert.match(text, /\n +GET \/cart +slower +\+(49|50)% .*\n +GET \/same +within noise /);
  assert.match(
    text,
    /^GET \/cart {2}what changed.*\n.*\n +\+(4\.9|5\.0)\d ms .* query\n[^]*^Only before[^]* gone /m,
  );
  const [{ name, before: was, after: is, causes }] = json.routes;
  assert.deepEqual([name, was.count, is.count], ['GET /cart', 30, 30]);
  assert.deepEqual(
    [causes[0].kind, causes[0].name, Math.round(causes[0].deltaNs / 1e6)],
    ['slice', 'query', 5],
  );
  assert.deepEqual([over.status, under.status], [1, 0]);
  assert.match(over.stderr, /median of GET \/cart .* over 20%/);
});

test('diff shows failures, and gives no verdict that its input cannot bear', async () => {
  const before = served(repeated(100, 'GET /a', 8));
  const failing = repeated(3, 'GET /a', 80).map((request) => [...request, { failed: true }]);
  const after = served(failing);
  assert.match(await shown('diff', before, after), /GET \/a +too few +\+\d+% +0% → 100% /);
  const biased = await run('diff', before, after, '--slower-than', '9ms');
  assert.equal(biased.status, 2);
  assert.match(biased.stderr, /--slower-than would leave out the quick requests/);
});

test('the row of all other names is listed even when most routes are not', async () => {
  const dir = scratchPath();
  const chunks = Array.from({ length: 2100 }, (_, at) => {
    const root = { chain: idOf(at), span: 1, own: true };
    return [asyncBegin(at, `job-${at}`, 1, root), asyncEnd(at + 1, `job-${at}`, 1, root)];
  });
  writeRecording(dir, chunks, { endedAt: 2100 });
  assert.match(await shown('report', dir), /^Routes and jobs[^]*\(all other names\) +100 /m);
});

test('diff says when the recordings have no route in common, or too few requests', async () => {
  const [one, other] = [served([['a', 1]]), served([['b', 1]])];
  const [apart, few] = await Promise.all([run('diff', one, other), run('diff', one, one)]);
  assert.deepEqual([apart.status, few.status], [1, 0]);
  assert.match(apart.stderr, /no route or job in common/);
  assert.match(few.stderr, /too few requests .* at least \d+ /);
});
