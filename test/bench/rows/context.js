'use strict';

// What carrying the id costs in work that is mostly awaits.

const assert = require('node:assert/strict');
const { AsyncLocalStorage } = require('node:async_hooks');
const { assertRecorded, earlierCheckout, timeEach } = require('../measure');
const { startOpenTelemetry } = require('../tracers');

const ratioOf = (a, b, atMost) => ({ of: `${a} / ${b}`, ratio: (m) => m[a] / m[b], atMost });
const hasFrames = Number.parseInt(process.versions.node) >= 24;

const timeInTurn = (count, operation, batch) =>
  timeEach(
    count,
    async (size) => {
      for (let index = 0; index < size; index++) await operation();
    },
    batch,
  );

/** Sides for this checkout and an earlier one. Each operation must leave `events` in a chain. */
function ourSides(events, time) {
  const measure = async (hitrace, { dir, scale }) => {
    hitrace.recorder.start({ dir });
    const { ns, total } = await time(hitrace, scale);
    hitrace.recorder.stop();
    const isOurs = ({ chainId, name }) => chainId !== 0n && name !== 'bench';
    assertRecorded(dir, events * total, isOurs, hitrace);
    return ns;
  };
  return {
    hitrace: (job) => measure(require('../../..'), job),
    'hitrace, earlier': (job) => measure(require(earlierCheckout()), job),
  };
}

/** Twenty users with five posts each, from resolvers that are async as a database's are. */
function makeQuery() {
  const { buildSchema, execute, parse } = require('graphql');
  const schema = buildSchema(`
    type Post { id: Int, title: String }
    type User { id: Int, name: String, posts: [Post] }
    type Query { users: [User] }`);
  const document = parse('{ users { id name posts { id title } } }');
  const list = (length, make) => Array.from({ length }, (_, id) => make(id));
  const post = (id) => ({ id, title: async () => `post ${id}` });
  const user = (id) => ({ id, name: async () => `user ${id}`, posts: async () => list(5, post) });
  const rootValue = { users: async () => list(20, user) };
  return async () => {
    const { data } = await execute({ schema, document, rootValue });
    assert.equal(data.users[19].posts[4].title, 'post 4');
  };
}

function timeQueries(scale, around) {
  const query = makeQuery();
  return timeInTurn(1200 * scale, () => around(query), 20);
}

async function awaitOften() {
  for (let index = 0; index < 150; index++) await index;
}

const timeRequests = (scale, request) => timeInTurn(3e4 * scale, request, 100);
const nsOf = async (timing) => (await timing).ns;

module.exports = [
  {
    name: 'graphql',
    title: 'A GraphQL query of 261 fields, in a chain or an active span',
    unit: 'ns',
    sides: {
      bare: ({ scale }) => nsOf(timeQueries(scale, (query) => query())),
      AsyncLocalStorage({ scale }) {
        const storage = new AsyncLocalStorage();
        return nsOf(timeQueries(scale, (query) => storage.run({}, query)));
      },
      async OpenTelemetry({ scale }) {
        const { tracer, assertExported } = startOpenTelemetry();
        const { ns, total } = await timeQueries(scale, (query) =>
          tracer.startActiveSpan('query', (span) => query().finally(() => span.end())),
        );
        await assertExported(total);
        return ns;
      },
      ...ourSides(2, ({ hiTraceChain }, scale) =>
        timeQueries(scale, (query) => hiTraceChain.run('query', query)),
      ),
    },
    targets: hasFrames
      ? [ratioOf('hitrace', 'AsyncLocalStorage', 1.1), ratioOf('hitrace', 'OpenTelemetry', 1)]
      : [ratioOf('hitrace', 'hitrace, earlier', 1.05)],
  },
  {
    name: 'request',
    title: 'One run, one trace and 150 awaits',
    unit: 'ns',
    sides: {
      AsyncLocalStorage({ scale }) {
        const storage = new AsyncLocalStorage();
        const handle = async () => void (await storage.run({}, awaitOften));
        return nsOf(timeRequests(scale, () => storage.run({}, handle)));
      },
      ...ourSides(4, ({ hiTraceChain, hiTraceMeter }, scale) => {
        const handle = async () => void (await hiTraceMeter.trace('work', awaitOften));
        return timeRequests(scale, () => hiTraceChain.run('request', handle));
      }),
    },
    targets: [
      hasFrames
        ? ratioOf('hitrace', 'AsyncLocalStorage', 1.15)
        : ratioOf('hitrace', 'hitrace, earlier', 1.05),
    ],
  },
  {
    name: 'look',
    title: 'An await, getId and a marker: the worst case for reading the id late',
    unit: 'ns',
    sides: ourSides(1, ({ hiTraceChain, hiTraceMeter }, scale) =>
      hiTraceChain.run('bench', () =>
        timeEach(6e5 * scale, async (size) => {
          for (let index = 0; index < size; index++) {
            await index;
            hiTraceMeter.traceByValue('span', hiTraceChain.getId().spanId);
          }
        }),
      ),
    ),
    // On hooks the same code runs on both sides, so that allows for noise.
    targets: [ratioOf('hitrace', 'hitrace, earlier', hasFrames ? 1 : 1.05)],
  },
];
