'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { readRecording } = require('../../..');
const { parseText } = require('../../support/exported');
const {
  cli,
  exec,
  hitrace,
  node,
  recorded,
  root,
  scratchPath,
  script,
  succeeds,
} = require('../../support/programs');

function emptyDir() {
  const dir = scratchPath();
  fs.mkdirSync(dir);
  return dir;
}

const record = (source, dir = scratchPath()) => [
  'record',
  '-o',
  dir,
  process.execPath,
  script(source),
];

test("OpenHarmony's meter walk-through, recorded and exported", async () => {
  const program = script(() => {
    const { hiTraceMeter: meter } = require('hitrace');
    meter.startTrace('myTestAsyncTrace', 1);
    meter.startTrace('myTestAsyncTrace', 2);
    meter.finishTrace('myTestAsyncTrace', 1);
    meter.finishTrace('myTestAsyncTrace', 2);
    for (let turn = 0; turn < 2; turn++) {
      meter.startTrace('myTestAsyncTrace', 1);
      meter.finishTrace('myTestAsyncTrace', 1);
    }
    meter.startTrace('myTestCountTrace', 1);
    meter.traceByValue('myTestCount', 3);
    meter.traceByValue('myTestCount', 4);
    meter.finishTrace('myTestCountTrace', 1);
    console.log(process.pid);
  });
  const cwd = emptyDir();
  const ran = await succeeds(hitrace(['record', '--', process.execPath, program], { cwd }));
  const [dir] = fs.readdirSync(cwd);
  assert.match(dir, /^hitrace-\d{8}-\d{6}$/);
  assert.match(ran.stderr, new RegExp(`hitrace \\w+ .*${dir}`));

  const { stdout } = await succeeds(hitrace(['export', '--format', 'text'], { cwd }));
  const slice = (letter, id) => `${letter}|PID|H:myTestAsyncTrace|${id}|M62`;
  assert.deepEqual(
    parseText(stdout)
      .filter(({ marker }) => marker.includes('myTest'))
      .map(({ marker }) => marker.replace(`|${Number(ran.stdout)}|`, '|PID|')),
    [
      ...['S1', 'S2', 'F1', 'F2', 'S1', 'F1', 'S1', 'F1'].map((step) => slice(...step)),
      'S|PID|H:myTestCountTrace|1|M62',
      'C|PID|H:myTestCount|3|M62',
      'C|PID|H:myTestCount|4|M62',
      'F|PID|H:myTestCountTrace|1|M62',
    ],
  );
});

test('the summary says when no marker was written, and why that may be', async () => {
  assert.match(
    (await succeeds(hitrace(record('')))).stderr,
    /no (events|markers)[^]*hiTraceMeter/i,
  );
  const { stderr } = await succeeds(hitrace(['record', '-o', scratchPath(), 'true']));
  assert.match(stderr, /no process loaded hitrace/i);
});

test('record works from a path with spaces and quotes, and keeps NODE_OPTIONS', async () => {
  const copy = scratchPath(` it's "here"`);
  fs.cpSync(path.join(root, 'js'), path.join(copy, 'js'), { recursive: true });
  for (const name of ['build', 'package.json']) {
    fs.symlinkSync(path.join(root, name), path.join(copy, name));
  }
  const dir = scratchPath();
  const command = [process.execPath, '-p', 'process.title'];
  const args = [path.join(copy, 'js/cli/main.js'), 'record', '--ring', '-o', dir, ...command];
  const { stdout } = await succeeds(node(args, { env: { NODE_OPTIONS: '--title=kept' } }));
  assert.equal(stdout, 'kept\n');
  assert.deepEqual(
    readRecording(dir).processes.map(({ mode }) => mode),
    ['ring'],
  );
});

test('a command that cannot start is named, and leaves no directory', async () => {
  const cwd = emptyDir();
  const { status, stderr } = await hitrace(['record', './absent'], { cwd });
  assert.equal(stderr, 'hitrace: cannot run ./absent: no such file or directory\n');
  assert.deepEqual([status, fs.readdirSync(cwd)], [1, []]);
});

test('record runs the app whatever is wrong with a setting or with our binary', async () => {
  const app = ['--', process.execPath, '-p', '"ran"'];
  const sending = ['record', '-o', scratchPath(), '--otlp', 'http://127.0.0.1:1', ...app];
  const results = await Promise.all([
    hitrace(sending, { env: { OTEL_EXPORTER_OTLP_CERTIFICATE: scratchPath() } }),
    hitrace(sending, { env: { OTEL_SDK_DISABLED: 'TRUE' } }),
    node(['--no-addons', cli, 'record', ...app]),
  ]);
  const warnings = [
    /OTEL_EXPORTER_OTLP_CERTIFICATE/,
    /not sending.*OTEL_SDK_DISABLED/,
    /untraced.*addons/,
  ];
  results.forEach(({ status, stdout, stderr }, index) => {
    assert.deepEqual([status, stdout], [0, 'ran\n'], stderr);
    assert.match(stderr, warnings[index]);
  });
});

test("record follows the app's children into other folders", async () => {
  const cwd = emptyDir();
  const app = script(() => {
    require('node:child_process').execFileSync(process.execPath, ['-e', ''], { cwd: '/' });
  });
  await succeeds(hitrace(['record', '-o', 'a/b', process.execPath, app], { cwd }));
  assert.equal(readRecording(path.join(cwd, 'a/b')).processes.length, 2);
});

test('the command does not record itself', async () => {
  const dir = scratchPath();
  await succeeds(hitrace(record('', dir)));
  const before = fs.readdirSync(dir);
  await succeeds(hitrace(['export'], { env: { HITRACE_DIR: dir } }));
  assert.deepEqual(fs.readdirSync(dir), before);
});

test('config gives the flags that build and run a C program', async () => {
  const source = `#include <hitrace/trace.h>
    int main(void) { OH_HiTrace_CountTrace("built", 1); return 0; }`;
  const program = scratchPath();
  const build = 'cc "$1" $("$2" "$3" config --cflags --libs) -o "$4"';
  const args = [script(source, '.c'), process.execPath, cli, program];
  await succeeds(exec('sh', ['-c', build, 'sh', ...args]));
  assert.deepEqual(
    (await recorded(program, [])).events.map(({ name }) => name),
    ['built'],
  );
});

test('help and the version go to stdout; misuse exits with 2 and names the cause', async () => {
  assert.match((await succeeds(hitrace(['--help']))).stdout, /record[^]*export[^]*config/);
  assert.match((await succeeds(hitrace(['export', '-h']))).stdout, /--format FORMAT/);
  assert.equal(
    (await hitrace(['--version'])).stdout,
    `${require('../../../package.json').version}\n`,
  );
  const misuses = [
    [['exprot'], /unknown command "exprot"/],
    [['export', '--frmat'], /unknown option --frmat/],
    [['export', '--format', 'xml'], /unknown format "xml"/],
    [['export', '-o', 'page.html'], /'hitrace view' writes/],
    [['export', '.', '--from', '250'], /--from takes a time such as/],
    [['record', '--gzip', 'true'], /--gzip goes with --otlp/],
    [['export'], /no recording here/],
    [['record'], /nothing to run/],
    [['config'], /--cflags/],
    [['export', '-o'], /--output needs its FILE/],
    [['report', '--json=yes'], /--json takes no value/],
    [['report', '--where', 'tenant'], /--where 'tenant': .*=/],
    [['send', '--otlp', 'http://127.0.0.1', '--slower-than', '250'], /with its unit/],
    [['diff', '.'], /name two recordings/],
    [['diff', '.', '.', '--fail-over', '0.2'], /percentage with its sign, such as 20%/],
  ];
  const check = async ([args, message]) => {
    const { status, stdout, stderr } = await hitrace(args, { cwd: emptyDir() });
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, message);
  };
  await Promise.all(misuses.map(check));
});
