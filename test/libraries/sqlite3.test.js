'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { appWith, packageDir } = require('../support/libraries');
const { exec, node, succeeds } = require('../support/programs');
const { needs } = require('../support/tools');

/** The package's install script would download its binary, so a copy is built here. */
async function buildSqlite3(dir) {
  fs.cpSync(packageDir('sqlite3'), dir, { recursive: true });
  const sources = fs.readdirSync(`${dir}/src`).filter((name) => name.endsWith('.cc'));
  fs.writeFileSync(`${dir}/all.cc`, sources.map((name) => `#include "src/${name}"\n`).join(''));
  const headers = [
    ...['.', ...['include/node', 'include'].map((to) => path.join(process.execPath, '../..', to))],
    path.dirname(require.resolve('node-addon-api')),
  ].map((folder) => `-I${folder}`);
  const script = `tar xf deps/*.tar.gz --strip-components=1 && mkdir build &&
    cc -fPIC -c sqlite3.c && c++ -std=c++17 -fPIC -DNAPI_DISABLE_CPP_EXCEPTIONS "$@" -c all.cc &&
    c++ -shared all.o sqlite3.o -o build/node_sqlite3.node`;
  await succeeds(exec('sh', ['-c', script, 'sh', ...headers], { cwd: dir }));
}

async function app() {
  const { hiTraceChain } = require('hitrace');
  const db = new (require('sqlite3').Database)(':memory:');
  const chainNow = () => hiTraceChain.getId().chainId;
  const request = async () => {
    const own = chainNow();
    const seen = (start) => new Promise((resolve) => start(() => resolve(chainNow() === own)));
    return Promise.all([
      seen((done) => db.exec('select 1', done)),
      seen((done) => db.get('select ?', [1], done)),
      seen((done) => db.run('nonsense', done)),
      seen((done) => db.prepare('select 1').all(done).finalize()),
    ]);
  };
  const requests = Array.from({ length: 50 }, () => hiTraceChain.run('request', request));
  console.log((await Promise.all(requests)).flat().filter(Boolean).length);
}

test(
  "on one sqlite3 database, each callback runs in its giver's chain",
  needs('libraries'),
  async () => {
    const cwd = appWith(['bindings'], 'current', { 'app.js': app });
    await buildSqlite3(path.join(cwd, 'node_modules/sqlite3'));
    const { stdout, stderr } = await succeeds(
      node(['--require', 'hitrace/register', 'app.js'], { cwd }),
    );
    assert.deepEqual([stdout, stderr], ['200\n', '']);
  },
);
