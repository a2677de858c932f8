'use strict';

// What is recorded of a query and of its error. The queries are published as Postgres.js and a
// bundled mysql2 publish theirs, so no server is needed.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { before, test } = require('node:test');
const { recordedScript, scratchPath } = require('../../support/programs');
const { seededRandom } = require('../../support/random');

const CHANNELS = { pg: 'postgres:query', mysql: 'mysql2:query' };
const MEGABYTES = 10_000_000;

/** Dialect, query, name, and text if that differs. */
const QUERIES = [
  ['pg', 'SELECT * FROM users WHERE id = $1', 'select users'],
  ['pg', 'select "public"."User"."id" from "public"."User"', 'select public.User'],
  ['pg', 'select extract(year from day), a is distinct from b from sales', 'select sales'],
  ['pg', 'select (select max(a) from b) from (select * from c) d', 'select c'],
  ['pg', 'with old as (select * from a) delete from only b', 'delete b'],
  ['pg', 'update t1 set a = a$b$ where c is null; select * from t2', 'update t1'],
  ['pg', 'create table if not exists größe (a int)', 'create größe'],
  ['pg', 'BEGIN', 'begin'],
  ['pg', 'nonsense from here', 'postgresql'],
  [
    'pg',
    "insert into t values ('it''s', -1.5e-3, .5, TRUE)",
    'insert t',
    'insert into t values (?, -?, ?, ?)',
  ],
  ['pg', "select E'a\\\\', x'1f', U&'a', 0x1F, 1_000", 'select', 'select ?, ?, U&?, ?, ?'],
  ['pg', "do $a$ $$ 'x $b$ $a$, 1$$x$$, $1$$x$$", 'do', 'do ?, ??, $1?'],
  ['pg', "/* a /* 'b */ c */ select\n\t a -- 'd\rfrom t", 'select t', 'select a from t'],
  ['pg', "select 'never closed", 'select', 'select ?'],
  ['pg', "select 'a\\', 'b' from t", 'select', 'select ?…'],
  [
    'mysql',
    'select * from `order` where a = "x""y" # z',
    'select order',
    'select * from `order` where a = ?',
  ],
  ['mysql', "select 1--'a\nb' from t", 'select t', 'select ?--? from t'],
  ['mysql', "select /* /* */ 'a */ b' from t", 'select t', 'select ? from t'],
  ['mysql', "select /*! 'a */ b' */ from t", 'select', 'select ?…'],
  ['mysql', "update ignore t set a = 'O\\'Brien', b = 2", 'update t', 'update ignore t set a = ?…'],
  ['pg', `select ${'a, '.repeat(3000)}b from t`, 'select t', `select ${'a, '.repeat(338)}…`],
  ['pg', `select '${'x'.repeat(MEGABYTES)}' from t`, 'select', 'select ?…'],
  ['pg', `select ${'/*'.repeat(MEGABYTES / 2)}`, 'select', 'select…'],
];

/** An error's properties, and what is recorded of its message. */
const ERRORS = [
  [
    { message: 'invalid input syntax for type integer: "a"b"' },
    'invalid input syntax for type integer: ?',
  ],
  [{ message: "Duplicate entry 'a' b' for key 'email'" }, 'Duplicate entry ?'],
  [{ message: "Table 'shop.t' doesn't exist" }, "Table ? doesn't exist"],
  [{ message: 'Wert »geheim« ist außerhalb, 12 mal' }, 'Wert ? ist außerhalb, ? mal'],
  [{ message: 'E11000 dup key { a: secret }' }, 'E11000 dup key ?'],
  [{ message: "near 'cut short" }, 'near ?'],
  [{ message: `near 'a' ${'x'.repeat(20000)}'` }, 'near ?…'],
  [{ message: 'no credit for ann', code: 'P0001' }, '?'],
  [{ message: 'row of "t" violates "t_check"', table: 't', constraint: 't_check' }],
  [{ message: 'value "a" of "t"', table: 't' }, 'value ?'],
];

/** Queries whose every literal and comment holds a Z, among awkward characters. */
function randomQueries() {
  const { below, pick } = seededRandom(16);
  const awkward = ["'", '"', '`', '\\', '$', '$$', '--', '#', '/*', '*/', '\n', ' ', 'Z', 'Z'];
  const text = () => `${Array.from({ length: below(6) }, () => pick(awkward)).join('')}Z`;
  const doubled = (quote) => quote + text().replaceAll(quote, quote + quote) + quote;
  const escaped = (quote) => quote + text().replace(/['"\\]/g, '\\$&') + quote;
  const shared = [
    ...[() => doubled("'"), () => escaped("'"), () => 'name', () => '1'],
    () => `-- ${text().replaceAll('\n', '')}\n`,
    () => `/* ${text().replaceAll('*', '')} */`,
  ];
  const parts = {
    pg: [...shared, () => `$q$${text()}$q$`, () => `"it's"`],
    mysql: [...shared, () => doubled('"'), () => escaped('"'), () => "`it's`"],
  };
  return Array.from({ length: 2000 }, () => {
    const dialect = pick(['pg', 'mysql']);
    return [dialect, `select ${Array.from({ length: 5 }, () => pick(parts[dialect])()).join(',')}`];
  });
}

const RANDOM = randomQueries();
let ends;

before(async () => {
  const file = scratchPath('.json');
  const calls = [
    ...[...QUERIES, ...RANDOM].map(([dialect, query]) => ({ channel: CHANNELS[dialect], query })),
    ...ERRORS.map(([error]) => ({ channel: CHANNELS.pg, query: 'select', error })),
  ];
  fs.writeFileSync(file, JSON.stringify(calls));
  const publish = async () => {
    const { tracingChannel } = require('node:diagnostics_channel');
    for (const { channel, query, error } of require(process.argv[2])) {
      const run = async () => error && Promise.reject(Object.assign(new Error(), error));
      await tracingChannel(channel)
        .tracePromise(run, { query })
        .catch(() => {});
    }
  };
  const options = { nodeArgs: ['--require', 'hitrace/register'], args: [file] };
  const { events } = await recordedScript(publish, options);
  ends = events.filter(({ type }) => type === 'asyncEnd');
  assert.equal(ends.length, calls.length);
});

test('a query is named after its operation and table, and recorded without its literals', () => {
  for (const [index, [, query, name, text = query]] of QUERIES.entries()) {
    assert.deepEqual([ends[index].name, ends[index].attributes['db.query.text']], [name, text]);
  }
});

test('no literal or comment shows, however the server is set to read backslashes', () => {
  for (const [index, [, query]] of RANDOM.entries()) {
    const { name, attributes } = ends[QUERIES.length + index];
    assert.doesNotMatch(name + attributes['db.query.text'], /Z|1/, query);
  }
});

test("an error's message is recorded without what it quotes, and with no stack", () => {
  const got = ends.slice(-ERRORS.length).map(({ error, stack }) => [error, stack]);
  const expected = ERRORS.map(([{ message }, text = message]) => [`Error: ${text}`, undefined]);
  assert.deepEqual(got, expected);
});
