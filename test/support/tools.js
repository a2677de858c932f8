'use strict';

// The system programs that tests use, beyond the compiler, binutils, make and CMake.
//
//   test('the page opens', needs('chromium'), () => spawn(tool('chromium'), ...));

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { findProgram, installCommand } = require('../../js/install/toolchain');

const LIBRARIES = path.join(__dirname, '..', 'libraries');
/** Debian keeps servers off an ordinary user's PATH. */
const SERVER_DIRS = [
  '/usr/sbin',
  ...[18, 17, 16, 15, 14, 13].map((major) => `/usr/lib/postgresql/${major}/bin`),
];

/**
 * `apt` is the Debian package that has the tool, and `conda` the packages of conda-forge.
 * `programs` are the names it goes by, if not its own. A `pinned` tool is never taken from PATH.
 * `npm` lists the folders of npm projects that are too big for the root install.
 */
const TOOLS = {
  actionlint: { conda: ['actionlint'] },
  chromium: { apt: 'chromium', programs: ['chromium', 'chromium-browser', 'google-chrome'] },
  clang: { apt: 'clang libclang-rt-dev' },
  'clang++': { apt: 'clang' },
  'g++-glibc-2.28-arm64': {
    conda: ['gxx_impl_linux-aarch64=14', 'sysroot_linux-aarch64=2.28'],
    programs: ['aarch64-conda-linux-gnu-g++'],
    pinned: true,
  },
  'g++-glibc-2.28-x64': {
    conda: ['gxx_impl_linux-64=14', 'sysroot_linux-64=2.28'],
    programs: ['x86_64-conda-linux-gnu-g++'],
    pinned: true,
  },
  git: { apt: 'git' },
  ip: { apt: 'iproute2' },
  'jaeger-all-in-one': { conda: ['jaeger-all-in-one=1.31'] },
  libraries: { npm: ['.', 'previous', 'older'].map((dir) => path.join(LIBRARIES, dir)) },
  mariadbd: { apt: 'mariadb-server-core' },
  mongod: { conda: ['mongodb=8'] },
  'musl-gcc': { apt: 'musl-tools' },
  node26: { conda: ['nodejs=26'], programs: ['node'], pinned: true },
  openssl: { apt: 'openssl' },
  'otel-tui': { conda: ['otel-tui'] },
  'pkg-config': { apt: 'pkg-config' },
  postgres: { apt: 'postgresql' },
  protoc: { apt: 'protobuf-compiler' },
  'qemu-aarch64': { apt: 'qemu-user' },
  'redis-server': { conda: ['redis-server'] },
  tmux: { apt: 'tmux' },
};

/** The directory in which test/setup/install-tools.js keeps a tool from conda-forge. */
function condaPrefix(name) {
  const cache = process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache');
  return path.join(cache, 'hitrace-test-tools', name);
}

/** Whether an npm project has the locked version of each package that it names. */
function isInstalled(project) {
  const read = (...names) => JSON.parse(fs.readFileSync(path.join(project, ...names), 'utf8'));
  const { packages } = read('package-lock.json');
  const { dependencies, devDependencies } = packages[''];
  return Object.keys({ ...dependencies, ...devDependencies })
    .map((name) => `node_modules/${name}`)
    .every(
      (dir) =>
        fs.existsSync(path.join(project, dir, 'package.json')) &&
        read(dir, 'package.json').version === packages[dir].version,
    );
}

/** The tool's path, or undefined. */
function findTool(name) {
  if (!TOOLS[name]) throw new Error(`${name} is not in the table of ${__filename}`);
  const { programs = [name], pinned, npm } = TOOLS[name];
  if (npm) return npm.every(isInstalled) ? npm[0] : undefined;
  const onPath = pinned ? [] : [...(process.env.PATH ?? '').split(path.delimiter), ...SERVER_DIRS];
  const dirs = [path.join(condaPrefix(name), 'bin'), ...onPath];
  return programs.map((program) => findProgram(program, dirs)).find(Boolean);
}

function describeMissing(name) {
  const { apt } = TOOLS[name];
  const command = apt ? installCommand([{ apt }]) : `node test/setup/install-tools.js ${name}`;
  return `${name} is missing. Install with: ${command}`;
}

/** The tool's path. Throws if it is missing. */
function tool(name) {
  const found = findTool(name);
  if (!found) throw new Error(describeMissing(name));
  return found;
}

/**
 * Options for `test` or `describe` that skip it if a tool is missing. test/run.js lists these
 * skips when it ends. Under its --strict, a missing tool is a failure instead.
 */
function needs(...names) {
  const missing = names.filter((name) => !findTool(name)).map(describeMissing);
  if (missing.length === 0) return {};
  if (process.env.TEST_STRICT) throw new Error(missing.join('\n'));
  if (process.env.TEST_SKIP_LOG) {
    fs.appendFileSync(process.env.TEST_SKIP_LOG, `${missing.join('\n')}\n`);
  }
  return { skip: missing.join('; ') };
}

module.exports = { TOOLS, condaPrefix, findTool, isInstalled, needs, tool };
