'use strict';

// Runs the programs in the pages on logs and app events.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { buildProgram } = require('../../support/addons');
const { parseLog, storedIn } = require('../../support/logs');
const { exec, node, root, scratchPath, script, succeeds } = require('../../support/programs');

function blocks(page, language) {
  const text = fs.readFileSync(path.join(root, 'docs', page), 'utf8');
  const found = [...text.matchAll(/^```(\w+)\n(.*?)^```$/gms)];
  return found.filter(([, name]) => name === language).map(([, , code]) => code);
}

const run = (code, env) => succeeds(node([script(code)], { env }));
const shapeOf = (object) => Object.entries(object).map(([key, value]) => [key, typeof value]);

test('the examples of docs/reference/logs.md print what it says', async () => {
  const [hilog, ...loggers] = blocks('reference/logs.md', 'js');
  const [shown] = parseLog(blocks('reference/logs.md', 'text')[0]);
  const inC = buildProgram(script(blocks('reference/logs.md', 'c')[0], '.c'));
  for (const { stderr } of [await run(hilog), await succeeds(exec(inC))]) {
    const [{ source, level, span, message }] = parseLog(stderr);
    assert.deepEqual({ ...shown, source, level, span, message }, shown);
  }
  const json = JSON.parse((await run(hilog, { HITRACE_LOG_FORMAT: 'json' })).stderr);
  assert.deepEqual(shapeOf(json), shapeOf(JSON.parse(blocks('reference/logs.md', 'json')[0])));

  assert.equal(loggers.length, 2);
  for (const code of loggers) {
    const { trace_id, span_id, chain_id } = JSON.parse((await run(code)).stdout);
    assert.deepEqual([trace_id.length, span_id.length, chain_id.length], [32, 16, 15]);
  }
});

test('the examples of docs/reference/app-events.md store and print what it says', async () => {
  const [writing, watching] = blocks('reference/app-events.md', 'js');
  const env = { HITRACE_EVENT_DIR: scratchPath() };
  assert.equal((await run(writing, env)).stdout, 'order 42 is stored\n');
  const shown = JSON.parse(blocks('reference/app-events.md', 'json')[0]);
  assert.deepEqual(storedIn(env.HITRACE_EVENT_DIR).map(shapeOf), [shapeOf(shown)]);
  assert.equal((await run(watching, env)).stdout, 'order 41\norder 42\n');
});
