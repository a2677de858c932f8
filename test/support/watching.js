'use strict';

// Runs programs under `hitrace/register`, and reads the report.

const path = require('node:path');
const { hitrace, root, scratchPath, start, succeeds } = require('./programs');

const reportOf = async (dir) =>
  JSON.parse((await succeeds(hitrace(['report', dir, '--json']))).stdout);

/** As `start`, for any program. Adds `dir`, and `reported`, which waits for its end. */
function startRecorded(command, args, { env, ...options } = {}) {
  const dir = scratchPath('-recording');
  const started = start(command, args, { env: { HITRACE_DIR: dir, ...env }, ...options });
  const reported = async () => ({ ...(await started.exited), dir, report: await reportOf(dir) });
  return { ...started, dir, reported };
}

function startWatched(args, { execPath = process.execPath, ...options } = {}) {
  return startRecorded(execPath, ['-r', path.join(root, 'js/register.js'), ...args], options);
}

const watched = (args, options) => startWatched(args, options).reported();

/** The innermost function of a stack that is in a file of this name. */
const functionIn = (name, stack) => stack?.find(({ file }) => file.endsWith(name))?.function;

/** Reads the report of a running program until `isReady` accepts it. */
async function reportWhen(dir, isReady) {
  for (const deadline = Date.now() + 60_000; ;) {
    const report = await reportOf(dir);
    if (isReady(report) || Date.now() > deadline) return report;
  }
}

module.exports = { functionIn, reportOf, reportWhen, startRecorded, startWatched, watched };
