'use strict';

// The MongoDB driver, and mongoose over it. The driver's command monitoring is a setting of the
// app's, which copies every command and reply. Mongoose's channels are for a bundled copy.

const { capture } = require('../../../context/current');
const { bound, traceChannel, traceMethod } = require('../calls');
const { DatabaseCall, isRecording, openCommand, openPoolWait } = require('./database');

const SYSTEM = 'mongodb';
const MONGOOSE_CHANNELS = [
  'query',
  'aggregate',
  'model:save',
  'model:insertMany',
  'model:bulkWrite',
];
/** The driver's own talk with a server. */
const HOUSEKEEPING = /^(hello|ismaster|sasl\w+|authenticate|endSessions)$/i;
/** The value of another command can be a user's name, or code. */
const ON_COLLECTION =
  /^(find|insert|update|delete|aggregate|count|distinct|findAndModify|create|drop|\w+Indexes)$/;

class Command extends DatabaseCall {
  /** @type {DatabaseCall['errorIn']} */
  errorIn(reply) {
    try {
      const isParsedLazily = typeof reply.has === 'function';
      if (isParsedLazily && !reply.has('writeErrors')) return undefined;
      const first = (isParsedLazily ? reply.toObject() : reply).writeErrors?.[0];
      return first && { name: 'MongoServerError', code: first.code, message: first.errmsg };
    } catch {
      return undefined;
    }
  }
}

/**
 * @param {import('./database').Server} server
 * @param {string} operation
 * @param {unknown} collection
 */
function begin(server, operation, collection) {
  const target = typeof collection === 'string' ? collection : undefined;
  const name = target === undefined ? operation : `${operation} ${target}`;
  return new Command(openCommand(SYSTEM, server, name, 'db.operation.name', operation, target));
}

/**
 * @param {any} connection
 * @param {any[]} args
 */
function beginCommand({ address }, [namespace, command]) {
  if (!isRecording()) return undefined;
  const [operation] = command instanceof Map ? command.keys() : Object.keys(command);
  if (typeof operation !== 'string' || HOUSEKEEPING.test(operation)) return undefined;
  const isNextBatch = operation === 'getMore';
  // A change stream's wait for news would look like a hang.
  if (isNextBatch && !capture().isValid) return undefined;
  const key = isNextBatch ? 'collection' : ON_COLLECTION.test(operation) ? operation : '';
  const [, host = address, port] = /^\[?(.*?)\]?:(\d+)$/.exec(address) ?? [];
  return begin({ database: namespace.db, host, port: Number(port) }, operation, command[key]);
}

/** @param {any} pool */
function beginPoolWait(pool) {
  if (pool.availableConnectionCount > pool.waitQueueSize) return undefined;
  return new DatabaseCall(openPoolWait(SYSTEM, { database: pool.address }));
}

/**
 * Until it is connected, mongoose 8 queues calls by their names, and then makes them all.
 *
 * @param {any} collection
 * @param {any[]} args
 */
function bindQueued(collection, args) {
  const [name] = args;
  if (typeof name === 'string') args[0] = bound((...queued) => collection[name](...queued));
  return undefined;
}

/** @param {any} message */
function beginPublished({ operation, collection, database, serverAddress, serverPort }) {
  if (!isRecording()) return undefined;
  const server = { database, host: serverAddress, port: serverPort };
  return begin(server, String(operation), collection);
}

/** @param {import('../modules').Package} found */
const usesCallbacks = ({ major, minor }) => major === 6 && minor < 6;

/** @type {import('../../libraries').Integration} */
module.exports = {
  modules: {
    'mongodb/lib/cmap/connection.js'({ Connection }, found) {
      if (usesCallbacks(found)) throw new Error(`version ${found.version} is older than 6.6`);
      traceMethod('mongodb', Connection.prototype, 'command', beginCommand);
    },
    'mongodb/lib/cmap/connection_pool.js'({ ConnectionPool }, found) {
      if (usesCallbacks(found)) return;
      traceMethod('mongodb', ConnectionPool.prototype, 'checkOut', beginPoolWait);
    },
    'mongoose/lib/collection.js'({ prototype }) {
      traceMethod('mongodb', prototype, 'addQueue', bindQueued);
    },
  },
  channelsAreForBundles: true,
  channels: Object.assign(
    {},
    ...MONGOOSE_CHANNELS.map((name) => traceChannel(`mongoose:${name}`, beginPublished)),
  ),
};
