'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { root, run } = require('../support/packaging');
const { needs, tool } = require('../support/tools');

const include = path.join(root, 'native', 'include');
const headers = fs.readdirSync(include, { recursive: true }).filter((name) => /\.h(pp)?$/.test(name) && !name.includes('optional/'));
const FLAGS = [
  ...['-Wall', '-Wextra', '-Wpedantic', '-Werror', '-fsyntax-only', `-I${include}`],
  ...['-isystem', path.join(process.execPath, '../../include/node')],
];

function compileEach(compiler, language, standard) {
  const fitting = headers.filter((name) => language === 'c++' || name.endsWith('.h'));
  assert.ok(fitting.includes('hitrace/trace.h'));
  for (const header of fitting) {
    // libuv's own header needs POSIX types, which strict C11 hides.
    const usesLibuv = fs.readFileSync(path.join(include, header), 'utf8').includes('<uv.h>');
    const options = [`-std=${standard}`, ...FLAGS, ...(usesLibuv ? ['-D_GNU_SOURCE'] : [])];
    const input = `#include <${header}>\n#include <${header}>\nint main(void) { return 0; }\n`;
    for (const mode of ['-UHITRACE_OPTIONAL', '-DHITRACE_OPTIONAL']) {
      run(compiler, [...options, mode, '-x', language, '-'], { input });
    }
  }
}

for (const [language, standard] of [['c', 'c11'], ['c++', 'c++17']]) {
  test(`each public header compiles alone as ${standard} under gcc`, () => {
    compileEach('gcc', language, standard);
  });

  test(`each public header compiles alone as ${standard} under clang`, needs('clang'), () => {
    compileEach(tool('clang'), language, standard);
  });
}
