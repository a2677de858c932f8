'use strict';

const assert = require('node:assert/strict');
const { before, describe, it } = require('node:test');
const { buildAddon } = require('../../../support/addons');
const { eventsIn, fixture, node, script } = require('../../../support/programs');
const { idOf, jsonOf } = require('../../../support/scenes');
const { watched } = require('../../../support/watching');

const waitsIn = (dir) =>
  eventsIn(dir).filter(({ attributes }) => attributes?.['hitrace.pool'] === 'libuv');

describe("while hashes take all of libuv's threads", () => {
  let waits, chains, dir;

  before(async () => {
    const addon = buildAddon(fixture('watch/native.c'), { withCore: false });
    const program = script(async () => {
      const { hiTraceChain } = require('hitrace');
      const { promisify } = require('node:util');
      const [fs, dns, zlib, crypto] = ['fs', 'dns', 'zlib', 'crypto'].map(require);
      const addon = require(process.argv[2]);
      const chains = {};
      const run = (name, work) =>
        hiTraceChain.run(name, () => {
          chains[name] = String(hiTraceChain.getId().chainId);
          return work();
        });
      const hash = () => promisify(crypto.pbkdf2)('secret', 'salt', 150_000, 64, 'sha512');
      await run('before', () => crypto.subtle.digest('SHA-1', Buffer.alloc(1)));
      await Promise.all([
        run('first hashes', () => Promise.all([hash(), hash()])),
        run('fs.stat', () => promisify(fs.stat)('.')),
        run('fs.readFile', () => fs.promises.readFile(__filename)),
        run('dns.lookup', () => dns.promises.lookup('127.0.0.1').then(() => {})),
        run('zlib', () => promisify(zlib.gzip)('text')),
        run('crypto.scrypt', () => promisify(crypto.scrypt)('a', 'b', 8, { N: 2 })),
        run('crypto.subtle.digest', () => crypto.subtle.digest('SHA-256', Buffer.alloc(9))),
        run('rest', async () => addon.restLater()),
      ]);
      await run('after', () => fs.promises.readFile(__filename));
      console.log(JSON.stringify(chains));
    });
    const result = await watched([program, addon], { env: { UV_THREADPOOL_SIZE: '2' } });
    assert.equal(result.stderr, '');
    chains = JSON.parse(result.stdout);
    ({ dir } = result);
    waits = waitsIn(dir).filter(({ type }) => type === 'asyncEnd');
  });

  const waitsOf = (name) => waits.filter(({ chainId }) => String(chainId) === chains[name]);

  const WORK = ['fs.stat', 'fs.readFile', 'zlib', 'crypto.scrypt', 'crypto.subtle.digest', 'rest'];
  for (const name of WORK) {
    it(`${name} has a slice for its wait, which names what occupied them`, () => {
      const [wait] = waitsOf(name);
      assert.equal(wait.name, `${name} (waiting)`);
      assert.equal(wait.attributes['hitrace.pool.occupied_by'], 'crypto.pbkdf2');
      assert.ok(wait.duration > 5e6, `${wait.duration}`);
    });
  }

  it('a hash is a cause by its name, apart from its wait', async () => {
    const causesOf = async (name) => {
      const { causes } = await jsonOf('chain', idOf(BigInt(chains[name])), dir);
      return causes.map(({ kind, name }) => `${kind} ${name}`);
    };
    const [first, later] = await Promise.all(['first hashes', 'crypto.scrypt'].map(causesOf));
    assert.equal(first[0], 'slice crypto.pbkdf2');
    assert.ok(later.includes('pool libuv, occupied by crypto.pbkdf2'));
    assert.ok(later.includes('slice crypto.scrypt'));
  });

  it('work that found a thread free, or needed none, has no such wait', () => {
    assert.deepEqual(['before', 'first hashes', 'after'].flatMap(waitsOf), []);
    assert.ok(
      waitsOf('dns.lookup').every(({ duration }) => duration < waitsOf('zlib')[0].duration),
    );
  });
});

it('the functions that are watched behave as they do untraced', async () => {
  const program = script(
    `import fs, { read, promises } from 'node:fs';
    import { randomBytes } from 'node:crypto';
    import { promisify } from 'node:util';
    const fd = fs.openSync(process.argv[1]);
    console.log(Object.keys(await promisify(read)(fd, Buffer.alloc(4), 0, 4, 0)));
    console.log(read.name, read.length, randomBytes(4).length, fs.realpath.native.name);
    try { fs.stat(7, () => {}); } catch ({ message }) { console.log(message); }
    await promises.stat('missing').catch(({ message }) => console.log(message));
    process.on('unhandledRejection', ({ code }) => {
      console.log(code);
      fs.stat('.', function thrower() { throw new Error('boom'); });
    });
    promises.stat('missing');`,
    '.mjs',
  );
  const [traced, plain] = await Promise.all([watched([program]), node([program])]);
  assert.match(plain.stderr, /at thrower|\.thrower/);
  const withoutHooks = (text) => text.replace(/.*node:internal\/async_hooks.*\n/g, '');
  assert.deepEqual(
    [traced.status, traced.stdout, withoutHooks(traced.stderr)],
    [plain.status, plain.stdout, plain.stderr],
  );
});

it('a worker can be terminated while its work waits', async () => {
  const program = script(() => {
    const { Worker, isMainThread, parentPort } = require('node:worker_threads');
    if (isMainThread) {
      const worker = new Worker(__filename).on('message', () => worker.terminate());
      return;
    }
    require('hitrace').hiTraceChain.run('work', () => {
      require('node:crypto').pbkdf2('secret', 'salt', 100_000, 64, 'sha512', () => {});
      require('node:fs').readFile(__filename, () => {});
      parentPort.postMessage('queued');
    });
  });
  const { status, stderr, dir } = await watched([program], {
    env: { UV_THREADPOOL_SIZE: '1' },
    timeout: 20_000,
  });
  assert.deepEqual([status, stderr], [0, '']);
  assert.ok(waitsIn(dir).length > 0);
});
