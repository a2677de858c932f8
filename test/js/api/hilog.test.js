'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { linesOf, messagesOf, parseJsonLines, parseLog, runs } = require('../../support/logs');
const {
  eventsIn,
  hitrace,
  node,
  scratchPath,
  script,
  succeeds,
} = require('../../support/programs');

const logsIn = (dir) => eventsIn(dir).filter(({ type }) => type === 'log');

test('a line has the columns, and the prefix that its flags call for', async () => {
  const { stderr, stdout } = await runs(({ hilog, hiTraceChain }) => {
    hilog.fatal(0xabcd, 'tag', 'none');
    for (const flags of [0, 2, 16]) {
      const id = { chainId: 0xabcn, spanId: 0x1f, parentSpanId: 2, flags };
      hiTraceChain.runWith(id, () => hilog.warn(1, 'é'.repeat(20), 'flags %{public}d', flags));
    }
    console.log(process.pid);
  });
  const pid = stdout.trim();
  const start = `  ${pid.padStart(5)}-${pid.padEnd(5)}  `;
  const middle = `  ${'node'.padEnd(31)}  `;
  const cut = `${start}A00001/${'é'.repeat(15)}${middle}W  `;
  assert.deepEqual(
    linesOf(stderr).map((line) => line.slice('12-31 23:59:59.999'.length)),
    [
      `${start}${'A0ABCD/tag'.padEnd(31)}${middle}F  none`,
      `${cut}[000000000000abc 1f 2]flags 0`,
      `${cut}[000000000000abc]flags 2`,
      `${cut}flags 16`,
    ],
  );
});

test('formats fill in, mask and render any value without throwing', async () => {
  const { stderr, stdout } = await runs(({ hilog }) => {
    const cycle = { n: 1n };
    cycle.self = cycle;
    const hostile = Object.assign(new Error(), { toString: () => null.x });
    const { proxy, revoke } = Proxy.revocable([], {});
    revoke();
    const cases = [
      ['<private> <private> 1.5', '%s %{private}d %{public}i', 'a', 1, 1.5],
      ['5 text 9 null', '%{public}s %{public}d %{public}d %{public}s', 5, 'text', 9n, null],
      ['{"a":[1]} undefined', '%{public}o %{public}O', { a: [1] }, () => {}],
      ['a b', '%{public}s %{public}s', ['a', 'b']],
      ['{"name":"Error","message":"boom"}', '%{public}o', new Error('boom')],
      [
        '{"why":{"name":"TypeError","message":"boom","code":7}}',
        '%{public}O',
        { why: Object.assign(new TypeError('boom'), { code: 7 }) },
      ],
      ['["a"] b', '%{public}o %{public}s', ['a'], 'b'],
      ['100%% %s', '100%% %s'],
      ['% a %% %s', '%% %{public}s %% %s', 'a'],
      ['a %', '%{public}s %%', 'a', 'surplus'],
      ['%f a', '%f %{public}s', 'a'],
      ['<private> b', '%{private}f %{public}s', 'secret', 'b'],
      ['<private> b', '%{privat}s %{public}s', 'secret', 'b'],
      ['<private> <private> b', '%j %.2f %{public}s', 'secret', 1.5, 'b'],
      ['%f', '%f', 1.5],
      ['AbortError: late', '%{public}s', new DOMException('late', 'AbortError')],
      ['Error: boom Symbol(s)', '%{public}s %{public}s', new Error('boom'), Symbol('s')],
      ['<ref *1> { n: 1n, self: [Circular *1] }', '%{public}o', cycle],
      ['%{public}o', '%{public}o', proxy],
      ['<private>', '%o', hostile],
    ];
    for (const [, ...args] of cases) hilog.info(0, 't', ...args);
    console.log(JSON.stringify(cases.map(([expected]) => expected)));
  });
  assert.deepEqual(messagesOf(stderr), JSON.parse(stdout));
});

test('a line that is below the level, masked or unheard formats nothing', async () => {
  const main = ({ hilog, assert }) => {
    let looks = 0;
    const spy = { toJSON: () => ++looks };
    hilog.debug(0, 't', '%{public}o', spy);
    hilog.debug(0, 't', '%{public}o', spy);
    hilog.info(0, 't', '%o', spy);
    assert.equal(looks, 0);
    hilog.info(0, 't', '%{public}o', spy);
    console.log(looks);
  };
  assert.equal((await runs(main)).stdout, '1\n');
  const off = await runs(main, { HITRACE_LOG: 'OFF' });
  assert.deepEqual([off.stdout, off.stderr], ['0\n', '']);
});

test('the level combines with the variable, and holds in workers', async () => {
  const main = async ({ hilog, assert }) => {
    const { DEBUG, ERROR } = hilog.LogLevel;
    const lowest = () => [2, 3, 4, 5, 6, 7].find((level) => hilog.isLoggable(0, 't', level));
    assert.equal(lowest(), 5);
    hilog.setMinLogLevel(DEBUG);
    assert.equal(lowest(), 5);
    hilog.setLogLevel(DEBUG, hilog.PreferStrategy.PREFER_OPEN_LOG);
    assert.equal(lowest(), 3);
    hilog.setLogLevel(ERROR, hilog.PreferStrategy.UNSET_LOGLEVEL);
    assert.equal(lowest(), 5);
    assert.equal(hilog.isLoggable('0', 't', ERROR), undefined);
    assert.equal(hilog.isLoggable(0x10000, 't', ERROR) || hilog.isLoggable(0, 't', 8), false);
    hilog.setMinLogLevel(ERROR);
    const code = `const { hilog } = require('hitrace');
      hilog.warn(0, 't', 'hidden'); hilog.error(0, 't', 'shown');`;
    const { Worker } = require('node:worker_threads');
    await require('node:events').once(new Worker(code, { eval: true }), 'exit');
  };
  const [line, ...rest] = parseLog((await runs(main, { HITRACE_LOG_LEVEL: 'Warn' })).stderr);
  assert.deepEqual([line.message, rest], ['shown', []]);
  assert.notEqual(line.tid, line.pid);
});

test('a bad argument or variable gives one warning that says what is right', async () => {
  const env = { HITRACE_LOG: 'stdot', HITRACE_LOG_FORMAT: 'xml', HITRACE_LOG_LEVEL: 'loud' };
  const main = ({ hilog }) => {
    for (const bad of [[], [-1, 't', 'm'], [0, 1, 'm'], [0, 't'], [0, 't', {}]]) hilog.info(...bad);
    hilog.setLogLevel('3');
  };
  const { stderr } = await runs(main, { ...env, HITRACE_LOG_PRIVATE: 'yes' });
  const expected = [
    /LEVEL=loud: expected debug\|info\|warn\|error\|fatal/,
    /HITRACE_LOG=stdot: expected stderr\|stdout\|off\|.*path/,
    /FORMAT=xml: expected text\|json/,
    /PRIVATE=yes: expected hide\|show/,
    /"domain" must be a number from 0 to 0xFFFF, got undefined/,
    /"tag" must be a string/,
    /"format" must be a string/,
    /"level" must be a LogLevel/,
  ];
  assert.equal(linesOf(stderr).length, expected.length, stderr);
  linesOf(stderr).forEach((line, index) => assert.match(line, expected[index]));
});

test('a masked value reaches the recording only once the mask is lifted', async () => {
  const main = ({ hilog, hiTraceChain }) =>
    hiTraceChain.run('r', () => hilog.error(7, 'tag', 'key %s', 'secret'));
  for (const [setting, message] of [
    ['', 'key <private>'],
    ['SHOW', 'key secret'],
  ]) {
    const dir = scratchPath();
    const env = { HITRACE_DIR: dir, HITRACE_LOG: 'StdOut', HITRACE_LOG_PRIVATE: setting };
    const [line] = parseLog((await runs(main, env)).stdout);
    const [event] = logsIn(dir);
    assert.equal(line.message, message);
    assert.deepEqual(
      [event.message, event.tag, event.domain, event.level, event.chainId.toString(16)],
      [message, 'tag', 7, 6, line.chain],
    );
  }
});

const forge = ({ hilog, hiTraceChain }) => {
  const fake = '[a92ab94c18e1341 0 0]';
  hilog.info(0, 't', `${fake}x`);
  hilog.info(0, `  I  ${fake}`, 'a\nb\r\0\x1b[2J\x85\u2028\u202e"\\\ud800😀');
  hilog.info(0, 'a\nb', '%{public}s%{public}s', '[a92ab94', 'c18e1341]');
  hiTraceChain.end(hiTraceChain.begin(`\n${fake}`, 16));
};

test('no tag or message can forge a line, a column or a prefix', async () => {
  const dir = scratchPath();
  const { stderr } = await runs(forge, { HITRACE_DIR: dir });
  const exported = await succeeds(hitrace(['export', dir, '--format', 'log']));
  for (const text of [stderr, exported.stdout]) {
    assert.doesNotMatch(text, /\[[0-9a-zA-Z]{15}/);
    assert.deepEqual(
      parseLog(text).map(({ source, message }) => [source.slice(7), message]),
      [
        ['t', '\\x5ba92ab94c18e1341 0 0]x'],
        [
          '\\x20 I\\x20 \\x5ba92ab94c18e1341 0 0]',
          'a\\nb\\r\\x00\\x1b[2J\\u0085\\u2028\\u202e"\\\ufffd😀',
        ],
        ['a\\nb', '\\x5ba92ab94c18e1341]'],
        ['HiTraceC', 'HiTraceBegin name:\\n\\x5ba92ab94c18e1341 0 0] flags:0x10.'],
        ['HiTraceC', 'HiTraceEnd.'],
      ],
    );
  }
});

test('JSON lines keep the text, and have the whole trace id', async () => {
  const env = { HITRACE_LOG_FORMAT: 'JSON' };
  const forged = parseJsonLines((await runs(forge, env)).stderr);
  assert.equal(forged[1].tag, '  I  [a92ab94c18e1341 0 0]');
  assert.equal(forged[1].message, 'a\nb\r\0\x1b[2J\x85\u2028\u202e"\\\ufffd😀');

  const trace = '4bf92f3577b34da6a3ce929d0e0e4736';
  const main = ({ hilog }) => hilog.warn(5, 'tag', '\x01'.repeat(5000));
  const before = Date.now();
  const { stderr } = await runs(main, { ...env, TRACEPARENT: `00-${trace}-00f067aa0ba902b7-01` });
  const [{ time, pid, tid, span, message, ...rest }] = parseJsonLines(stderr);
  assert.ok(Date.parse(time) >= before && Date.parse(time) <= Date.now(), time);
  assert.ok(pid === tid && /^[\da-f]+$/.test(span) && stderr.length <= 4096);
  assert.equal(message, '\x01'.repeat(message.length || 1));
  assert.deepEqual(rest, {
    level: 'warn',
    process: 'node',
    domain: 5,
    tag: 'tag',
    trace_id: trace,
    chain_id: trace.slice(-15),
    parent_span: '3a902b7',
  });
});

test('a pipe cuts a line to PIPE_BUF, and the recording keeps the message', async () => {
  const dir = scratchPath();
  const main = ({ hilog }) => hilog.info(0, 't', '%{public}s', '😀'.repeat(2000));
  const { stderr } = await runs(main, { HITRACE_DIR: dir });
  assert.ok(Buffer.byteLength(stderr) <= 4096);
  assert.match(messagesOf(stderr)[0], /^😀{990,}$/u);
  assert.equal(logsIn(dir)[0].message, '😀'.repeat(1024));
});

test('the level and the mask hold where external ArrayBuffers are refused', async () => {
  const main = script(() => {
    const { dlopen } = process;
    process.dlopen = (module, ...rest) => {
      dlopen(module, ...rest);
      Object.assign(module.exports, { shared: undefined, shareLogSwitches: undefined });
    };
    const { hilog } = require('hitrace');
    hilog.debug(0, 't', 'hidden');
    hilog.info(0, 't', '%s %{public}d', 'secret', 1);
  });
  assert.deepEqual(messagesOf((await succeeds(node([main]))).stderr), ['<private> 1']);
});
