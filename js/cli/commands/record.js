'use strict';

const fs = require('node:fs');
const path = require('node:path');

const { runChild, shareFate } = require('../child');
const { CommandError, UsageError, causeOf } = require('../errors');
const { say } = require('../messages');
const { listModules, loadModule } = require('../modules');

/**
 * @typedef {{ finish(): Promise<number | void> | number | void }} Running `finish` is awaited
 *   after the command has ended. Its exit status counts if the command's was 0.
 *
 * @typedef {object} RecordHook What a file in record-hooks/ exports.
 * @property {Record<string, import('../main').Option>} options
 * @property {(recording: { values: Record<string, any>, dir: string }) =>
 *   Promise<Running | undefined> | Running | undefined} start Called before the command starts.
 */

/** @type {RecordHook[]} */
const hooks = listModules('record-hooks').map((name) => loadModule('record-hooks', name));

/** @returns {string} Such as hitrace-20300131-140500, in local time. */
function datedName() {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  return `hitrace-${local.slice(0, 19).replace(/[-:]/g, '').replace('T', '-')}`;
}

/**
 * @param {string | undefined} wanted
 * @returns {{ dir: string, isNew: boolean }}
 */
function makeDirectory(wanted) {
  const name = wanted ?? datedName();
  for (let attempt = 1; ; attempt++) {
    const dir = attempt === 1 ? name : `${name}-${attempt}`;
    try {
      const isNew = fs.mkdirSync(dir, { recursive: true, mode: 0o700 }) !== undefined;
      fs.accessSync(dir, fs.constants.W_OK);
      if (isNew || wanted !== undefined) return { dir, isNew };
    } catch (error) {
      throw new CommandError(`cannot record into ${dir}: ${causeOf(error)}`);
    }
  }
}

/**
 * @param {string} dir
 * @param {boolean} ring
 */
function recordingEnvironment(dir, ring) {
  const register = path.join(__dirname, '..', '..', 'register.js');
  // First, so that the user's own preloads are traced too.
  const preload = `--require "${register.replace(/["\\]/g, '\\$&')}"`;
  const { NODE_OPTIONS = '', HITRACE_MODE } = process.env;
  const isPreloaded = NODE_OPTIONS.includes(preload);
  return {
    ...process.env,
    HITRACE_DIR: path.resolve(dir),
    HITRACE_MODE: ring ? 'ring' : HITRACE_MODE || 'full',
    NODE_OPTIONS: isPreloaded ? NODE_OPTIONS : `${preload} ${NODE_OPTIONS}`.trim(),
  };
}

/** @param {string} dir */
function removeIfEmpty(dir) {
  try {
    fs.rmdirSync(dir);
  } catch {
    // It holds something after all.
  }
}

/** @param {string} dir */
async function summarise(dir) {
  try {
    await require('../record-summary').printSummary(dir);
  } catch (error) {
    // The command's own exit status matters more.
    say(`cannot summarise ${dir}: ${/** @type {Error} */ (error).message}`);
  }
}

/** @type {import('../main').Command} */
module.exports = {
  summary: 'Run a command, and record it and its children',
  usage: 'hitrace record [-o DIR] [--ring] [options] -- COMMAND...',
  takesCommand: true,
  options: {
    output: {
      type: 'string',
      short: 'o',
      value: 'DIR',
      help: 'Record into this directory (default: hitrace-DATE-TIME)',
    },
    ring: { type: 'boolean', help: 'Keep only the latest events, as a flight recorder' },
    ...Object.assign({}, ...hooks.map(({ options }) => options)),
  },
  details: "The exit status is the command's. HITRACE_SIZE_KB and HITRACE_LEVEL are passed on.",

  async run({ values, positionals: command }) {
    if (!command[0]) throw new UsageError("nothing to run, as in 'hitrace record -- node app.js'");
    const { dir, isNew } = makeDirectory(values.output);
    if (fs.readdirSync(dir).some((name) => name.endsWith('.hitrace'))) {
      say(`${dir} already holds a recording; adding to it`);
    }

    const running = [];
    let fate;
    let hookStatus = 0;
    try {
      for (const hook of hooks) running.push(await hook.start({ values, dir }));
      fate = await runChild(command, recordingEnvironment(dir, values.ring)).catch((error) => {
        throw new CommandError(`cannot run ${command[0]}: ${causeOf(error)}`);
      });
    } finally {
      for (const hook of running) hookStatus = (await hook?.finish()) || hookStatus;
      if (!fate && isNew) removeIfEmpty(dir);
    }
    await summarise(dir);
    shareFate(fate);
    return fate.status || hookStatus;
  },
};
