'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { before, test } = require('node:test');
const { writeStory } = require('../../../fixtures/view/story');
const { hitrace, scratchPath, succeeds } = require('../../../support/programs');

const dir = scratchPath('-story');
before(() => writeStory(dir));

test('view writes a private file, says how to open it, and gives a pipe the same', async () => {
  const file = scratchPath('.html');
  const written = await succeeds(hitrace(['view', dir, '-o', file]));
  assert.ok(written.stderr.endsWith(`hitrace: open file://${file}\n`), written.stderr);
  assert.equal(fs.statSync(file).mode & 0o777, 0o600);
  const piped = await succeeds(hitrace(['view', dir]));
  assert.equal(piped.stdout, fs.readFileSync(file, 'utf8'));
  assert.doesNotMatch(piped.stderr, /open file/);
});

test('view writes no file for a missing recording or chain', async () => {
  const file = scratchPath('.html');
  for (const [args, cause] of [
    [['no-such-directory'], /no-such-directory/],
    [[dir, '--chain', 'f'.repeat(15)], /no events of chain f{15}/],
  ]) {
    const { status, stderr } = await hitrace(['view', ...args, '-o', file]);
    assert.equal(status, 1);
    assert.match(stderr, cause);
    assert.equal(fs.existsSync(file), false);
  }
});
