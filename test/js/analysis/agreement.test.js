'use strict';

// One recording, given to every command that shows or chooses chains.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const { Chains } = require('../../../js/tools/view/page/data/chains');
const { Texts, readSummary } = require('../../../js/tools/view/page/data/columns');
const { Rows } = require('../../../js/tools/view/page/data/rows');
const { startBackend } = require('../../support/backend');
const { caughtUp, counter, gc, stall } = require('../../support/handmade');
const { hitrace, scratchPath, succeeds } = require('../../support/programs');
const { idOf, jsonOf, sliceEvents, writeProcess } = require('../../support/scenes');

const OUTCOMES = ['open', 'ended', 'running', 'unfinished', 'lost'];
const STATUSES = ['ok', 'cancelled', 'recovered', 'failed'];
const SPAN_ERROR = 2;

const request = (tenant, more) => ({ kind: 'server', attributes: { tenant }, ...more });
const boom = { failed: true, error: 'boom' };
const frames = ['price /app/basket.js:41'];

const dir = scratchPath();
writeProcess(dir, [
  ...sliceEvents(1n, ['GET', 1, 12, request('acme', { rename: 'GET /cart' }), ['db', 2, 11]]),
  ...sliceEvents(2n, ['GET /cart', 10, 121, request('globex')]),
  ...sliceEvents(3n, ['POST /pay', 20, 120, request('acme', boom)]),
  stall(20, 120, { chain: 3n, frames }),
  ...gc(30, 100, 'GC: mark-compact'),
  caughtUp(122),
  ...sliceEvents(4n, ['GET /cart', 130, 150, request('acme'), ['cache', 131, 132, boom]]),
  ...sliceEvents(5n, ['GET /feed', 160, 190, request('globex', { cancelled: 'left' })]),
]);
const killed = [...sliceEvents(6n, ['job', 200]), counter(900, 'heap', 1)];
writeProcess(dir, killed, { pid: 101, state: 'killed' });
writeProcess(dir, [], { pid: 102 });

/** The page's own code reads its data, from as much of a document as that takes. */
async function viewed(...options) {
  const file = scratchPath('.html');
  await succeeds(hitrace(['view', dir, '-o', file, ...options]));
  const blocks = [...fs.readFileSync(file, 'utf8').matchAll(/<\w+ ([^<>]*)>(?=([^<]*))/g)].map(
    ([, tag, textContent]) => {
      const dataset = { count: /data-count="(\d+)"/.exec(tag)?.[1] };
      if (tag.includes('data-steps')) dataset.steps = '';
      return { tag, textContent, dataset, remove() {} };
    },
  );
  globalThis.document = {
    getElementById: (id) => blocks.find(({ tag }) => tag.includes(`id="${id}"`)) ?? null,
    querySelectorAll: () => blocks.filter(({ tag }) => tag.includes('class="texts"')),
  };
  const chains = new Chains(new Rows(new Texts()));
  const rows = Array.from({ length: chains.count }, (_, at) => ({
    chainId: chains.idOf(at),
    name: chains.nameOf(at),
    durationNs: chains.ns[at],
    outcome: OUTCOMES[chains.outcome[at]],
    status: STATUSES[chains.status[at]],
    cause: chains.causesOf(at)[0],
  }));
  return { ...readSummary(), rows };
}

async function sent(t, ...options) {
  const backend = await startBackend(t);
  await succeeds(hitrace(['send', dir, '--otlp', backend.url, ...options]));
  return backend.spans.filter(({ parent }) => parent === undefined);
}

const brief = ({ chainId, name, durationNs, outcome, status, cause }) =>
  [chainId, name, durationNs / 1e6, outcome, status, cause.kind, cause.ns / 1e6].join(' ');

const WANTED = [
  'GET /cart 11 ended ok slice 9',
  'GET /cart 111 ended ok gc 70',
  'POST /pay 100 ended failed gc 70',
  'GET /cart 20 ended recovered wait 19',
  'GET /feed 30 ended cancelled wait 30',
  'job 700 unfinished ok slice 700',
].map((words, at) => `${idOf(at + 1)} ${words}`);

test('report, chain, view and send agree on each chain, and on the recording', async (t) => {
  const report = await jsonOf('report', dir);
  assert.deepEqual(report.slowest.list.map(brief).sort(), WANTED);
  assert.deepEqual([report.durationNs, report.processes], [900e6, 3]);

  const page = await viewed();
  assert.deepEqual(page.rows.map(brief).sort(), WANTED);
  assert.deepEqual([page.lengthNs, page.processCount, page.events], [900e6, 3, report.events]);

  const roots = await sent(t);
  assert.equal(roots.length, WANTED.length);
  for (const row of report.slowest.list) {
    const chain = await jsonOf('chain', row.chainId, dir);
    assert.equal(brief({ ...chain, cause: chain.causes[0] }), brief(row));
    const root = roots.find(({ trace }) => trace.endsWith(row.chainId));
    assert.deepEqual(
      [root.name, Number(root.end - root.start), root.status?.code === SPAN_ERROR],
      [row.name, row.durationNs, row.status === 'failed' || row.outcome === 'unfinished'],
    );
    const { 'hitrace.cause.kind': kind, 'hitrace.cause.ns': ns } = root.attributes;
    assert.deepEqual([kind, ns], [row.cause.kind, row.cause.ns]);
  }
});

test('report, view, export and send choose the same chains', async (t) => {
  const cases = [
    [
      ['--name', 'GET /c*', '--where', 'tenant=acme'],
      [1, 4],
    ],
    [['--failed'], [3, 4, 6]],
    [
      ['--slower-than', '100ms'],
      [2, 6],
    ],
    [
      ['--name', 'GET *', '--slower-than', '50ms', '--failed'],
      [2, 4],
    ],
  ];
  for (const [options, wanted] of cases) {
    const { stdout } = await succeeds(hitrace(['export', dir, '--format', 'json', ...options]));
    const reported = (await jsonOf('report', dir, ...options)).slowest.list;
    const shown = (await viewed(...options)).rows;
    const chosen = {
      export: JSON.parse(stdout).traceEvents.flatMap(({ args }) => args?.chainId ?? []),
      report: reported.map(({ chainId }) => chainId),
      view: shown.map(({ chainId }) => chainId),
      send: (await sent(t, ...options)).map(({ trace }) => trace.slice(-15)),
    };
    for (const [command, ids] of Object.entries(chosen)) {
      assert.deepEqual([...new Set(ids)].sort(), wanted.map(idOf), `${command} ${options}`);
    }
    // Other chains' stalls and pauses still explain those that are chosen.
    for (const row of [...reported, ...shown]) assert.ok(WANTED.includes(brief(row)), brief(row));
  }
});

test('the stalls and pauses of other chains only explain those that are chosen', async () => {
  for (const [name, stalls, slices] of [
    ['GET /feed', 0, ['GET /feed']],
    ['POST /pay', 1, ['POST /pay']],
    ['GET /cart', 1, ['GET /cart', 'cache', 'db']],
  ]) {
    const [report, page] = [
      await jsonOf('report', dir, '--name', name),
      await viewed('--name', name),
    ];
    assert.deepEqual([report.stalls.count, page.stalls.length], [stalls, stalls], name);
    assert.deepEqual(report.slices.map((slice) => slice.name).sort(), slices);
    assert.equal(page.events, report.events);
  }
  for (const command of [['report'], ['view', '-o', scratchPath()]]) {
    const { stderr } = await hitrace([...command, dir, '--name', 'GET /crat']);
    assert.match(stderr, /no chain is named 'GET \/crat'; the nearest names are 'GET \/cart'/);
  }
});
