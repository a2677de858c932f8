'use strict';

// Faults planted in an app with no tracing code, each with two innocent requests beside it: one
// that is ready to run when the fault begins, and one whose call outlasts it.

const assert = require('node:assert/strict');
const { EventEmitter, once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const { text } = require('node:stream/consumers');
const { after, before, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { buildAddon } = require('../../support/addons');
const { exec, fixture, scratchPath, start, succeeds } = require('../../support/programs');
const { idOf, jsonOf } = require('../../support/scenes');

const FAULT_MS = 120;
const [dir, fifo] = [scratchPath('-recording'), scratchPath('.fifo')];

/**
 * `holds` if it keeps other requests from running. `first` is a route that sets it up.
 * A stack can be taken only after a native call has returned, so it can name the caller, `hold`.
 */
const FAULTS = {
  'a spin': { route: 'spin', kind: 'cpu', name: /^spin$/, holds: true },
  'a backtracking regular expression': {
    route: 'backtrack',
    kind: 'cpu',
    name: /^backtrack$/,
    holds: true,
  },
  'a huge JSON.parse': { route: 'parse', kind: 'cpu', name: /^(parseCatalog|hold)$/, holds: true },
  'sync I/O': {
    route: 'read',
    kind: 'cpu',
    name: /^(readPipe|hold)$/,
    holds: true,
    meanwhile: () => sleep(FAULT_MS).then(() => fs.promises.writeFile(fifo, 'data')),
  },
  'a sync addon call': { route: 'addon', kind: 'cpu', name: /^(callAddon|hold)$/, holds: true },
  'a run of microtasks': { route: 'microtasks', kind: 'cpu', name: /^neverYield$/, holds: true },
  'heavy allocation': { route: 'allocate', kind: 'gc', name: /./ },
  '40 queries in a loop': { route: 'queries', kind: 'slice', name: /select/i, count: 40 },
  'a starved connection pool': { route: 'connection', first: 'hog', kind: 'pool', name: /./ },
  'a full libuv pool': { route: 'threads', first: 'signUp', kind: 'pool', name: /libuv.*pbkdf2/ },
  'a slow service downstream': { route: 'downstream', kind: 'slice', name: /^GET/ },
  'a plain timer': { route: 'timer', kind: 'wait', name: /^GET/ },
  'a spin in a worker': { route: 'worker', kind: 'cpu', name: /^render$/ },
  'a spin in a child process': { route: 'child', kind: 'cpu', name: /^render$/ },
};

const arrivals = new EventEmitter();
const downstream = http.createServer((request, response) => {
  if (request.url === '/slow') setTimeout(() => response.end(), FAULT_MS);
  else arrivals.emit('held', response);
});
const running = [];
let port;
let requestCount = 0;

/** Resolves once the app has the request. */
async function send(route) {
  const chainId = idOf(BigInt(++requestCount) << 48n);
  const traceparent = `00-${chainId.padStart(32, '0')}-${'1'.repeat(16)}-01`;
  const request = http.get(`http://127.0.0.1:${port}/${route}`, { headers: { traceparent } });
  const [response] = await once(request, 'response');
  return { chainId, answer: text(response) };
}

async function plant({ route, first, meanwhile }) {
  const ready = await send('ready');
  const [patient, [held]] = await Promise.all([send('patient'), once(arrivals, 'held')]);
  if (first) await (await send(first)).answer;
  const guilty = await send(route);
  const [ms] = await Promise.all([guilty.answer, meanwhile?.(), ready.answer]);
  await sleep(40);
  held.end();
  await patient.answer;
  return { ms: Number(ms), guilty: guilty.chainId, ready: ready.chainId, patient: patient.chainId };
}

async function serve(args, env) {
  const program = start(process.execPath, args, { env });
  running.push(program);
  return { ...program, port: (await program.printed(/^(\d+)\n/))[1] };
}

before(async () => {
  await once(downstream.listen(0, '127.0.0.1'), 'listening');
  await succeeds(exec('mkfifo', [fifo]));
  const database = await serve(['--liftoff-only', fixture('causes/database.js')]);
  const app = await serve([fixture('causes/planted.js')], {
    NODE_OPTIONS: '--import hitrace/register',
    HITRACE_DIR: dir,
    UV_THREADPOOL_SIZE: '1',
    ADDON: buildAddon(fixture('causes/sync-addon.c'), { withCore: false }),
    DATABASE_PORT: database.port,
    DOWNSTREAM: `http://127.0.0.1:${downstream.address().port}`,
    FIFO: fifo,
  });
  ({ port } = app);
});

after(() => {
  for (const { child } of running) child.kill();
  downstream.close();
});

const sumOf = (causes) => causes.reduce((sum, { ns }) => sum + ns, 0);
const wasOffItsCpu = ({ name }) => name === 'for a CPU';

/**
 * The first cause, if it is the planted one and within 10% or 5 ms of the measured time. That
 * is on the wall clock, so for code it includes the collector's pauses and the waits for a CPU.
 */
function plantedIn({ causes }, { kind, name }, measuredMs) {
  const ranked = causes.filter((cause) => !wasOffItsCpu(cause));
  const planted = ranked.find((cause) => cause.kind === kind && name.test(cause.name));
  const hasPauses = ['cpu', 'blocked', 'gc'].includes(kind);
  const ns = sumOf(
    ranked.filter((cause) => cause === planted || (hasPauses && cause.kind === 'gc')),
  );
  const mostNs = ns + sumOf(causes.filter(wasOffItsCpu));
  // A child's start-up is not watched, so its waits for a CPU are not taken out of its slice.
  const isFirst = ranked[0] === planted || (ranked[0].kind === 'slice' && ranked[0].ns < mostNs);
  const [measuredNs, marginNs] = [measuredMs * 1e6, Math.max(5, measuredMs / 10) * 1e6];
  return isFirst && ns - marginNs <= measuredNs && measuredNs <= mostNs + marginNs
    ? planted
    : undefined;
}

/** Asserts what must hold on any machine. Returns the causes if their times are off. */
async function attempt(fault) {
  const { ms, ...ids } = await plant(fault);
  const chains = await Promise.all(Object.values(ids).map((id) => jsonOf('chain', id, dir)));
  const [guilty, ready, patient] = chains;
  for (const { causes, durationNs } of chains) {
    assert.equal(sumOf(causes), durationNs);
    for (const { name, byChainId } of causes) {
      assert.notEqual(name, 'innocent');
      assert.ok(byChainId !== ids.ready && byChainId !== ids.patient);
    }
  }
  assert.ok(patient.causes.every(({ byChainId }) => byChainId !== ids.guilty));

  const first = plantedIn(guilty, fault, ms);
  const blocked = plantedIn(ready, { ...fault, kind: 'blocked' }, ms);
  if (first && fault.count) assert.equal(first.count, fault.count);
  if (blocked) assert.equal(blocked.byChainId, ids.guilty);
  if (first && (blocked || !fault.holds)) return undefined;
  const brief = ({ causes }) => causes.map(({ kind, name, ns }) => `${ns / 1e6} ${kind} ${name}`);
  return { ms, guilty: brief(guilty), ready: brief(ready) };
}

for (const [title, fault] of Object.entries(FAULTS)) {
  test(`${title} is the first cause, and the innocent are not blamed`, async (t) => {
    // The machine can hold the app up just outside what the app measures.
    for (let tries = 1, missed; (missed = await attempt(fault)); tries++) {
      t.diagnostic(JSON.stringify(missed));
      assert.ok(tries < 4, 'the planted fault was never the first cause, with its measured time');
    }
  });
}
