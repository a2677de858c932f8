'use strict';

// How the command puts annotations, stalls, samples and deaths into words and JSON.

const assert = require('node:assert/strict');
const { before, test } = require('node:test');
const made = require('../../support/handmade');
const { hitrace, scratchPath, script, succeeds } = require('../../support/programs');

const env = { COLUMNS: '120', FORCE_COLOR: undefined };
const shown = async (...args) => (await succeeds(hitrace(args, { env }))).stdout;

function app() {
  const { hiTraceChain, hiTraceMeter } = require('hitrace');
  const never = () => new Promise(() => {});
  function charge() {
    throw new TypeError('no card', { cause: new Error('expired') });
  }
  function buildRows() {
    throw new RangeError('too many rows');
  }
  const pay = () => {
    const slice = hiTraceMeter.requestSlice();
    slice.setAttributes({ tenant: 'acme\x1b[2J', 'http.flavor': 2 });
    slice.addEvent('retry', { turn: 1 });
    hiTraceMeter.trace('charge', { cents: 1.5 }, charge);
  };
  const leave = () => AbortSignal.abort().throwIfAborted();
  for (const [name, work] of Object.entries({ pay, leave })) {
    try {
      hiTraceChain.run(name, work);
    } catch {
      // Each is in the recording.
    }
  }
  for (let count = 0; count < 120; count++) hiTraceChain.run('innocent', never);
  hiTraceChain.run('export', () => {
    hiTraceMeter.requestSlice().setAttribute('rows', 9);
    setImmediate(buildRows);
    return never();
  });
  for (let count = 0; count < 12; count++) hiTraceChain.run('innocent', never);
}

const dir = scratchPath();
let recorded;
let text;
let report;

before(async () => {
  recorded = await hitrace(['record', '-o', dir, process.execPath, script(app)], { env });
  [text, report] = await Promise.all([
    shown('report', dir),
    shown('report', dir, '--json').then(JSON.parse),
  ]);
});

const idOf = (route) => report.routes.find(({ name }) => name === route).slowestChainId;

test('a report leads with a death, and record prints the same lines', () => {
  const lines = text.slice(0, text.indexOf('\n\n')).split('\n');
  assert.match(lines[0], /^node \S+ \(pid \d+\) died of an uncaught exception at \d\d:\d\d:\d\d$/);
  assert.equal(lines[1], '  RangeError: too many rows');
  assert.match(
    lines[2],
    new RegExp(`^  in export ${idOf('export')}, running for .*s \\(rows=9\\)$`),
  );
  assert.match(lines[3], /^ {2}at \S*buildRows \(\d+\.js:\d+\)$/);
  assert.equal(lines.at(-1), '  132 other requests were waiting');
  assert.equal(recorded.status, 1);
  assert.ok(recorded.stderr.includes(lines.join('\n')), recorded.stderr);
  assert.deepEqual(
    report.deaths.map(({ reason, chainId }) => [reason, chainId]),
    [['exception', idOf('export')]],
  );
});

test('the slice that caused a death comes before any number that waited', () => {
  const [{ name, attributes }] = report.unfinished.list;
  assert.deepEqual([name, attributes, report.unfinished.count], ['export', { rows: 9 }, 133]);
});

test('a failure is shown with its attributes, events and stack', async () => {
  assert.match(
    text,
    /pay +charge: TypeError: no card .*\n +tenant=acme\\x1b\[2J; charge: cents=1\.5; at charge \(/,
  );
  const [plain, all, json] = await Promise.all(
    [[], ['--all'], ['--json']].map((option) => shown('chain', idOf('pay'), dir, ...option)),
  );
  assert.match(
    plain,
    /^Chain .* pay {2}failed\n[^]*failed: TypeError: no card\n.* at charge \([^]*Caused by: Error: expired/,
  );
  assert.match(plain, /tenant=acme\\x1b\[2J\n.*@.*s retry turn=1\n/);
  assert.equal(plain.match(/Caused by/g).length, 1);
  assert.match(all, /tenant=acme\\x1b\[2J, http\.flavor=2\n/);
  const { status, slices } = JSON.parse(json);
  assert.deepEqual(
    [status, slices[0].events[0].name, slices[1].attributes],
    ['failed', 'retry', { cents: 1.5 }],
  );
  assert.match(slices[1].stack, /at charge /);
});

test('a cancelled chain is shown as such, and not among the failed', async () => {
  assert.deepEqual(
    report.failed.list.map(({ name }) => name),
    ['pay'],
  );
  assert.match(
    await shown('chain', idOf('leave'), dir),
    /^Chain .* leave {2}cancelled\n[^]* cancelled: /,
  );
});

test('a stall is named with the requests that it delayed, and leads to its own', async () => {
  const [cart, checkout] = [0xca7n << 48n, 0xc4en << 48n].map((chain) => ({
    chain,
    span: 1,
    own: true,
  }));
  const frames = ['priceBasket /app/basket.js:41', 'handle /app/server.js:7'];
  const stalled = scratchPath();
  const events = [
    made.asyncBegin(0, 'GET /cart/:id', 1, { ...cart, ownsSpan: true }),
    made.asyncBegin(9, 'POST /checkout', 2, { ...checkout, ownsSpan: true }),
    made.stall(10, 90, { ...checkout, frames }),
    made.asyncEnd(90, 'POST /checkout', 2, checkout),
    made.asyncEnd(90.1, 'GET /cart/:id', 1, cart),
    made.caughtUp(91),
    made.sample(92, 93, { ...checkout, frames }),
  ];
  made.writeRecording(stalled, [events]);
  const [cartId, checkoutId] = [cart, checkout].map(({ chain }) => chain.toString(16));
  const [listed, json, explained, folded] = await Promise.all([
    shown('report', stalled),
    shown('report', stalled, '--json').then(JSON.parse),
    shown('chain', cartId, stalled),
    shown('export', stalled, '--format', 'folded'),
  ]);
  const row = `priceBasket .basket.js:41. +1 +80.0 ms +80.0 ms +${checkoutId} +1 request, by 80.0`;
  assert.match(listed, new RegExp(`^Stalls of the event loop.*\\n.*\\n +${row}`, 'm'));
  const [{ startNs, durationNs, chainId, stack, ongoing }] = json.stalls.list;
  assert.deepEqual(
    [json.stalls.count, startNs, durationNs, chainId, stack[0], ongoing],
    [
      1,
      10e6,
      80e6,
      checkoutId,
      { function: 'priceBasket', file: '/app/basket.js', line: 41 },
      false,
    ],
  );
  const cause = `89%  blocked by priceBasket (basket.js:41), in POST /checkout ${checkoutId}`;
  assert.ok(explained.includes(`Where the time went\n   80.0 ms  ${cause}\n`), explained);
  assert.match(explained, new RegExp(`▒{20}[^]*\\nNext\\n  hitrace chain ${checkoutId} `));
  for (const command of ['report', 'view', 'export']) {
    const { status, stderr } = await hitrace([command, stalled, '--chain', 'f'.repeat(15)]);
    assert.deepEqual([status, /has no events of chain f+\n/.test(stderr)], [1, true], command);
  }
  assert.match(folded, /handle.*;priceBasket.* \d+\n$/);
});
