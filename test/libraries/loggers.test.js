'use strict';

const assert = require('node:assert/strict');
const path = require('node:path');
const { test } = require('node:test');
const { appWith, needsLibraries } = require('../support/libraries');
const { assertNoSecret } = require('../support/library-runs');
const { recorded } = require('../support/programs');

const WARN = 5;

/** Each makes a logger that hides `password`, and gives `log(level, message, fields)`. */
const LOGGERS = {
  pino(pino) {
    const logger = pino({ redact: { paths: ['password'], remove: true }, messageKey: 'message' });
    const child = logger.child({ shop: 'a' });
    return (level, message, fields) => child[level](fields, message);
  },
  winston(winston) {
    const hide = ({ password, ...rest }) => rest;
    if (winston.createLogger === undefined) {
      const transports = [new winston.transports.Console({ json: true, stringify: true })];
      const rewriters = [(_level, _message, meta) => ({ ...hide(meta), shop: 'a' })];
      const logger = new winston.Logger({ transports, rewriters });
      return (level, message, fields) => logger.log(level, message, fields);
    }
    // So slow that most entries are formatted long after their calls.
    const log = (info, done) =>
      process.stdout.write(`${info[Symbol.for('message')]}\n`, () => setImmediate(done));
    const format = winston.format.combine(winston.format(hide)(), winston.format.json());
    const logger = winston.createLogger({ format, transports: [new winston.Transport({ log })] });
    const child = logger.child({ shop: 'a' });
    return (level, message, fields) => child.log(level, message, fields);
  },
};

function requests(log, hiTraceChain) {
  const fields = Object.freeze({ order: 42, password: 'hunter2', headers: { cookie: 'hunter2' } });
  for (let index = 0; index < 50; index++) {
    hiTraceChain.run('request', async () => {
      await new Promise((resolve) => setTimeout(resolve, index % 5));
      log('warn', hiTraceChain.getId().chainId.toString(16), fields);
      log('debug', 'below the level', {});
      hiTraceChain.runWith(undefined, () => log('warn', '0', fields));
    });
  }
}

const CASES = [
  ...['current', 'previous', 'older'].map((version) => ['pino', version]),
  ...['current', 'previous'].map((version) => ['winston', version]),
];

for (const [name, version] of CASES) {
  const start = (library) =>
    `(${requests})(({ ${LOGGERS[name]} }).${name}(${library}), hiTraceChain);`;
  const files = {
    'app.mjs': `import library from '${name}'; import { hiTraceChain } from 'hitrace';
      ${start('library')}`,
    'app.cjs': `const { hiTraceChain } = require('hitrace'); ${start(`require('${name}')`)}`,
  };
  const canBeBundled = name === 'pino' && version === 'current';
  for (const main of [...Object.keys(files), ...(canBeBundled ? ['bundle.cjs'] : [])]) {
    const title = `${version} ${name} in ${main}: each line has its chain, and is recorded`;
    test(title, needsLibraries([name], version), async () => {
      const cwd = appWith([name], version, files);
      if (main === 'bundle.cjs') {
        const options = { bundle: true, minify: true, platform: 'node', external: ['hitrace'] };
        const entryPoints = [path.join(cwd, 'app.cjs')];
        await require('esbuild').build({ ...options, entryPoints, outfile: path.join(cwd, main) });
      }
      const run = await recorded(process.execPath, ['--import', 'hitrace/register', main], { cwd });
      assert.equal(run.stderr, '');

      const lines = run.stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      assert.equal(lines.length, 100);
      for (const { message, chain_id, trace_id, order, shop } of lines) {
        const ids = message === '0' ? [] : [15, 32].map((size) => message.padStart(size, '0'));
        assert.deepEqual([order, shop, chain_id, trace_id], [42, 'a', ids[0], ids[1]]);
      }
      const logs = run.events.filter(({ type, tag }) => type === 'log' && tag === name);
      assert.equal(logs.length, 100);
      for (const { chainId, level, message } of logs) {
        const words = [chainId.toString(16), 'order=42', 'shop=a'];
        assert.deepEqual([level, message.split(' ').sort()], [WARN, words.sort()]);
      }
      assertNoSecret(run.dir);
    });
  }
}
