'use strict';

// Builds the core and the addons into build/Release.

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

const root = path.join(__dirname, '..', '..');
const nodeDir = path.join(process.execPath, '..', '..');
const hasHeaders = fs.existsSync(path.join(nodeDir, 'include/node/node_api.h'));

const { status } = spawnSync(
  process.execPath,
  [
    require.resolve('node-gyp/bin/node-gyp.js'),
    'configure',
    'build',
    '--jobs=max',
    '--loglevel=error',
    ...(hasHeaders ? [`--nodedir=${nodeDir}`] : []),
  ],
  { cwd: root, stdio: 'inherit' },
);
process.exitCode = status ?? 1;
