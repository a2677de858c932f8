'use strict';

// Finds cmocka, or unpacks it into .cache/, which needs no root.

const fs = require('node:fs');
const path = require('node:path');
const { findProgram, installCommand } = require('../../js/install/toolchain');
const { attempt, root } = require('./shell');

const home = path.join(root, '.cache', 'cmocka');
const prefix = path.join(home, 'usr');

const isUnpacked = () => fs.existsSync(path.join(prefix, 'include', 'cmocka.h'));

function isOnSystem() {
  const args = ['-xc', '-', '-lcmocka', '-o', '/dev/null'];
  const input = '#if __has_include(<cmocka.h>)\nint main(void) { return 0; }\n#endif\n';
  return attempt('cc', args, { input, stdio: 'pipe' });
}

function unpackFromApt() {
  if (!findProgram('apt-get')) return false;
  const scratch = path.join(home, 'download');
  fs.mkdirSync(path.join(scratch, 'lists', 'partial'), { recursive: true });
  const apt = (...args) => attempt('apt-get', args, { cwd: scratch, stdio: 'ignore' });
  const download = ['download', 'libcmocka0', 'libcmocka-dev'];
  // The system's package lists may be absent or stale, and only root can refresh those.
  const ownLists = ['-o', `Dir::State::Lists=${scratch}/lists`, '-o', `Dir::Cache=${scratch}`];

  const unpacked =
    (apt(...download) || (apt(...ownLists, 'update') && apt(...ownLists, ...download))) &&
    fs
      .readdirSync(scratch)
      .filter((name) => name.endsWith('.deb'))
      .every((name) => attempt('dpkg-deb', ['--extract', path.join(scratch, name), home]));
  fs.rmSync(scratch, { recursive: true });
  return unpacked && isUnpacked();
}

/** Returns the options with which CMake finds cmocka. */
function provideCmocka() {
  if (!isUnpacked()) {
    if (isOnSystem()) return [];
    console.error('Fetching cmocka...');
    if (!unpackFromApt()) {
      const names = { apt: 'libcmocka-dev', dnf: 'libcmocka-devel', apk: 'cmocka-dev' };
      throw new Error(`the C tests need cmocka.\nInstall with: ${installCommand([names])}`);
    }
  }
  return [`-DCMAKE_PREFIX_PATH=${prefix}`];
}

module.exports = { provideCmocka };
