'use strict';

// Node looks for a preload from the working directory. So `--import hitrace/register` would
// stop a child in another folder, or a worker after `chdir`, from starting at all. We put the
// absolute path in what they inherit.

const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { whenLoaded } = require('./builtins');

const OUR_DIR = path.join(__dirname, '..');
const FLAG = /^(--import|--require|-r)$/;
const FLAG_AND_VALUE = /^(--import|--require)=(.*)$/s;
const IN_NODE_OPTIONS = /(?<=^|\s)("?)(--import|--require|-r)\1(=| +)("?)([^\s"]+)\4(?=\s|$)/g;

/**
 * @param {string} flag
 * @param {string} specifier
 * @returns {string | undefined} Only for a preload of ours that depends on the folder.
 */
function absoluteOf(flag, specifier) {
  const name = /^hitrace\/(register|otel|ohos)$/.exec(specifier)?.[1];
  let file = name && path.join(OUR_DIR, `${name}.js`);
  try {
    if (specifier[0] === '.') file = require.resolve(path.resolve(specifier));
  } catch {
    // Node reports that itself.
  }
  if (file === undefined || path.dirname(file) !== OUR_DIR) return undefined;
  return flag === '--import' ? pathToFileURL(file).href : file;
}

/** @param {string[]} args */
function pinArguments(args) {
  return args.map((argument, at) => {
    if (FLAG.test(args[at - 1])) return absoluteOf(args[at - 1], argument) ?? argument;
    const [, flag, specifier] = FLAG_AND_VALUE.exec(argument) ?? [];
    const absolute = flag && absoluteOf(flag, specifier);
    return absolute ? `${flag}=${absolute}` : argument;
  });
}

/** @param {string} options */
function pinOptions(options) {
  return options.replace(IN_NODE_OPTIONS, (whole, _quote, flag, gap, _again, specifier) => {
    const absolute = absoluteOf(flag, specifier);
    return absolute ? `${flag}${gap}"${absolute.replace(/["\\]/g, '\\$&')}"` : whole;
  });
}

/**
 * A worker inherits the options that Node parsed at the start, unless it is given its own. It
 * refuses those that apply to the whole process, and names them.
 *
 * @param {(options: object) => object} construct
 * @param {object | undefined} options
 */
function constructWithArguments(construct, options) {
  /** @param {string[]} execArgv */
  const attempt = (execArgv) => construct({ ...options, execArgv });
  const script = process.execArgv.findIndex((flag) => /^(-e|-p|-pe|--eval|--print)$/.test(flag));
  const given = process.execArgv.toSpliced(script, script < 0 ? 0 : 2);
  try {
    return attempt(given);
  } catch (error) {
    const { code, message } = Object(error);
    if (code !== 'ERR_WORKER_INVALID_EXEC_ARGV') throw error;
    const refused = message.slice(message.indexOf(': ') + 2).split(', ');
    return attempt(given.filter((flag) => !refused.includes(flag)));
  }
}

/** @param {string} startDir */
function pinForWorkers(startDir) {
  const threads = require('node:worker_threads');
  /** @type {typeof threads.Worker} */
  const Worker = new Proxy(threads.Worker, {
    construct(target, [file, options], newTarget) {
      /** @param {object} given */
      const construct = (given) =>
        Reflect.construct(target, [file, given], newTarget === Worker ? target : newTarget);
      const inherits = options !== null && !options?.execArgv;
      if (!inherits || process.cwd() === startDir) return construct(options);
      return constructWithArguments(construct, options);
    },
  });
  Reflect.set(threads.Worker.prototype, 'constructor', Worker);
  Reflect.set(threads, 'Worker', Worker);
}

function pinPreloads() {
  const { execArgv, env } = process;
  const args = pinArguments(execArgv);
  const options = env.NODE_OPTIONS && pinOptions(env.NODE_OPTIONS);
  if (options === env.NODE_OPTIONS && args.every((flag, at) => flag === execArgv[at])) return;
  execArgv.splice(0, args.length, ...args);
  if (options) env.NODE_OPTIONS = options;
  const startDir = process.cwd();
  whenLoaded('worker_threads', () => pinForWorkers(startDir));
}

module.exports = { install: pinPreloads };
