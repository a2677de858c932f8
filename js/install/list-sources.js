'use strict';

// Prints the C and C++ files in and below each directory it is given, for node.gyp.

const fs = require('node:fs');

for (const dir of process.argv.slice(2)) {
  for (const name of fs.readdirSync(dir, { recursive: true, encoding: 'utf8' }).sort()) {
    if (/\.cc?$/.test(name)) console.log(`${dir}/${name}`);
  }
}
