'use strict';

// Runs the commands in the pages about sending, against a backend of our own.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { startBackend, until } = require('../../support/backend');
const { cli, root, scratchPath, start, succeeds } = require('../../support/programs');

const APP = `require('hitrace').hiTraceChain
  .run('work', async () => { throw 1; }).catch(() => {});`;

/** Those of shell examples, of a unit's ExecStart, and of a container's `command` and `args`. */
function commandsIn(page) {
  const text = fs
    .readFileSync(path.join(root, 'docs', page), 'utf8')
    .replace(/^ *command: \[(.*)\]\n *args: \[(.*)\]$/m, (_, command, args) =>
      `${command} ${args}`.replace(/[,']/g, ''),
    );
  return text.match(/^HITRACE_DIR=.*|(?<=^|\.bin\/)hitrace (send|record) .*/gm);
}

for (const [page, count] of [
  ['reference/send.md', 4],
  ['how-to/production.md', 4],
]) {
  test(`the commands in ${page} work`, async (t) => {
    const cwd = scratchPath();
    fs.mkdirSync(cwd);
    fs.writeFileSync(path.join(cwd, 'app.js'), APP);
    const commands = commandsIn(page);
    assert.equal(commands.length, count);
    for (const written of commands) {
      const backend = await startBackend(t);
      const command = written
        .replace(/http:\/\/\w+:\d+/, backend.url)
        .replace(/ \/(run\/shop-)?trace /, ' trace ')
        .replace(' /checkpoint ', ' checkpoint ')
        .replace(/\bnode /, `"${process.execPath}" `)
        .replace(/^hitrace/, `exec "${process.execPath}" "${cli}"`);
      const { child, exited } = start('sh', ['-c', command], { cwd, env: { XDG_STATE_HOME: cwd } });
      t.after(() => child.kill('SIGKILL'));
      if (written.startsWith('hitrace')) await until(() => backend.spans.length > 0);
      if (written.includes('--follow')) child.kill('SIGTERM');
      await succeeds(exited);
      assert.ok(backend.spans.every(({ name }) => name === 'work'));
    }
  });
}
