'use strict';

// Live capture, of real Node and C processes that were started without any setting.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { it } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { readRecording } = require('../../..');
const { buildProgram } = require('../../support/addons');
const {
  cli,
  eventsIn,
  fixture,
  hitrace,
  scratchPath,
  script,
  start,
  succeeds,
} = require('../../support/programs');

const cTicker = buildProgram(fixture('recorder/ticker.c'));
const nodeTicker = script(() => {
  const { hiTraceMeter: meter, recorder } = require('hitrace');
  meter.registerTraceListener((isOn) => process.stdout.write(isOn ? '1' : '0'));
  process.stdin.on('data', (dir) => {
    recorder.start({ dir: String(dir) });
    meter.traceByValue('own', 1);
    recorder.stop();
    recorder.stop();
    process.stdout.write(String(meter.isTraceEnabled()));
  });
  setInterval(() => meter.traceByValue('js tick', 1), 1);
});

/** A control directory of the test's own, and ways to use it. */
function setUp(t) {
  const env = { HITRACE_CONTROL: scratchPath() };
  async function launch(command, args = [], moreEnv = {}) {
    const running = start(command, args, { env: { ...env, ...moreEnv } });
    t.after(() => running.child.kill('SIGKILL'));
    await running.printed(/[01]/);
    return running;
  }
  const attempt = (...args) => hitrace(args, { env });
  return { env, launch, attempt, command: (...args) => succeeds(attempt(...args)) };
}

it('-t takes in running Node and C processes, and their listeners follow', async (t) => {
  const { env, launch, command } = setUp(t);
  const apps = [await launch(process.execPath, [nodeTicker]), await launch(cTicker, ['daemon'])];
  const { stdout, stderr } = await command('-t', '1', 'app');
  assert.match(stderr, /^hitrace: capturing 3 processes for 1 s/);
  assert.match(stdout, /^# tracer: nop/);
  assert.match(stdout, /C\|\d+\|H:js tick\|1\|M62/);
  assert.match(stdout, /C\|\d+\|H:c tick\|\d+\|I62/);
  assert.doesNotMatch(stdout, /c detail/);
  for (const app of apps) await app.printed(/^010$/);
  assert.deepEqual(fs.readdirSync(env.HITRACE_CONTROL), ['control']);
});

it('begins, dumps, changes level and finishes, and takes in a late process', async (t) => {
  const { launch, attempt, command } = setUp(t);
  const begun = await command('-b', '512', 'app', 'graphic', '--trace_begin');
  assert.match(begun.stderr, /ignoring tags .*graphic\n.*0 processes/);
  assert.match((await attempt('--trace_begin', 'app')).stderr, /running already/);
  const app = await launch(cTicker);
  assert.match((await command('--trace_dump')).stdout, /c tick\|-1\|/);
  await command('--trace_level', 'debug');
  assert.match((await command('--get_level')).stdout, /is Debug\n/);

  const refused = await attempt('--trace_finish', '-o', scratchPath('/missing/trace'));
  assert.deepEqual([refused.status, /cannot write/.test(refused.stderr)], [1, true]);
  const misnamed = scratchPath('.hitrace');
  assert.match((await attempt('--trace_finish', '-o', misnamed)).stderr, /--raw -o DIR/);
  assert.equal(fs.existsSync(misnamed), false);
  const output = scratchPath();
  assert.equal((await command('-b', '512', '--trace_finish', '-o', output)).stdout, '');
  assert.match(fs.readFileSync(output, 'utf8'), /c tick\|-1\|[^]*c detail/);
  await app.printed(/^10$/);
  assert.equal((await attempt('--trace_dump')).status, 1);
});

it('keeps the newest events, or with --overwrite the first', async (t) => {
  const { launch, command } = setUp(t);
  const flood = script(() => {
    for (let n = 0; n < 50_000; n++) require('hitrace').hiTraceMeter.traceByValue('n', n);
    console.log(1);
  });
  for (const [flags, expected] of [
    [[], [false, true]],
    [['--overwrite'], [true, false]],
  ]) {
    const dir = scratchPath();
    await command('--trace_begin', '-b', '256', 'app', ...flags);
    await launch(process.execPath, [flood]);
    await command('--trace_finish', '--raw', '-o', dir);
    const events = eventsIn(dir);
    assert.deepEqual([events[0].value === 0, events.at(-1).value === 49_999], expected);
  }
});

it('stops when its command is killed, and still writes when it is interrupted', async (t) => {
  const { env, launch } = setUp(t);
  const app = await launch(cTicker);
  for (const [signal, heard] of [
    ['SIGKILL', '01'],
    ['SIGINT', '0101'],
  ]) {
    const command = start(process.execPath, [cli, '-t', '1000', 'app'], { env });
    await app.printed(new RegExp(`^${heard}$`));
    await sleep(200);
    command.child.kill(signal);
    await app.printed(new RegExp(`^${heard}0$`));
    assert.equal(/c tick/.test((await command.exited).stdout), signal === 'SIGINT');
  }
  assert.deepEqual(fs.readdirSync(env.HITRACE_CONTROL), ['control']);
});

it('goes along with a program’s own recordings', async (t) => {
  const { launch, command } = setUp(t);
  const [early, late] = [scratchPath(), scratchPath()];
  await launch(cTicker, [], { HITRACE_DIR: early });
  const app = await launch(process.execPath, [nodeTicker]);
  await sleep(10);
  await command('--trace_begin', 'app');
  app.child.stdin.write(late);
  await app.printed(/true/);
  const { stdout } = await command('--trace_finish');
  assert.match(stdout, /H:own[^]*js tick/);
  assert.match(stdout, /c tick/);
  assert.doesNotMatch(stdout, /c tick\|-1\|/);
  assert.deepEqual(
    eventsIn(late).map(({ name }) => name),
    ['own'],
  );
  assert.equal(eventsIn(early)[0].value, -1);
  await app.printed(/^0(1true|true1)0$/);
});

it('--raw does not take a slow process for dead, and leaves a lent file in place', async (t) => {
  const { launch, command } = setUp(t);
  const dir = scratchPath();
  await launch(cTicker, [], { HITRACE_DIR: dir });
  const slow = await launch(cTicker);
  await command('--trace_begin', 'app');
  await slow.printed(/^01$/);
  slow.child.kill('SIGSTOP');
  const { stderr } = await command('--trace_finish', '--raw', '-o', dir);
  assert.match(stderr, /links to the own recording of 1 process/);
  slow.child.kill('SIGCONT');
  await slow.printed(/^010$/);
  const states = () => readRecording(dir).processes.map(({ state }) => state);
  while (states().every((state) => state === 'live')) await sleep(5);
  assert.deepEqual(states().sort(), ['live', 'stopped']);
});

for (const [damage, content] of Object.entries({ empty: '', rubbish: 'x'.repeat(100) })) {
  it(`survives a control file that becomes ${damage}, with one message`, async (t) => {
    const { env, launch, command } = setUp(t);
    const before = await launch(cTicker);
    fs.writeFileSync(path.join(env.HITRACE_CONTROL, 'control'), content);
    const after = await launch(cTicker);
    await command('--trace_begin', 'app');
    await Promise.all([before, after].map((app) => app.printed(/^01$/)));
    after.child.kill();
    assert.match((await after.exited).stderr, /^hitrace: live capture is off: .* damaged[^\n]*\n$/);
  });
}

it('is private: nobody uses a directory that others can reach', async (t) => {
  const { env, launch, attempt, command } = setUp(t);
  await command('--trace_begin', 'app');
  await launch(cTicker);
  for (const name of ['', ...fs.readdirSync(env.HITRACE_CONTROL, { recursive: true })]) {
    assert.equal(fs.statSync(path.join(env.HITRACE_CONTROL, name)).mode & 0o077, 0, name);
  }
  fs.chmodSync(env.HITRACE_CONTROL, 0o755);
  const app = await launch(cTicker);
  app.child.kill();
  const { stdout, stderr } = await app.exited;
  assert.deepEqual([stdout, /own directory, with mode 700/.test(stderr)], ['0', true]);
  assert.match((await attempt('--trace_dump')).stderr, /own directory, with mode 700/);
});

it('HITRACE_CONTROL=off leaves a process without our thread', async (t) => {
  const { launch } = setUp(t);
  const threadsOf = async (env) => {
    const { child } = await launch(process.execPath, [nodeTicker], env);
    const tasks = `/proc/${child.pid}/task`;
    return fs
      .readdirSync(tasks)
      .filter((id) => fs.readFileSync(`${tasks}/${id}/comm`, 'utf8') === 'hitrace\n').length;
  };
  assert.deepEqual([await threadsOf({}), await threadsOf({ HITRACE_CONTROL: 'OFF' })], [1, 0]);
});

it('lists its tags, and refuses wrong flags with status 2', async (t) => {
  const { attempt, command } = setUp(t);
  assert.match((await command('-l')).stdout, /^ {17}app - .*\n {16}ohos - /);
  for (const [args, message] of [
    [['-t', '0', 'app'], /-t takes a whole number/],
    [['-b', '255', 'app'], /from 256/],
    [['-t', '1', 'ap'], /unknown tag "ap"/],
    [['--trace_begin'], /name a tag/],
    [['--trace_dump', '--trace_finish'], /do not go together/],
    [['--trace_level', 'loud'], /one of D, I, C, M/],
  ]) {
    const { status, stderr } = await attempt(...args);
    assert.deepEqual([status, message.test(stderr)], [2, true], stderr);
  }
});
