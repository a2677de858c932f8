'use strict';

// Each web framework names its requests by route, in an app with no tracing code.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const http = require('node:http');
const path = require('node:path');
const { describe, test } = require('node:test');
const { until } = require('../support/backend');
const { requestsIn } = require('../support/http');
const { VERSIONS, appWith, needsLibraries, nodeFor, packageDir } = require('../support/libraries');
const { eventsIn, exec, root, scratchPath, start, succeeds } = require('../support/programs');

const LISTEN = ".listen(0, '127.0.0.1', function () { console.log('port', this.address().port); })";
const HANG = "new Promise(() => console.log('stuck'))";
const THROW = "async () => { throw new TypeError('broken'); }";

/** Each serves /items/:id, hangs in /stuck/:id, and has middleware for every path. */
const APPS = {
  express: {
    packages: ['express'],
    imports: { express: 'express' },
    source: `const items = express.Router().get('/:id', (_, response) => response.end());
      express().use((_, __, next) => next()).use('/items', items)
        .get('/broken', () => { throw new TypeError('broken'); })
        .get('/stuck/:id', () => ${HANG})${LISTEN};`,
  },
  fastify: {
    packages: ['fastify'],
    imports: { fastify: 'fastify' },
    source: `const app = fastify().get('/items/:id', async () => 'ok').get('/broken', ${THROW})
        .get('/stuck/:id', () => ${HANG});
      app.ready(() => app.server${LISTEN});`,
  },
  koa: {
    packages: ['koa', '@koa/router'],
    imports: { Koa: 'koa', Router: '@koa/router' },
    source: `const router = new Router().use((_, next) => next());
      router.get('/items/:id', (context) => { context.body = 'ok'; });
      router.get('/stuck/:id', () => ${HANG}).get('/broken', ${THROW});
      new Koa().use(router.routes())${LISTEN};`,
  },
  hapi: {
    packages: ['@hapi/hapi'],
    imports: { hapi: '@hapi/hapi' },
    routes: ['/items/{id}', '/stuck/{id}'],
    source: `const server = hapi.server({ host: '127.0.0.1' });
      server.route({ method: 'GET', path: '/items/{id}', handler: () => 'ok' });
      server.route({ method: 'GET', path: '/stuck/{id}', handler: () => ${HANG} });
      server.route({ method: 'GET', path: '/broken', handler: ${THROW} });
      server.start().then(() => console.log('port', server.info.port));`,
  },
  hono: {
    packages: ['hono', '@hono/node-server'],
    imports: { '{ Hono }': 'hono', '{ createAdaptorServer }': '@hono/node-server' },
    source: `const app = new Hono().use((_, next) => next()).get('/stuck/:id', () => ${HANG});
      app.route('/items', new Hono().get('/:id', (context) => context.text('ok')));
      createAdaptorServer(app)${LISTEN};`,
  },
};

const FORMS = {
  'app.cjs': ([names, from]) => `const ${names} = require('${from}');`,
  'app.mjs': ([names, from]) => `import ${names} from '${from}';`,
};

const ROUTES = ['/items/:id', '/stuck/:id'];

/** Asks an app for each kind of route, kills it, and checks the names of its requests. */
async function assertRoutes(node, args, cwd, { routes = ROUTES, env, tellsErrors } = {}) {
  const dir = scratchPath('-recording');
  const app = start(node, ['--import', 'hitrace/register', ...args], {
    cwd,
    env: { HITRACE_DIR: dir, ...env },
  });
  const [, port] = await app.printed(/(?:port |127\.0\.0\.1:)(\d+)/);
  const get = (to, done) => http.get(`http://127.0.0.1:${port}${to}`, done).on('error', () => {});
  for (const to of ['/items/1', '/items/2', '/nowhere', ...(tellsErrors ? ['/broken'] : [])]) {
    await new Promise((resolve) => get(to, (response) => response.resume().on('end', resolve)));
  }
  get('/stuck/3');
  await app.printed(/stuck/);
  app.child.kill('SIGKILL');
  assert.doesNotMatch((await app.exited).stderr, /hitrace:/);
  // Next.js adds server spans of its own, since it finds @opentelemetry/api.
  const servers = requestsIn(eventsIn(dir), true).filter(({ kind }) => kind === 'server');
  const served = servers.filter(({ parentSliceId }) => !parentSliceId);
  assert.equal(new Set(servers.map(({ chainId }) => chainId)).size, served.length);
  if (tellsErrors) {
    const [{ status, error, sliceId }] = served.splice(3, 1);
    assert.deepEqual([status, error, served[2].error], [500, 'TypeError: broken', undefined]);
    const { stack } = eventsIn(dir).findLast((event) => event.sliceId === sliceId);
    // The copy that hapi 20 makes of an error has no stack on the newest Node.
    const isHapi = routes[0].includes('{');
    if (stack !== undefined || !isHapi) assert.match(stack, /^TypeError: broken\n.*app\.[cm]js/);
  }
  const [item, stuck, missing] = routes.map((route) => `GET ${route}`);
  assert.deepEqual(
    served.map(({ name, status }) => `${name} ${status}`),
    [`${item} 200`, `${item} 200`, `${missing ?? 'GET'} 404`, `${stuck} undefined`],
  );
  return dir;
}

const NEST = `
  import 'reflect-metadata';
  import { Controller, Get, Module } from '@nestjs/common';
  import { NestFactory } from '@nestjs/core';
  @Controller() class Shop {
    @Get('items/:id') item() { return 'ok'; }
    @Get('stuck/:id') stuck() { return ${HANG}; }
  }
  @Module({ controllers: [Shop] }) class App {}
  const app = await NestFactory.create(App, { logger: false });
  console.log('port', (await app.listen(0, '127.0.0.1')).address().port);`;

const NEXT = {
  'package.json': '{}',
  'next.config.js': fs
    .readFileSync(path.join(root, 'docs/how-to/launchers.md'), 'utf8')
    .match(/\/\/ next\.config\.js\n[^`]*/)[0]
    .replace('= {', "= { turbopack: { root: '/' }, outputFileTracingRoot: '/', "),
  'app/layout.js': 'export default ({ children }) => <html><body>{children}</body></html>;',
  'app/items/[id]/page.js': `import { hiTraceMeter } from 'hitrace';
    export default async function Page({ params }) {
      const { id } = await hiTraceMeter.trace('load item', async () => params);
      return <p>{id}</p>;
    }`,
  'app/stuck/[id]/route.js': `export const GET = () => ${HANG};`,
};

for (const version of VERSIONS) {
  describe(`${version} versions`, { concurrency: 2 }, () => {
    for (const [name, { packages, imports, source, routes }] of Object.entries(APPS)) {
      for (const [file, importOf] of Object.entries(FORMS)) {
        test(`${name} names its routes in ${file}`, needsLibraries(packages, version), async () => {
          const text = Object.entries(imports).map(importOf).join('\n') + source;
          const cwd = appWith(packages, version, { [file]: text });
          const options = { routes, tellsErrors: name !== 'hono' };
          await assertRoutes(nodeFor(packages, version), [file], cwd, options);
        });
      }
    }

    const nest = ['@nestjs/core', '@nestjs/common', '@nestjs/platform-express', 'reflect-metadata'];
    test('a compiled NestJS app names its routes', needsLibraries(nest, version), async () => {
      const compilerOptions = { experimentalDecorators: true, target: 'es2022', module: 'es2022' };
      const { outputText } = require('typescript').transpileModule(NEST, { compilerOptions });
      const cwd = appWith(nest, version, { 'main.mjs': outputText });
      const env = { NODE_ENV: 'production' };
      await assertRoutes(nodeFor(nest, version), ['main.mjs'], cwd, { env });
    });

    const next = ['next', 'react', 'react-dom'];
    test('a built Next.js app names its routes', needsLibraries(next, version), async () => {
      const cwd = appWith(next, version, NEXT);
      // Next.js leaves out of its bundle only what is really inside node_modules.
      for (const part of ['package.json', 'js', 'build/Release']) {
        const filter = (file) => !/obj\.target|\.deps/.test(file);
        const to = path.join(cwd, 'node_modules/hitrace', part);
        fs.cpSync(path.join(root, part), to, { recursive: true, filter });
      }
      const node = nodeFor(next, version);
      const program = path.join(packageDir('next', version), 'dist/bin/next');
      const env = { NEXT_TELEMETRY_DISABLED: '1' };
      await succeeds(exec(node, [program, 'build', '--turbopack'], { cwd, env, timeout: 280_000 }));
      const args = [program, 'start', '--hostname', '127.0.0.1', '--port', '0'];
      const routes = ['/items/[id]', '/stuck/[id]', '/_not-found'];
      const events = eventsIn(await assertRoutes(node, args, cwd, { routes, env }));
      const request = events.find(({ kind }) => kind === 'server');
      assert.equal(events.find(({ name }) => name === 'load item').chainId, request.chainId);
    });
  });
}

test("the manual's pm2 recipe records a cluster", needsLibraries(['pm2'], 'current'), async () => {
  const [recipe] = fs
    .readFileSync(path.join(root, 'docs/how-to/launchers.md'), 'utf8')
    .match(/\/\/ ecosystem\.config\.js\n[^`]*/);
  const dir = scratchPath('-recording');
  const cwd = appWith([], 'current', {
    'ecosystem.config.js': recipe.replace('/var/tmp/trace', dir),
    'app.js': `require('http').createServer((_, response) => response.end())${LISTEN};`,
  });
  const env = {
    PM2_HOME: scratchPath('-pm2'),
    PM2_DISCRETE_MODE: 'true',
    PM2_DISABLE_VERSION_CHECK: 'true',
  };
  const program = path.join(packageDir('pm2'), 'bin/pm2');
  const pm2 = (args, more) =>
    succeeds(exec(process.execPath, [program, ...args], { cwd, env: { ...env, ...more } }));
  try {
    await pm2(['ping']);
    const NODE_OPTIONS = '--require hitrace/register';
    const { stderr } = await pm2(['start', 'ecosystem.config.js'], { NODE_OPTIONS });
    assert.match(stderr, /hitrace: pm2's cluster mode ignores NODE_OPTIONS.*--node-args/);
    let port;
    await until(async () => {
      port = /port (\d+)/.exec((await pm2(['logs', '--nostream', '--raw'])).stdout)?.[1];
      return port !== undefined;
    });
    await (await fetch(`http://127.0.0.1:${port}/served`)).text();
  } finally {
    await pm2(['kill']);
  }
  assert.deepEqual(
    requestsIn(eventsIn(dir)).map(({ path }) => path),
    ['/served'],
  );
});
