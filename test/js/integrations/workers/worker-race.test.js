'use strict';

const assert = require('node:assert/strict');
const { it } = require('node:test');
const { report, rounds, seed } = require('../../../support/long-run');
const { fixture, root, scratchPath, exec, succeeds } = require('../../../support/programs');
const { sanitizedNode } = require('../../../support/sanitized-node');

// Building the addon again for each sanitizer takes too long for the short run.
for (const sanitizer of rounds([''], ['', 'ASan', 'TSan'])) {
  const suffix = sanitizer && `, ${sanitizer}`;
  it(`workers are terminated while recordings start and stop${suffix}`, async () => {
    const { command, env } = sanitizer ? sanitizedNode(sanitizer) : { command: [process.execPath] };
    const count = rounds(8, 30);
    const args = ['--require', `${root}/js/register.js`, fixture('faults/workers.js')];
    const { stdout, stderr } = await succeeds(
      exec(command[0], [...command.slice(1), ...args, scratchPath(), `${seed}`, `${count}`], {
        env: { HITRACE_LOG: 'off', ...env },
        timeout: 500_000,
      }),
    );
    assert.equal(stderr, '');
    assert.match(stdout, /^\d+ terminated, \d+ recordings, [1-9]\d* events checked\n$/);
    report(`Workers${suffix}`, stdout.trim());
  });
}
