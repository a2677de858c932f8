'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { it } = require('node:test');
const { node, root, scratchPath } = require('../support/programs');

/** Checks a tree that holds only `files`. */
function check(files) {
  const dir = scratchPath();
  for (const [name, text] of Object.entries({ 'js/index.js': '', 'native/x.txt': '', ...files })) {
    fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    fs.writeFileSync(path.join(dir, name), text);
  }
  return node([path.join(root, 'test/layers.js'), dir]);
}

const SOUND = {
  'native/core/base/thread.h': '',
  'native/core/base/gate.h': '#include "core/base/thread.h"',
  'native/core/trace/meter.h': '#include "core/base/gate.h"',
  'js/api/meter.js': "require('../support/warn');",
  'js/support/warn.js': "// require('../api/meter')",
};

it('the layer check passes imports that point down', async () => {
  const { status, stderr } = await check(SOUND);
  assert.deepEqual([status, stderr], [0, '']);
});

it('the layer check names each upward import, cycle and stray folder', async () => {
  const { status, stderr } = await check({
    ...SOUND,
    'native/core/base/thread.c': '#include "core/base/gate.h"',
    'native/core/os/clock.c': '#include "core/trace/meter.h"',
    'native/reader/base/map.c': '#include "core/base/thread.h"',
    'js/core/names.js': "const later = () => require('../api/meter');",
    'js/extras/tool.js': '',
  });
  assert.equal(status, 1);
  assert.match(stderr, /os\/clock\.c imports native\/core\/trace\/meter\.h, which is not below/);
  assert.match(stderr, /reader\/base\/map\.c imports native\/core\/base\/thread\.h/);
  assert.match(stderr, /js\/core\/names\.js imports js\/api\/meter\.js/);
  assert.match(stderr, /js\/extras\/tool\.js is in no layer/);
  assert.match(stderr, /cycle:\n(.*\n)+.*core\/base\/gate$/m);
});

it("the layer check follows relative includes and the package's own name", async () => {
  const { status, stderr } = await check({
    ...SOUND,
    'native/core/base/thread.c': '#include "gate.h"',
    'native/core/os/clock.c': '#include "../trace/meter.h" /* for "mark" */',
    'js/support/errno.js': "require('hitrace');",
  });
  assert.equal(status, 1);
  assert.match(stderr, /os\/clock\.c imports native\/core\/trace\/meter\.h/);
  assert.match(stderr, /js\/support\/errno\.js imports js\/index\.js/);
  assert.match(stderr, /cycle:\n(.*\n)+.*core\/base\/gate$/m);
});
