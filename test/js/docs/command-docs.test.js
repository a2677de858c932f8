'use strict';

// Holds the pages about reading a recording to what the command does.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { exported, jsonSlices } = require('../../support/exported');
const { asyncBegin, asyncEnd, writeRecording } = require('../../support/handmade');
const { cli, exec, hitrace, root, scratchPath, succeeds } = require('../../support/programs');

const read = (page) => fs.readFileSync(path.join(root, 'docs', page), 'utf8');
const sectionOf = (page, title) =>
  read(page).split(new RegExp(`^#+ ${title}\n`, 'm'))[1].split('\n#')[0];

function sample() {
  const dir = scratchPath();
  const slice = { chain: 0xa92ab104a53adf0n, category: 'net', args: 'url=/x' };
  const events = [asyncBegin(0, 'fetch', 7, slice), asyncEnd(9, 'fetch', 7)];
  writeRecording(dir, [{ threadName: 'node', events }], { pid: 1240 });
  return dir;
}

test('command.md: the text line is as export writes it', async () => {
  const [line] = /^ +node-.*/m.exec(sectionOf('reference/command.md', 'text'));
  const timeless = (text) => text.replace(/\d{4}\.\d{6}/g, 'TIME');
  assert.ok(timeless(await exported('text', sample())).includes(`\n${timeless(line)}\n`), line);
});

test('command.md: each form of a chain id and of a time is taken', async () => {
  const dir = sample();
  const ids = sectionOf('reference/command.md', 'Naming a chain').match(/(?<=\| `'?)[^`']+(?='?` \|$)/gm);
  const times = sectionOf('reference/command.md', 'Choosing a part').match(/(?<=`)\d[^`]+(?=`)/g);
  assert.deepEqual([ids.length, times.length], [7, 3]);
  const options = [...ids.map((id) => ['--chain', id]), ...times.map((time) => ['--to', time])];
  const check = async (option) => {
    const args = option[1].includes('T') ? ['--from', option[1]] : option;
    assert.deepEqual((await jsonSlices(dir, ...args)).map(({ name }) => name), ['fetch']);
  };
  await Promise.all(options.map(check));
});

test('every option of these commands is on its page, and no other', async () => {
  const shared = sectionOf('reference/command.md', 'Choosing a part');
  const sending = sectionOf('reference/send.md', 'Sending to a backend');
  const flagsIn = (text) => [...new Set(text.match(/(?<![\w-])--[a-z][\w-]+/g))].sort();
  const tablesOf = (text) => text.match(/^\| `-[^|]*|^hitrace [\w ]+ \[.*/gm).join('\n');
  const query = shared.replace(/.*--(chain|from).*/g, '');
  const pages = {
    record: sectionOf('reference/command.md', 'record') + sending.replace(/.*--(follow|checkpoint).*/g, '') + query,
    export: sectionOf('reference/command.md', 'export') + shared,
    report: sectionOf('reference/report.md', 'report') + shared,
    chain: sectionOf('reference/report.md', 'chain'),
    diff: sectionOf('reference/report.md', 'diff') + query,
    view: sectionOf('reference/view.md', 'The web view') + shared,
    send: sending + query,
  };
  const check = async ([command, page]) => {
    const { stdout } = await succeeds(hitrace([command, '--help']));
    const offered = flagsIn(stdout.match(/^ +(-\w, )?--(?!help)[\w-]+/gm).join(' '));
    assert.deepEqual(flagsIn(tablesOf(page)), offered, command);
  };
  await Promise.all(Object.entries(pages).map(check));
});

test('the shell examples of command.md and view.md work', async () => {
  const cwd = scratchPath();
  fs.mkdirSync(cwd);
  const js = `require('hitrace').hiTraceChain.run('work', () => {})`;
  fs.writeFileSync(path.join(cwd, 'app.js'), js);
  const c = '#include <hitrace/trace.h>\nint main(void) { OH_HiTrace_CountTrace("c", 1); }';
  fs.writeFileSync(path.join(cwd, 'app.c'), c);
  const examples = (read('reference/command.md') + read('reference/view.md')).match(/(?<=^```sh\n)[^`]*/gm);
  const preamble = `node() { "$NODE" "$@"; }; hitrace() { node "$CLI" "$@"; }`;
  const PATH = `${path.dirname(process.execPath)}:${process.env.PATH}`;
  const env = { NODE: process.execPath, CLI: cli, PATH };
  await succeeds(exec('sh', ['-ec', [preamble, ...examples].join('\n')], { cwd, env }));
  assert.deepEqual(
    fs.readdirSync(cwd).sort(),
    ['app', 'app.c', 'app.js', 'trace', 'trace.html', 'trace.json'],
  );
});
