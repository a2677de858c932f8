'use strict';

// node-redis, whose client is the package @redis/client. It publishes its commands from 5.12.

const { existsSync } = require('node:fs');
const { NONE } = require('../../../context/context');
const { bound, detachChannel, detachMethod, traceChannel, traceMethod } = require('../calls');
const { DatabaseCall, openPoolWait } = require('./database');
const { beginCommand, beginPublished, isWanted } = require('./redis-command');

const CLIENT = '@redis/client/dist/lib/client';

/** @param {import('../modules').Package} found */
const publishes = ({ dir }) => existsSync(`${dir}/dist/lib/client/tracing.js`);

/**
 * @param {any} pool
 * @param {any[]} args The task, which a busy pool runs when another task ends.
 */
function beginPoolWait(pool, args) {
  if (typeof args[0] !== 'function') return undefined;
  const mustWait = (pool.idleClients ?? 1) === 0;
  const call = new DatabaseCall(mustWait ? openPoolWait('redis', {}) : undefined);
  const task = bound(args[0]);
  args[0] = (/** @type {unknown} */ client) => {
    call.end();
    return task(client);
  };
  call.inside = NONE;
  return call;
}

/** @type {import('../../libraries').Integration} */
module.exports = {
  modules: {
    [`${CLIENT}/commands-queue.js`](exports, found) {
      if (publishes(found)) return;
      traceMethod('redis', exports.default.prototype, 'addCommand', (_queue, [args]) =>
        isWanted() ? beginCommand(args[0], {}) : undefined,
      );
    },
    [`${CLIENT}/socket.js`](exports, found) {
      if (!publishes(found)) detachMethod('redis', exports.default.prototype, 'connect');
    },
    [`${CLIENT}/pool.js`]({ RedisClientPool }) {
      traceMethod('redis', RedisClientPool.prototype, 'execute', beginPoolWait);
    },
    // Version 4's pool.
    [`${CLIENT}/index.js`](exports, { major }) {
      if (major > 1) return;
      traceMethod('redis', exports.default.prototype, 'executeIsolated', beginPoolWait);
    },
  },
  channels: {
    ...traceChannel('node-redis:command', beginPublished),
    // The commands of a pipeline are published one by one, and those of a transaction are not.
    ...traceChannel('node-redis:batch', (batch) =>
      batch.batchMode === 'MULTI' ? beginPublished({ ...batch, command: 'multi' }) : undefined,
    ),
    ...detachChannel('node-redis:connect'),
  },
};
