'use strict';

// Postgres.js. Version 4 publishes its queries, and in version 3 they are found by a patch.

const { NONE } = require('../../../context/context');
const { annotate } = require('../../../context/slices');
const { Field } = require('../../../support/fields');
const { bound, detachChannel, traceChannel, traceMethod } = require('../calls');
const { sideTable } = require('../side-table');
const { beginQuery, describeQuery } = require('./database');

/** @typedef {import('./database').DatabaseCall} DatabaseCall */

const SYSTEM = 'postgresql';

/** @type {import('../side-table').SideTable<DatabaseCall>} */
const calls = sideTable();
/** By call: its text at the start, with no fragments filled in. */
const firstTexts = sideTable();

/**
 * @param {import('./database').Server} server
 * @param {unknown} sql
 */
function begin(server, sql) {
  const call = beginQuery(SYSTEM, server, sql);
  firstTexts.set(call, sql);
  return call;
}

/**
 * @param {DatabaseCall | undefined} call
 * @param {{ query?: unknown, host?: string, port?: number, error?: unknown }} sent
 */
function end(call, { query, host, port, error }) {
  if (call?.slice === undefined) return;
  if (typeof query === 'string' && query !== firstTexts.get(call)) {
    const [name, text] = describeQuery(SYSTEM, query);
    annotate(call.slice, [Field.RENAME, name, 'db.query.text', text]);
  }
  if (host) annotate(call.slice, ['server.address', host, 'server.port', port ?? undefined]);
  call.end(error);
}

/**
 * A cursor's iterator gives the query a new `resolve` and `reject` for each batch.
 *
 * @param {any} query
 * @param {string} key
 * @param {(fn: any) => unknown} wrap
 */
function keepWrapped(query, key, wrap) {
  let wrapped = wrap(query[key]);
  /** @param {unknown} fn */
  const set = (fn) => (wrapped = wrap(fn));
  if (query.cursorRows === undefined) query[key] = wrapped;
  else Object.defineProperty(query, key, { get: () => wrapped, set });
}

/** @param {any} query The connection's socket calls its `forEach` and `cursor` callbacks. */
function bindRowCallbacks(query) {
  if (query.executed) return undefined;
  for (const key of ['forEachFn', 'cursorFn']) if (query[key]) query[key] = bound(query[key]);
  return undefined;
}

/** @param {any} query */
function beginHandling(query) {
  if (query.executed) return undefined;
  const { handler, strings } = query;
  const parts = strings.map((/** @type {string} */ part, /** @type {number} */ index) =>
    index === 0 ? part : `$${index}${part}`,
  );
  const call = begin({}, parts.join(''));
  // The handler may open the connection, whose socket calls everything below.
  query.handler = Object.assign(bound(handler, NONE), handler);
  keepWrapped(query, 'resolve', (resolve) => (/** @type {unknown} */ result) => {
    end(call, { query: query.string });
    return resolve(result);
  });
  keepWrapped(query, 'reject', (reject) => (/** @type {unknown} */ error) => {
    end(call, { query: query.string, error });
    return reject(error);
  });
  return undefined;
}

/** @type {(exports: any, found: import('../modules').Package) => void} */
function patchQuery({ Query }, { major }) {
  traceMethod('postgres', Query.prototype, 'handle', bindRowCallbacks);
  if (major === 3) traceMethod('postgres', Query.prototype, 'handle', beginHandling);
}

/** @param {any} message */
const endPublished = (message) => end(calls.get(message), message);

/** @type {import('../../libraries').Integration} */
module.exports = {
  modules: { 'postgres/cjs/src/query.js': patchQuery, 'postgres/src/query.js': patchQuery },
  channels: {
    ...traceChannel('postgres:query', ({ database, query }) => begin({ database }, query), calls),
    'tracing:postgres:query:error': endPublished,
    'tracing:postgres:query:asyncStart': endPublished,
    ...detachChannel('postgres:connect'),
  },
};
