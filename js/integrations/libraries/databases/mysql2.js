'use strict';

// mysql2. Its channels are for a bundled copy only: a subscriber makes a streamed query swallow
// an unhandled error, and they miss the callbacks of prepared statements.

const { NONE } = require('../../../context/context');
const { callUnder } = require('../../../context/current');
const { override } = require('../../patch');
const { bound, enter, leave, traceChannel, traceMethod } = require('../calls');
const { sideTable } = require('../side-table');
const { DatabaseCall, beginQuery, openPoolWait } = require('./database');

const SYSTEM = 'mysql';

/** @type {import('../side-table').SideTable<DatabaseCall>} By command or message. */
const calls = sideTable();
/** A pool that loses a connection asks itself again, with the callback that we gave it. */
const waitingCallbacks = new WeakSet();
/** @type {{ execution?: DatabaseCall }} `execute` adds a command that prepares, then its own. */
let preparation = {};

/**
 * @param {DatabaseCall} call
 * @param {any} command One with no callback, which emits its rows.
 */
function followEvents(call, command) {
  call.endsLater = true;
  calls.set(command, call);
  override(
    command,
    'emit',
    (base) =>
      function emit(...args) {
        if (args[0] === 'error') call.end(args[1]);
        else if (args[0] === 'end') call.end();
        return callUnder(call.caller, base.emit, this, args);
      },
  );
}

/** @param {any} command One that has a callback and makes no slice. */
function bindResult(command) {
  const { onResult } = command;
  const own = (preparation = /** @type {typeof preparation} */ ({}));
  command.onResult = bound((...args) => {
    if (args[0]) own.execution?.end(args[0]);
    return Reflect.apply(onResult, command, args);
  });
}

/**
 * @param {any} connection
 * @param {any[]} args
 */
function beginCommand({ config }, [command]) {
  const sql = command.sql ?? command.statement?.query;
  const hasCallback = typeof command.onResult === 'function';
  if (typeof sql !== 'string') {
    if (hasCallback) bindResult(command);
    return undefined;
  }
  const { database, socketPath } = config;
  const call = beginQuery(SYSTEM, socketPath ? { database, host: socketPath } : config, sql);
  if ('statement' in command && !command.statement) preparation.execution = call;
  if (hasCallback) command.onResult = call.callback(command.onResult);
  else followEvents(call, command);
  return call;
}

/**
 * A lost connection tells only its callbacks.
 *
 * @param {any} connection
 * @param {any[]} args
 */
function endStreams({ _command, _commands }, [error]) {
  for (const command of [_command, ..._commands.toArray()]) calls.get(command ?? {})?.end(error);
  return undefined;
}

/**
 * @param {any} pool
 * @param {any[]} args
 */
function beginPoolWait(pool, args) {
  if (typeof args[0] !== 'function') return undefined;
  const call = new DatabaseCall();
  call.inside = NONE;
  if (waitingCallbacks.has(args[0])) return call;
  if (pool._freeConnections.length === 0) {
    call.slice = openPoolWait(SYSTEM, pool.config.connectionConfig);
  }
  waitingCallbacks.add((args[0] = call.callback(args[0])));
  return call;
}

/** @param {any} Connection In version 3.11.5 the methods moved to a base class. */
function patchConnection({ prototype }) {
  if (!Object.hasOwn(prototype, 'addCommand')) return;
  traceMethod('mysql2', prototype, 'addCommand', beginCommand);
  traceMethod('mysql2', prototype, '_notifyError', endStreams);
}

/** @param {any} Pool */
function patchPool({ prototype }) {
  if (!Object.hasOwn(prototype, 'getConnection')) return;
  traceMethod('mysql2', prototype, 'getConnection', beginPoolWait);
}

/**
 * Node runs the callback between `asyncStart` and `asyncEnd`.
 *
 * @param {string} name
 * @param {(message: any) => DatabaseCall} begin
 */
function traceCallbacks(name, begin) {
  return {
    ...traceChannel(name, begin, calls),
    /** @param {object} message */
    [`tracing:${name}:asyncStart`](message) {
      const call = calls.get(message);
      enter(call?.caller ?? NONE);
      call?.end();
    },
    [`tracing:${name}:asyncEnd`]: leave,
  };
}

/** @param {any} message */
function beginPublishedQuery({ database, serverAddress, serverPort, query }) {
  return beginQuery(SYSTEM, { database, host: serverAddress, port: serverPort }, query);
}

/** @type {import('../../libraries').Integration} */
module.exports = {
  modules: {
    'mysql2/lib/base/connection.js': patchConnection,
    'mysql2/lib/connection.js': patchConnection,
    'mysql2/lib/base/pool.js': patchPool,
    'mysql2/lib/pool.js': patchPool,
  },
  channelsAreForBundles: true,
  channels: {
    ...traceCallbacks('mysql2:query', beginPublishedQuery),
    ...traceCallbacks('mysql2:execute', beginPublishedQuery),
    ...traceCallbacks('mysql2:pool:connect', (server) => {
      const call = new DatabaseCall(openPoolWait(SYSTEM, server));
      enter(NONE);
      return call;
    }),
    'tracing:mysql2:pool:connect:end': leave,
  },
};
