'use strict';

// pg and pg-pool.

const { NONE } = require('../../../context/context');
const { override } = require('../../patch');
const { bound, detachMethod, traceMethod } = require('../calls');
const { DatabaseCall, beginQuery, openPoolWait } = require('./database');

const SYSTEM = 'postgresql';

/** How a client reports to a query object, such as a cursor or a stream. */
const ROW_HANDLERS = ['handleDataRow', 'handlePortalSuspended', 'handleCommandComplete'];

/**
 * @param {DatabaseCall} call
 * @param {any} query
 */
function followQueryObject(call, query) {
  /** @type {(key: string, wrap: (handler: any) => any) => void} */
  const wrapHandler = (key, wrap) => {
    if (typeof query[key] === 'function') override(query, key, (base) => wrap(base[key]));
  };
  for (const key of ROW_HANDLERS) wrapHandler(key, (handler) => bound(handler));
  wrapHandler('handleError', (handler) => call.callback(handler));
  wrapHandler('handleReadyForQuery', (handler) =>
    bound((...args) => {
      // An error in parsing a row is held back until now.
      call.end(query._canceledDueToError || undefined);
      return Reflect.apply(handler, query, args);
    }),
  );
}

/**
 * @param {any} client
 * @param {any[]} args
 */
function beginClientQuery(client, args) {
  const [config] = args;
  if (config === undefined || config === null) return undefined;
  const sql = typeof config === 'string' ? config : (config.text ?? config.cursor?.text);
  const call = beginQuery(SYSTEM, client, sql);
  const at = args.findLastIndex((argument) => typeof argument === 'function');
  if (at > 0) args[at] = call.callback(args[at]);
  if (typeof config.submit === 'function') {
    followQueryObject(call, config);
  } else if (at < 0 && typeof config.callback === 'function') {
    const callback = call.callback(config.callback);
    args[0] = Object.assign(Object.create(Object.getPrototypeOf(config)), config, { callback });
  }
  return call;
}

/** Only a client knows which database its pool's options mean, and the first is yet to be made. */
class PoolWait extends DatabaseCall {
  inside = NONE;
  isAnswered = false;

  /** @param {any} pool */
  constructor(pool) {
    super();
    this.pool = pool;
    this.mustWait = pool.idleCount <= pool.waitingCount;
  }

  /** @type {DatabaseCall['end']} */
  end(error) {
    this.isAnswered = true;
    super.end(error);
  }

  /** @type {DatabaseCall['follow']} */
  follow(result) {
    if (this.mustWait && !this.isAnswered) {
      this.slice = openPoolWait(SYSTEM, this.pool._clients?.[0] ?? {});
    }
    return super.follow(result);
  }
}

/** @type {import('../../libraries').Integration} */
module.exports = {
  modules: {
    'pg/lib/client.js'({ prototype }) {
      traceMethod('pg', prototype, 'query', beginClientQuery);
      detachMethod('pg', prototype, 'connect');
    },
    'pg-pool/index.js'({ prototype }) {
      traceMethod('pg', prototype, 'connect', (pool, args) => {
        const call = new PoolWait(pool);
        if (typeof args[0] === 'function') args[0] = call.callback(args[0]);
        return call;
      });
      // A request that gives a connection back can make the pool open one for another.
      detachMethod('pg', prototype, 'newClient');
    },
  },
};
