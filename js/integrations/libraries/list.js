'use strict';

// The libraries that hitrace/register traces, by their names in HITRACE_DISABLE.

const { FRAMEWORKS } = require('../frameworks/list');

/**
 * @typedef {object} Library
 * @property {() => import('../libraries').Integration} load
 * @property {string[]} [channels] Those of its diagnostics channels that can be the first to
 *   publish. The others are subscribed to when it loads.
 * @property {Record<string, [number, number]>} [packages] The npm packages whose files it
 *   patches, each with the oldest and newest major version that it knows.
 * @property {import('./modules').EsModule[]} [esModules] Those files that are not CommonJS.
 */

/** @param {string[]} names Of tracing channels. */
const starts = (...names) => names.map((name) => `tracing:${name}:start`);

/** @type {Record<string, Library>} */
const LIBRARIES = {
  ...FRAMEWORKS,
  bullmq: { load: () => require('./bullmq'), packages: { bullmq: [5, 6] } },
  grpc: { load: () => require('./grpc/client'), packages: { '@grpc/grpc-js': [0, 1] } },
  ioredis: {
    load: () => require('./databases/ioredis'),
    channels: starts('ioredis:command', 'ioredis:connect'),
    packages: { ioredis: [5, 6] },
  },
  mongodb: {
    load: () => require('./databases/mongodb'),
    channels: starts(
      ...['mongoose:query', 'mongoose:aggregate'],
      ...['mongoose:model:save', 'mongoose:model:insertMany', 'mongoose:model:bulkWrite'],
    ),
    packages: { mongodb: [6, 8], mongoose: [8, 9] },
  },
  mysql2: {
    load: () => require('./databases/mysql2'),
    channels: starts('mysql2:query', 'mysql2:execute', 'mysql2:pool:connect'),
    packages: { mysql2: [2, 3] },
  },
  opentelemetry: {
    load: () => require('../otel/lend'),
    packages: { '@opentelemetry/api': [1, 1] },
    esModules: [{ package: '@opentelemetry/api', file: 'dist/index.mjs', majors: [1, 1] }],
  },
  pg: { load: () => require('./databases/pg'), packages: { pg: [8, 8], 'pg-pool': [3, 3] } },
  pino: {
    load: () => require('./loggers/pino'),
    channels: starts('pino_asJson'),
    packages: { pino: [8, 10] },
  },
  postgres: {
    load: () => require('./databases/postgres'),
    channels: starts('postgres:query', 'postgres:connect'),
    packages: { postgres: [3, 4] },
    esModules: [{ package: 'postgres', file: 'src/query.js', majors: [3, 4] }],
  },
  redis: {
    load: () => require('./databases/redis'),
    channels: starts('node-redis:command', 'node-redis:batch', 'node-redis:connect'),
    // Version 1 is that of redis 4.
    packages: { '@redis/client': [1, 6] },
  },
  sqlite3: { load: () => require('./databases/sqlite3'), packages: { sqlite3: [5, 6] } },
  winston: { load: () => require('./loggers/winston'), packages: { winston: [2, 3] } },
  ws: { load: () => require('./ws'), packages: { ws: [7, 8] } },
};

module.exports = { LIBRARIES };
