'use strict';

// The slices of a database: a query, a command, and the wait for a pooled connection.

const { isCancellation } = require('../../../context/outcome');
const { SliceKind, cancel, close, openChild } = require('../../../context/slices');
const { addon } = require('../../../core/binding');
const { gate } = require('../../../core/shared');
const { conceal } = require('../../../support/concealed');
const { Field } = require('../../../support/fields');
const { Call } = require('../calls');

/** @typedef {{ database?: string | number, host?: string, port?: number }} Server */

/** enum hitrace__dialect */
const DIALECTS = { postgresql: 0, mysql: 1 };
const MAX_CACHED_QUERIES = 512;
const MAX_CACHED_LENGTH = 2048;
/** The SQLSTATEs of RAISE and SIGNAL, whose message can hold anything, with no quotes. */
const RAISED_BY_APP = /^(P0|45)\d{3}$/;
const NAME_KEYS = ['table', 'table_name', 'column', 'column_name', 'constraint', 'constraint_name'];

/** @type {Map<string, [string, string]>[]} For each dialect. */
const described = [new Map(), new Map()];

const isRecording = () => gate[0] !== 0;

/**
 * @param {keyof DIALECTS} system
 * @param {string} sql
 * @returns {[name: string, text: string]}
 */
function describeQuery(system, sql) {
  const dialect = DIALECTS[system];
  const cache = sql.length <= MAX_CACHED_LENGTH ? described[dialect] : undefined;
  let description = cache?.get(sql);
  if (description === undefined) {
    const [summary, text] = addon.describeQuery(sql, dialect);
    description = [summary || system, text];
    if (cache?.size === MAX_CACHED_QUERIES) cache.clear();
    cache?.set(sql, description);
  }
  return description;
}

/**
 * @param {any} error
 * @param {string} message
 */
function redactMessage(error, message) {
  if (RAISED_BY_APP.test(error.sqlState ?? error.code)) return '?';
  // PostgreSQL says which of the things that it quotes are names.
  const names = NAME_KEYS.map((key) => error[key]).filter((name) => typeof name === 'string');
  const rest = names.reduce((text, name) => text.replaceAll(`"${name}"`, 'name'), message);
  return addon.redactMessage(rest) === rest ? message : addon.redactMessage(message);
}

/**
 * @param {any} error
 * @returns {import('../../../support/fields').Fields} With no stack, which repeats the message.
 */
function failureFields(error) {
  try {
    const message = String(error.message ?? error);
    const safe = redactMessage(error, message);
    conceal(message, safe);
    const name = typeof error.name === 'string' ? error.name : 'Error';
    // An error of the system, such as ECONNRESET, is no answer from the database.
    const isAnswer = error.code !== undefined && error.syscall === undefined;
    const status = isAnswer ? String(error.errno ?? error.code) : undefined;
    return [
      ...[Field.ERROR, `${name}: ${safe}`, Field.ERROR_TYPE, name],
      ...['error.type', String(error.code ?? name), 'db.response.status_code', status],
    ];
  } catch {
    return [];
  }
}

class DatabaseCall extends Call {
  /** @type {Call['close']} */
  close(slice, error) {
    if (error === undefined) close(slice, false);
    else if (isCancellation(error)) cancel(slice, 'aborted');
    else close(slice, true, failureFields(error));
  }
}

class Query extends DatabaseCall {
  sql = '';
  text = '';

  /** @type {Call['close']} */
  close(slice, error) {
    // A query builder, such as Knex, goes on to put the query into the error's message.
    if (error !== undefined) conceal(this.sql, this.text);
    super.close(slice, error);
  }
}

/**
 * @param {string} system
 * @param {Server} server
 * @param {string} name
 * @param {string} [key] An attribute that says what is asked.
 * @param {string} [value]
 * @param {string} [collection]
 */
function openCommand(system, { database, host, port }, name, key, value, collection) {
  const namespace = (database ?? '') === '' ? undefined : String(database);
  /** @type {import('../../../support/fields').Fields} */
  const fields = ['db.system.name', system, key, value, 'db.namespace', namespace];
  if (collection !== undefined) fields.push('db.collection.name', collection);
  if (host) fields.push('server.address', host, 'server.port', Number(port) || undefined);
  return openChild(name, SliceKind.CLIENT, fields);
}

/**
 * @param {keyof DIALECTS} system
 * @param {Server} server
 * @param {unknown} sql
 */
function beginQuery(system, server, sql) {
  if (!isRecording()) return new DatabaseCall();
  if (typeof sql !== 'string') return new DatabaseCall(openCommand(system, server, system));
  const [name, text] = describeQuery(system, sql);
  const query = new Query(openCommand(system, server, name, 'db.query.text', text));
  query.sql = sql;
  query.text = text;
  return query;
}

/**
 * @param {string} system
 * @param {Server} server
 */
function openPoolWait(system, { database }) {
  if (!isRecording()) return undefined;
  const pool = database ? `${system} ${database}` : system;
  const fields = ['hitrace.pool', pool, 'db.system.name', system];
  return openChild(`wait for ${system} pool`, SliceKind.INTERNAL, fields);
}

module.exports = {
  DatabaseCall,
  beginQuery,
  describeQuery,
  isRecording,
  openCommand,
  openPoolWait,
};
