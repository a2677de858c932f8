'use strict';

// Runs the layer check, and ESLint, tsc, clang-format and clang-tidy on the named files and
// directories, or on all.

const { execFile, execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');

const root = path.join(__dirname, '..');

/** Files that git has or would take, relative to the root. */
function listFiles(paths) {
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--'];
  const absolute = paths.map((name) => path.resolve(name));
  const absent = absolute.find((name) => !fs.existsSync(name));
  if (absent) throw new Error(`${absent} does not exist`);
  return execFileSync('git', [...args, ...absolute], { cwd: root, encoding: 'utf8' })
    .split('\0')
    .filter((file) => file && fs.existsSync(path.join(root, file)));
}

function compilerFlags(file) {
  const systemDirs = [
    path.join(process.execPath, '../../include/node'),
    require('node-addon-api').include_dir,
  ];
  return [
    ...(file.endsWith('.c') ? ['-std=c11', '-D_GNU_SOURCE='] : ['-std=c++17']),
    '-Wall',
    '-Wextra',
    // At its default of 225,000 steps a function, the analyser takes a quarter of CI's time.
    ...['-Xclang', '-analyzer-config', '-Xclang', 'max-nodes=30000'],
    '-DNAPI_VERSION=8',
    '-DNAPI_DISABLE_CPP_EXCEPTIONS',
    '-DNODE_GYP_MODULE_NAME=addon',
    ...['native', 'native/include', 'test/native'].map((dir) => `-I${dir}`),
    ...systemDirs.flatMap((dir) => ['-isystem', path.resolve(dir)]),
  ];
}

/** Each job is a command line. The slowest come first, so that the cores finish together. */
function planJobs(files, fix) {
  const matching = (pattern) => files.filter((file) => pattern.test(file));
  const npmTool = (script) => [process.execPath, path.join(root, 'node_modules', script)];
  const tsc = (config) => [...npmTool('typescript/bin/tsc'), '-p', `.config/${config}`];
  const scripts = matching(/\.[cm]?js$/);
  const sources = matching(/\.(c|cc|cpp|h|hpp)$/);
  const jobs = [[process.execPath, 'test/layers.js']];

  if (matching(/^js\/(?!tools\/view\/page\/).*[jt]s$/).length) jobs.push(tsc('tsconfig.json'));
  if (matching(/^js\/tools\/view\/page\/.*[jt]s$/).length) jobs.push(tsc('tsconfig.page.json'));
  if (scripts.length) {
    const options = ['-c', '.config/eslint.config.js', ...(fix ? ['--fix'] : [])];
    jobs.push([...npmTool('eslint/bin/eslint.js'), ...options, ...scripts]);
  }
  for (const file of [...matching(/\.(cc|cpp)$/), ...matching(/\.c$/)]) {
    jobs.push(['clang-tidy', '--quiet', file, '--', ...compilerFlags(file)]);
  }
  if (sources.length) {
    jobs.push(['clang-format', ...(fix ? ['-i'] : ['--dry-run', '--Werror']), ...sources]);
  }
  return jobs;
}

/** Resolves to whether the job passed, and shows its output if it did not. */
function runJob([command, ...args]) {
  return new Promise((resolve) => {
    execFile(command, args, { cwd: root, maxBuffer: Infinity }, (error, stdout, stderr) => {
      if (error?.code === 'ENOENT') {
        console.error(`${command} is missing. Install it with: sudo apt-get install ${command}`);
      } else if (error) {
        process.stderr.write(stdout + stderr.replace(/^\d+ warnings? generated\.\n/gm, ''));
      }
      resolve(!error);
    });
  });
}

async function main() {
  const { values, positionals } = parseArgs({
    options: { fix: { type: 'boolean' } },
    allowPositionals: true,
  });
  const files = listFiles(positionals);
  const jobs = planJobs(files, values.fix);
  const results = [];
  const work = async () => {
    while (jobs.length) results.push(await runJob(jobs.shift()));
  };
  await Promise.all(Array.from({ length: os.availableParallelism() }, work));

  const failed = results.filter((passed) => !passed).length;
  console.log(`lint: ${failed} of ${results.length} checks failed, on ${files.length} files`);
  process.exitCode = failed ? 1 : 0;
}

main().catch((error) => {
  console.error(`lint: ${error.message}\nUsage: node test/lint.js [--fix] [FILE...]`);
  process.exitCode = 2;
});
