'use strict';

const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { VERSIONS, appWith } = require('../support/libraries');
const { assertNoSecret, isPoolWait, slicesOf, testLibrary } = require('../support/library-runs');
const { recorded } = require('../support/programs');
const { useServer } = require('../support/servers');
const { needs } = require('../support/tools');

const times = (count, label) => Array(count).fill(label);

/** The queries that name their request are in its chain. */
function assertOwnTexts(run) {
  for (const index of run.chains.keys()) {
    const own = run.ofRequest(index).filter(({ name }) => name === 'select pg_am');
    for (const { attributes } of own)
      assert.match(attributes['db.query.text'], RegExp(`r${index}\\b`));
  }
}

describe('on PostgreSQL', needs('libraries', 'postgres'), () => {
  const server = useServer('postgres');
  const args = () => [server.port];

  for (const version of VERSIONS) {
    testLibrary({
      ...{ names: ['pg'], version, workload: 'pg.js', args },
      expected: (index) => [
        ...[...times(4, 'select pg_am'), 'begin', 'set', 'rollback'],
        ...times(index % 10 === 0 ? 4 : 3, 'select!'),
        ...(index === 0 ? ['show!'] : []),
      ],
      check(run) {
        assertOwnTexts(run);
        const slices = run.ofRequest(49);
        const [query, failure] = ['select pg_am', 'select'].map((wanted) =>
          slices.find(({ name }) => name === wanted),
        );
        assert.deepEqual(query.attributes, {
          'db.system.name': 'postgresql',
          'db.query.text': 'select $1::text as r49 from pg_am where amname = ?',
          'db.namespace': 'postgres',
          'server.address': '127.0.0.1',
          'server.port': server.port,
        });
        assert.equal(query.kind, 'client');
        assert.equal(failure.error, 'error: invalid input syntax for type integer: ?');
        assert.equal(failure.attributes['db.response.status_code'], '22P02');
        assert.match(slices.find(({ name }) => name === 'request').error, /type uuid: \?$/);
        const waits = slices.filter(isPoolWait);
        assert.ok(waits.length >= 3 && waits.length <= 5, `${waits.length} waits`);
        const pools = run.slices.filter(isPoolWait).map((wait) => wait.attributes['hitrace.pool']);
        assert.deepEqual([...new Set(pools)], ['postgresql postgres']);
      },
    });

    testLibrary({
      ...{ names: ['postgres'], version, workload: 'postgres.js', args },
      forms: ['required', 'imported', ...(version === 'current' ? ['bundled'] : [])],
      expected: (index, form) => [
        ...(form === 'bundled' ? [] : ['select pg_am']),
        ...['select pg_am', 'select!', 'begin', 'select pg_am', 'set', 'select!'],
        ...(index % 10 === 0 ? ['select!', 'rollback'] : ['commit']),
        ...(index === 0 ? ['select!', 'select pg_am'] : []),
      ],
      ignore: ({ name }) => name === 'show',
      check: assertOwnTexts,
    });
  }

  test('a cursor, a pool that times out and a query of 10 MB are recorded', async () => {
    const app = async () => {
      const { Pool } = require('pg');
      const Cursor = require('pg-cursor');
      const { hiTraceChain } = require('hitrace');
      const server = { host: '127.0.0.1', port: process.argv[2], user: 'test' };
      const pool = new Pool({ ...server, database: 'postgres', max: 1 });
      await hiTraceChain.run('request', async () => {
        const client = await pool.connect();
        const cursor = client.query(new Cursor('select * from generate_series(1, 5)'));
        while ((await cursor.read(2)).length > 0);
        await client.query(`select 1 where 'a' = '${'hunter2 '.repeat(1_250_000)}'`);
        pool.options.connectionTimeoutMillis = 5;
        await pool.connect().catch(() => {});
        client.release();
        await pool.query('show port');
      });
      await pool.end();
    };
    const cwd = appWith(['pg', 'pg-cursor'], 'current', { 'app.js': app });
    const command = ['--require', 'hitrace/register', 'app.js', ...args()];
    const { events, dir } = await recorded(process.execPath, command, { cwd });
    const shown = ({ name, error, attributes }) => [name, error ?? attributes?.['db.query.text']];
    assert.deepEqual(slicesOf(events).slices.map(shown), [
      ['wait for postgresql pool', undefined],
      ['select generate_series', 'select * from generate_series(?, ?)'],
      ['select', 'select ? where ? = ?…'],
      ['wait for postgresql pool', 'Error: timeout exceeded when trying to connect'],
      ['show', 'show port'],
      ['request', undefined],
    ]);
    assertNoSecret(dir);
  });
});
