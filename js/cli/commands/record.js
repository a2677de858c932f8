'use strict';

const fs = require('node:fs');
const path = require('node:path');

const { runChild, shareFate } = require('../child');
const { CommandError, UsageError, causeOf } = require('../errors');
const { say } = require('../messages');
const { parseSendOptions, sendOptions } = require('../send/options');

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

/** @param {Record<string, any>} values */
function sendingJob(values) {
  if (values.otlp !== undefined || values.zipkin !== undefined) return parseSendOptions(values);
  const stray = Object.keys(sendOptions).find((name) => values[name] !== undefined);
  if (stray) throw new UsageError(`--${stray} goes with --otlp or --zipkin`);
  return undefined;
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
function summarise(dir) {
  try {
    require('../report/summary').printSummary(dir);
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
    ...sendOptions,
  },
  details: "The exit status is the command's. HITRACE_SIZE_KB and HITRACE_LEVEL are passed on.",

  async run({ values, positionals: command }) {
    if (!command[0]) throw new UsageError("nothing to run, as in 'hitrace record -- node app.js'");
    const job = sendingJob(values);
    const { dir, isNew } = makeDirectory(values.output);
    if (fs.readdirSync(dir).some((name) => name.endsWith('.hitrace'))) {
      say(`${dir} already holds a recording; adding to it`);
    }

    const finishSending = job && require('../send/run').sendBeside(dir, job);
    let fate;
    let sendStatus;
    try {
      fate = await runChild(command, recordingEnvironment(dir, values.ring)).catch((error) => {
        throw new CommandError(`cannot run ${command[0]}: ${causeOf(error)}`);
      });
    } finally {
      sendStatus = await finishSending?.();
      if (!fate && isNew) removeIfEmpty(dir);
    }
    summarise(dir);
    shareFate(fate);
    return fate.status || sendStatus;
  },
};
