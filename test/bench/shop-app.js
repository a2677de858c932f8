'use strict';

// An Express app whose request makes three pg queries, one Redis call and a pino line. It is copied
// to a folder that has its packages. With no arguments it prints how long it took to start.
//
//   node shop-app.js [PG_PORT REDIS_PORT COUNT LOAD_SCRIPT]

const { fork } = require('node:child_process');
const { once } = require('node:events');
const { openSync } = require('node:fs');
const express = require('express');
const Redis = require('ioredis');
const { Pool } = require('pg');
const pino = require('pino');

const [pgPort, redisPort, count, loadScript] = process.argv.slice(2);
const host = '127.0.0.1';
const pool = new Pool({ host, port: pgPort, user: 'test', database: 'postgres', max: 16 });
const redis = new Redis({ host, port: redisPort, lazyConnect: true });
const logger = pino(pino.destination(openSync('/dev/null', 'w')));

const app = express().get('/items/:id', async ({ params: { id } }, response) => {
  await pool.query('select amname from pg_am where oid = $1', [id]);
  await pool.query('select lanname from pg_language where oid = $1', [id]);
  await pool.query('select spcname from pg_tablespace where oid = $1', [id]);
  await redis.get(`item:${id}`);
  logger.info({ id }, 'item shown');
  response.end('hello!');
});

/** The microseconds of CPU for one request, after as many to warm up. */
async function measure(port) {
  await redis.connect();
  const load = fork(loadScript, [port], { execArgv: [] });
  const serve = () => {
    load.send(Number(count));
    return once(load, 'message');
  };
  await serve();
  const before = process.cpuUsage();
  await serve();
  const { user, system } = process.cpuUsage(before);
  load.disconnect();
  await once(load, 'exit');
  return (user + system) / count;
}

const server = app.listen(0, host, async () => {
  const figure = count === undefined ? performance.now() : await measure(server.address().port);
  console.log(JSON.stringify({ figure, spans: await globalThis.countSpans?.() }));
  process.exit();
});
