'use strict';

// Prints the flag for TLS descriptors if the compiler has it. They make a
// thread-local almost as quick as static TLS, which dlopen can run out of.

const { spawnSync } = require('node:child_process');

const FLAG = '-mtls-dialect=gnu2';
const [compiler, ...options] = (process.env.CC || 'cc').split(/\s+/);
const probe = [...options, FLAG, '-Werror', '-fsyntax-only', '-xc', '/dev/null'];
if (spawnSync(compiler, probe).status === 0) console.log(FLAG);
