'use strict';

// The packages of test/libraries, which are installed on demand. A test that uses them says
// `needs('libraries')`.

const fs = require('node:fs');
const path = require('node:path');
const { scratchPath } = require('./programs');
const { TOOLS, findTool, needs, tool } = require('./tools');

const [current, previous, older] = TOOLS.libraries.npm;
const PROJECTS = { current, previous, older };
/** Every library is there in these. 'older' has a few from before their diagnostics channels. */
const VERSIONS = ['current', 'previous'];

/** The folder of a package, in one of those versions. */
const packageDir = (name, version = 'current') =>
  fs.realpathSync(path.join(PROJECTS[version], 'node_modules', name));

/**
 * Makes a folder in which the named packages resolve in that version, and so do `hitrace` and the
 * root's packages. `files` maps names to their text, or to a function that uses nothing around it.
 */
function appWith(names, version = 'current', files = {}) {
  const dir = scratchPath('-app');
  const place = (...parts) => {
    const file = path.join(dir, ...parts);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    return file;
  };
  for (const name of names) fs.symlinkSync(packageDir(name, version), place('node_modules', name));
  for (const [name, source] of Object.entries(files)) {
    fs.writeFileSync(place(name), typeof source === 'function' ? `(${source})();` : source);
  }
  return dir;
}

/** Whether this Node is older than one of the packages asks for. */
function isNodeTooOld(names, version) {
  const [major, minor] = process.versions.node.split('.').map(Number);
  return names.some((name) => {
    const { engines } = require(path.join(packageDir(name, version), 'package.json'));
    const [, leastMajor = 0, leastMinor = 0] = /(\d+)(?:\.(\d+))?/.exec(engines?.node) ?? [];
    return (major - leastMajor || minor - leastMinor) < 0;
  });
}

/** As `needs`, for the packages, the newest Node if they ask for it, and other `tools`. */
function needsLibraries(names, version, ...tools) {
  const needsNewest = findTool('libraries') && isNodeTooOld(names, version);
  return needs('libraries', ...(needsNewest ? ['node26'] : []), ...tools);
}

/** The Node that runs these packages: this one, or else the newest. */
const nodeFor = (names, version) =>
  isNodeTooOld(names, version) ? tool('node26') : process.execPath;

module.exports = { VERSIONS, appWith, needsLibraries, nodeFor, packageDir };
