'use strict';

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { parseJsonLines, parseLog, program, runs, storedIn } = require('../../support/logs');
const { exec, fixture, node, scratchPath, succeeds } = require('../../support/programs');

const range = (length) => Array.from({ length }, (_, n) => n);
const writeOne = ({ hiAppEvent }) =>
  hiAppEvent.write({ domain: 'd', name: 'n', eventType: 1, params: {} });

test('1,000 concurrent writes from each of three processes are stored in call order', async () => {
  const dir = scratchPath();
  const main = ({ hiAppEvent, hiTraceChain }) =>
    Promise.all(
      Array.from({ length: 1000 }, (_, n) =>
        hiTraceChain.runWith({ chainId: BigInt(n + 1), flags: 8 }, () =>
          hiAppEvent.write({ domain: 'd', name: 'n', eventType: 2, params: { n } }),
        ),
      ),
    );
  const results = await Promise.all(range(3).map(() => runs(main, { HITRACE_EVENT_DIR: dir })));
  assert.deepEqual(results.map(({ stderr }) => stderr), ['', '', '']);
  const stored = storedIn(dir);
  assert.equal(stored.length, 3000);
  for (const pid of new Set(stored.map(({ pid_ }) => pid_))) {
    const own = stored.filter(({ pid_ }) => pid_ === pid);
    assert.deepEqual(own.map(({ n }) => n), range(1000));
    assert.deepEqual(own.map(({ traceid_ }) => parseInt(traceid_, 16) - 1), range(1000));
  }
});

test("the pool thread's line is at DEBUG for a quiet chain and for none", async () => {
  const main = async ({ hiAppEvent, hiTraceChain }) => {
    const write = () => hiAppEvent.write({ domain: 'd', name: 'n', eventType: 1, params: {} });
    await Promise.all([hiTraceChain.run('quiet', write), write()]);
  };
  const { stderr, dir } = await runs(main, { HITRACE_LOG_LEVEL: 'debug' });
  assert.deepEqual(
    parseLog(stderr).map(({ level, chain }) => [level, chain]),
    [['D', storedIn(dir)[0].traceid_], ['D', undefined]],
  );
});

test('every write that resolved before kill -9 is stored, and a torn line is cut off', async () => {
  const dir = scratchPath();
  const main = program(({ hiAppEvent }) => {
    let next = 0;
    const again = async () => {
      const n = next++;
      await hiAppEvent.write({ domain: 'd', name: 'n', eventType: 1, params: { n } });
      require('node:fs').writeSync(1, `${n}\n`);
      if (n === 300) process.kill(process.pid, 'SIGKILL');
      again();
    };
    for (let count = 0; count < 16; count++) again();
  });
  const { signal, stdout } = await node([main], { env: { HITRACE_EVENT_DIR: dir } });
  assert.equal(signal, 'SIGKILL');
  fs.appendFileSync(path.join(dir, fs.readdirSync(dir)[0]), `{"torn":"${'x'.repeat(9000)}`);
  await runs(writeOne, { HITRACE_EVENT_DIR: dir });
  const stored = new Set(storedIn(dir).map(({ n }) => n));
  const resolved = parseJsonLines(stdout);
  assert.ok(resolved.length > 250);
  assert.deepEqual(resolved.filter((n) => !stored.has(n)), []);
});

/** `limit` is a shell command that makes room scarce. */
async function fillUp(wrapper, limit) {
  const main = program(async ({ hiAppEvent }) => {
    const params = { text: 'x'.repeat(3000) };
    let count = 0;
    try {
      for (; ; count++) await hiAppEvent.write({ domain: 'd', name: 'n', eventType: 1, params });
    } catch ({ code, message }) {
      console.log(JSON.stringify({ code, message, count }));
    }
  });
  const dir = scratchPath();
  fs.mkdirSync(dir);
  const command = `${limit} && "$0" "$1" && cat "$HITRACE_EVENT_DIR"/*`;
  const [file, ...args] = [...wrapper, 'sh', '-c', command, process.execPath, main];
  const { stdout } = await succeeds(exec(file, args, { env: { HITRACE_EVENT_DIR: dir } }));
  const [{ code, message, count }, ...stored] = parseJsonLines(stdout);
  assert.ok(count > 0 && message.includes(dir), message);
  assert.equal(stored.length, count);
  return code;
}

const UNSHARE = ['unshare', '--map-root-user', '--mount'];
const MOUNT = 'mount -t tmpfs -o size=64k none "$HITRACE_EVENT_DIR"';
const probe = spawnSync(UNSHARE[0], [...UNSHARE.slice(1), 'sh', '-c', MOUNT], {
  env: { ...process.env, HITRACE_EVENT_DIR: path.dirname(scratchPath()) },
});
const skip = probe.status !== 0 && 'this user cannot mount a tmpfs in a namespace of its own';

test('a full disk rejects, and leaves whole lines', { skip }, async () => {
  assert.equal(await fillUp(UNSHARE, MOUNT), 'ENOSPC');
});

test('a file size limit rejects, and leaves whole lines', async () => {
  assert.equal(await fillUp([], 'ulimit -f 64'), 'EFBIG');
});

test('clean-up and clearData delete our own files alone, oldest first', async () => {
  const dir = scratchPath();
  const foreign = ['app_event_2001.log', 'app_event_20010101.log.gz', 'notes.txt'];
  const [link, folder, oldest, older] = range(4).map((n) => `app_event_2002010${n + 1}.log`);
  fs.mkdirSync(path.join(dir, folder), { recursive: true });
  fs.symlinkSync('notes.txt', path.join(dir, link));
  for (const name of [...foreign, oldest, older]) {
    fs.writeFileSync(path.join(dir, name), 'x'.repeat(1500));
  }
  const main = async ({ hiAppEvent }) => {
    hiAppEvent.configure({ maxStorage: '2kb' });
    const list = () => require('node:fs').readdirSync(process.env.HITRACE_EVENT_DIR);
    const write = () => hiAppEvent.write({ domain: 'd', name: 'n', eventType: 1, params: {} });
    await write();
    console.log(JSON.stringify(list()));
    for (let count = 0; count < 10; count++) await write();
    console.log(JSON.stringify(list()));
    hiAppEvent.clearData();
    console.log(JSON.stringify(list()));
  };
  const { stdout } = await runs(main, { HITRACE_EVENT_DIR: dir });
  const safe = [...foreign, link, folder].sort();
  const [first, second, last] = parseJsonLines(stdout);
  const ours = (names) => names.filter((name) => !safe.includes(name));
  const today = ours(first).at(-1);
  assert.deepEqual([ours(first), ours(second), last], [[older, today], [today], safe]);
});

test('files are private, under the XDG state directory by default', async () => {
  const home = scratchPath();
  const main = program(writeOne);
  for (const [state, dir] of [[`${home}/state`, 'state'], ['relative', '.local/state']]) {
    await succeeds(node([main], { env: { HOME: home, XDG_STATE_HOME: state } }));
    const events = path.join(home, dir, 'hitrace/events');
    assert.equal(fs.statSync(path.join(events, fs.readdirSync(events)[0])).mode & 0o777, 0o600);
  }
  const { stderr } = await node([main], { env: { HOME: '', XDG_STATE_HOME: '' } });
  assert.match(stderr, /HITRACE_EVENT_DIR, XDG_STATE_HOME and HOME are unset/);
});

test('the events of a file of format 1 are written the same way today', async () => {
  const old = fixture('app-events/format-1/app_event_20240229.log');
  const main = async ({ hiAppEvent, hiTraceChain }) => {
    const text = require('node:fs').readFileSync(process.env.OLD, 'utf8');
    for (const line of text.trim().split('\n')) {
      const old = JSON.parse(line);
      const params = Object.fromEntries(Object.entries(old).filter(([key]) => !key.endsWith('_')));
      const id = old.traceid_ && {
        chainId: BigInt(`0x${old.traceid_}`),
        spanId: parseInt(old.spanid_, 16),
        flags: old.trace_flag_,
      };
      const info = { domain: old.domain_, name: old.name_, eventType: old.type_, params };
      await hiTraceChain.runWith(id, () => hiAppEvent.write(info));
    }
  };
  const { dir } = await runs(main, { OLD: old, TZ: 'XYZ-8' });
  const steady = (file) => fs.readFileSync(file, 'utf8').replace(/("(time|pid|tid)_"):\d+/g, '$1');
  assert.equal(steady(path.join(dir, fs.readdirSync(dir)[0])), steady(old));
});
