'use strict';

// The mechanism of the library integrations. test/libraries has the libraries themselves.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { appWith } = require('../../support/libraries');
const { recorded, recordedScript } = require('../../support/programs');

const REGISTER = ['--require', 'hitrace/register'];

/** Runs an app that queries twice through a package named pg, whose client is `client`. */
async function queryWith(version, client) {
  const cwd = appWith([], 'current', {
    'node_modules/pg/package.json': JSON.stringify({ version, main: 'lib/client.js' }),
    'node_modules/pg/lib/client.js': `module.exports = ${client};`,
    'app.js': `const client = new (require('pg'))();
      for (const sql of ['select 1', 'select 2']) console.log(client.query(sql));`,
  });
  const { stdout, stderr, events } = await recorded(process.execPath, [...REGISTER, 'app.js'], {
    cwd,
  });
  assert.equal(stdout, 'select 1\nselect 2\n');
  return {
    stderr,
    names: events.filter(({ type }) => type === 'asyncEnd').map(({ name }) => name),
  };
}

test('a library of an unknown version works untraced, with one warning', async () => {
  const client = 'class { connect() {} query(sql) { return sql; } }';
  assert.deepEqual(await queryWith('8.99.0', client), { stderr: '', names: ['select', 'select'] });
  const { stderr, names } = await queryWith('9.0.0', client);
  assert.match(stderr, /^hitrace: pg 9.0.0 is not traced: hitrace knows version 8\..*\n$/);
  assert.deepEqual(names, []);
});

test('so does one that is not as its integration expects, when it loads or later', async () => {
  for (const client of [
    'class { query = (sql) => sql; }',
    'class { connect() {} query(sql) { return sql; } get host() { throw new Error("odd"); } }',
  ]) {
    const { stderr, names } = await queryWith('8.99.0', client);
    assert.match(stderr, /^hitrace: could not trace pg: .*HITRACE_DISABLE=pg.*\n$/);
    assert.deepEqual(names, []);
  }
});

test("an installed instrumentation's SQL is recorded without its literals", async () => {
  const instrumentation = () => {
    exports.Toy = class {
      setTracerProvider(provider) {
        const attributes = { 'db.system.name': 'mysql', 'db.query.text': 'select "hunter2"' };
        const span = provider.getTracer('toy').startSpan('query', { attributes });
        span.setAttribute('db.statement', "select 'hunter2', a").setAttributes({ rows: 1 }).end();
      }
    };
  };
  const cwd = appWith([], 'current', {
    'node_modules/toy/index.js': '',
    'node_modules/@opentelemetry/instrumentation-toy/index.js': instrumentation,
  });
  const { events } = await recorded(process.execPath, [...REGISTER, '-e', '0'], { cwd });
  assert.deepEqual(events.find(({ type }) => type === 'asyncEnd').attributes, {
    'db.system.name': 'mysql',
    'db.query.text': 'select ?',
    'db.statement': 'select ?, a',
    rows: 1,
  });
});

function logThroughBoth() {
  const winston = require('winston');
  const transports = [new winston.transports.Console()];
  const loggers = [require('pino')(), winston.createLogger({ transports })];
  require('hitrace').hiTraceChain.run('request', () => loggers.forEach((log) => log.info('paid')));
}

test('HITRACE_DISABLE leaves integrations out, and names what it does not know', async () => {
  const env = { HITRACE_DISABLE: ' "Pino, mongoose;pgg" ' };
  const { stdout, stderr, events } = await recordedScript(logThroughBoth, {
    nodeArgs: REGISTER,
    env,
  });
  assert.deepEqual(
    events.filter(({ type }) => type === 'log').map(({ tag }) => tag),
    ['winston'],
  );
  assert.equal(stdout.match(/chain_id/g).length, 1);
  assert.match(stderr, /^hitrace: ignoring pgg in HITRACE_DISABLE: expected some of .* pg, .*\n$/);
});

test("a logger that has hitrace's own mixin or format gets each field once", async () => {
  const app = () => {
    const winston = require('winston');
    const format = winston.format.combine(
      require('hitrace/winston').format(),
      winston.format.json(),
    );
    const transports = [new winston.transports.Console()];
    const { mixin } = require('hitrace/pino');
    const loggers = [require('pino')({ mixin }), winston.createLogger({ format, transports })];
    require('hitrace').hiTraceChain.run('request', () =>
      loggers.forEach((log) => log.info('paid')),
    );
  };
  const { stdout } = await recordedScript(app, { nodeArgs: REGISTER });
  assert.equal(stdout.match(/"(trace|span|chain)_id"/g).length, 6);
});

test("a line keeps an error's message, and those of an ignored request are left out", async () => {
  const app = () => {
    const winston = require('winston');
    const pino = require('pino')();
    const logger = winston.createLogger({ transports: [new winston.transports.Console()] });
    const server = require('node:http').createServer(({ url }, response) => {
      const fields = { err: new TypeError('declined'), body: { message: 'hunter2' } };
      pino.error(fields, url);
      logger.error(url, fields);
      response.end();
    });
    server.listen(0, '127.0.0.1', async () => {
      const url = `http://127.0.0.1:${server.address().port}`;
      for (const path of ['/healthz', '/pay']) await fetch(url + path);
      process.exit();
    });
  };
  const env = { HITRACE_IGNORE: '/healthz' };
  const { events, stdout } = await recordedScript(app, { nodeArgs: REGISTER, env });
  assert.deepEqual(
    events.filter(({ type }) => type === 'log').map(({ tag, message }) => `${tag} ${message}`),
    ['pino /pay err=TypeError: declined', 'winston /pay err=TypeError: declined'],
  );
  assert.equal(stdout.match(/"\/healthz"/g).length, 2);
});

test("an integration's file is loaded only by an app that uses its library", async () => {
  const app = () => {
    const loaded = () => Object.keys(require.cache).filter((file) => /\/databases\//.test(file));
    const before = loaded();
    require('pg');
    console.log(JSON.stringify([before, loaded()]));
  };
  const { stdout } = await recordedScript(app, { nodeArgs: REGISTER });
  const names = JSON.parse(stdout).map((files) => files.map((file) => path.basename(file)).sort());
  assert.deepEqual(names, [[], ['database.js', 'pg.js']]);
});

test('the manual has each name of HITRACE_DISABLE', () => {
  const { LIBRARIES } = require('../../../js/integrations/libraries/list');
  const page = fs.readFileSync(
    path.join(__dirname, '../../../docs/reference/libraries.md'),
    'utf8',
  );
  assert.deepEqual(
    Object.keys(LIBRARIES).filter((name) => !page.includes(`\`${name}\``)),
    [],
  );
});
