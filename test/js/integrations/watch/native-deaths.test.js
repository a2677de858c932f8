'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { it } = require('node:test');
const { buildProgram } = require('../../../support/addons');
const { exec, fixture, hitrace, scratchPath } = require('../../../support/programs');
const { functionIn, reportOf, startRecorded } = require('../../../support/watching');

const source = fixture('watch/dying.c');
const program = buildProgram(source, ['-g']);

/** Asserts that the program ends as it does when nothing is recorded. */
async function ends(ending, env = {}, binary = program) {
  const [traced, plain] = await Promise.all([
    startRecorded(binary, [ending], { env: { HITRACE_CRASH: 'on', ...env } }).reported(),
    exec(binary, [ending], { env }),
  ]);
  const outcome = ({ status, signal, stderr }) => [
    status,
    signal,
    stderr.replace(/0x[\da-f]+|==\d+==/g, ''),
  ];
  assert.deepEqual(outcome(traced), outcome(plain));
  return { ...traced, deaths: traced.report.deaths, chainId: traced.stdout.trim() };
}

for (const [ending, reason, detail, name] of [
  ['segfault', 'signal', 'SIGSEGV', 'parse'],
  ['abort', 'signal', 'SIGABRT', 'parse'],
  ['overflow', 'signal', 'SIGSEGV', 'descend'],
  ['wild', 'signal', 'SIGSEGV', undefined],
  ['exit', 'exit', 3, 'parse'],
]) {
  it(`a C program's death names its thread, chain, slice and function: ${ending}`, async () => {
    const { deaths, chainId } = await ends(ending);
    assert.deepEqual(
      deaths.map((death) => [
        [death.reason, death.signal ?? death.exitCode, functionIn('dying.c', death.stack)],
        [death.thread, death.chainId, death.request, death.slice, death.waiting],
      ]),
      [
        [
          [reason, detail, name],
          ['parser', chainId, 'import', 'parse', 12],
        ],
      ],
    );
  });
}

it('a frame has the line of the fault', async () => {
  const { deaths } = await ends('segfault');
  const line = fs
    .readFileSync(source, 'utf8')
    .split('\n')
    .findIndex((text) => /\*nowhere =/.test(text));
  assert.deepEqual(deaths[0].stack[0], { function: 'parse', file: source, line: line + 1 });
});

it('open slices last until the death, and not only until the last event', async () => {
  const { list } = (await ends('linger')).report.unfinished;
  assert.deepEqual([list.length, list.filter(({ ageNs }) => ageNs < 99e6)], [14, []]);
});

it('a core is dumped if one would have been', async () => {
  const args = ['-c', 'ulimit -Sc "$(ulimit -Hc)"; "$0" segfault; exit', program];
  const said = ({ stderr }) => /Segmentation fault.*/.exec(stderr)[0];
  const traced = await startRecorded('bash', args, { env: { HITRACE_CRASH: 'on' } }).reported();
  assert.equal(traced.report.deaths[0].signal, 'SIGSEGV');
  assert.equal(said(traced), said(await exec('bash', args)));
});

it('a status that main returns blames nobody, and 0 is no death', async () => {
  const [death] = (await ends('return')).deaths;
  assert.deepEqual([death.reason, death.exitCode, death.chainId], ['exit', 5, undefined]);
  assert.deepEqual((await ends('nothing')).deaths, []);
});

it('a C program that has not asked gets no handler', async () => {
  const { deaths } = await ends('segfault', { HITRACE_CRASH: '' });
  assert.deepEqual([deaths[0].reason, deaths[0].chainId], ['unknown', undefined]);
});

for (const HANDLER of ['before', 'after']) {
  it(`a handler that was installed ${HANDLER} ours still runs, and may recover`, async () => {
    const fatal = await ends('segfault', { HANDLER });
    assert.equal(fatal.stderr, 'own handler\n');
    assert.equal(functionIn('dying.c', fatal.deaths[0].stack), 'parse');

    assert.deepEqual((await ends('jump', { HANDLER })).deaths, []);
    const [killed] = (await ends('mend', { HANDLER })).deaths;
    assert.deepEqual([killed.reason, killed.chainId], ['unknown', undefined]);
  });
}

it("AddressSanitizer's report is the same", async () => {
  const sanitized = buildProgram(source, ['-g', '-fsanitize=address']);
  const { stderr, deaths } = await ends('segfault', { ASAN_OPTIONS: 'symbolize=0' }, sanitized);
  assert.match(stderr, /AddressSanitizer: SEGV/);
  assert.equal(functionIn('dying.c', deaths[0].stack), 'parse');
});

it('a binary that has changed or is stripped gives addresses, never a wrong name', async () => {
  const namesIn = async (dir, file) => {
    const { stack } = (await reportOf(dir)).deaths[0];
    return stack.filter((frame) => frame.file === file).map((frame) => frame.function);
  };
  const areAddresses = (names) => names.length > 0 && names.every((name) => /^0x/.test(name));
  for (const flags of [[], ['-Wl,--build-id=none']]) {
    const binary = fs.realpathSync(buildProgram(source, flags));
    const { dir } = await ends('segfault', {}, binary);
    assert.deepEqual(await namesIn(dir, binary), ['parse', 'work']);
    fs.copyFileSync(buildProgram(source, [...flags, '-O0']), binary);
    assert.ok(areAddresses(await namesIn(dir, binary)));
  }
  const stripped = fs.realpathSync(buildProgram(source, ['-s', '-rdynamic']));
  assert.ok(areAddresses(await namesIn((await ends('segfault', {}, stripped)).dir, stripped)));
});

it('without addr2line, frames have names but no lines', async () => {
  const { dir } = await ends('segfault');
  const { stdout } = await hitrace(['report', dir, '--json'], { env: { PATH: scratchPath() } });
  const [frame] = JSON.parse(stdout).deaths[0].stack;
  assert.deepEqual(
    [frame.function, path.basename(frame.file), frame.line],
    ['parse', path.basename(program), 0],
  );
});
