'use strict';

const path = require('node:path');

const { UsageError } = require('../errors');
const { writeOutput } = require('../output');

/** Escapes a path as pkg-config does, which make, CMake and `eval` all undo. */
const escaped = (/** @type {string} */ dir) => dir.replace(/[\s"'\\$`&;|<>()*?#]/g, '\\$&');

/** @type {import('../main').Command} */
module.exports = {
  summary: 'Print the flags that build a C program or addon against this installation',
  usage: 'hitrace config [--cflags] [--libs]',
  options: {
    cflags: { type: 'boolean', help: 'For the compiler' },
    libs: { type: 'boolean', help: 'For the linker; the program then runs with no set-up' },
  },
  details: 'Example:\n  cc app.c $(hitrace config --cflags --libs) -o app',

  async run({ values, positionals }) {
    if (positionals.length > 0) throw new UsageError(`unexpected argument "${positionals[0]}"`);
    if (!values.cflags && !values.libs) throw new UsageError('give --cflags, --libs or both');

    const includeDir = escaped(path.join(__dirname, '..', '..', '..', 'native', 'include'));
    const libraryDir = escaped(require('../../support/native-dir').nativeDir);
    const flags = [];
    if (values.cflags) flags.push(`-I${includeDir}`);
    if (values.libs) flags.push(`-L${libraryDir} -Wl,-rpath,${libraryDir} -l:libhitrace.so.1`);
    await writeOutput([`${flags.join(' ')}\n`]);
  },
};
