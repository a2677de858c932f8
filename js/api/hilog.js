'use strict';

// hilog. A line below the level costs one load and a branch.

const { addon, unavailable } = require('../core/binding');
const { enterCore, leaveCore } = require('../core/calls');
const { fillIn } = require('./hilog-format');
const { numberOfName } = require('../core/names');
const { perThread } = require('../support/per-thread');
const { words, gate, NAME, REQUEST } = require('../core/shared');
const { warnOfArgument, warnOnce } = require('../support/warn');

/** @typedef {typeof import('../types/hilog')} HiLog */

const { printLog, readLogSwitch } = addon;

const LogLevel = Object.freeze({ DEBUG: 3, INFO: 4, WARN: 5, ERROR: 6, FATAL: 7 });
const PreferStrategy = Object.freeze({
  UNSET_LOGLEVEL: 0,
  PREFER_CLOSE_LOG: 1,
  PREFER_OPEN_LOG: 2,
});
const { DEBUG, INFO, WARN, ERROR, FATAL } = LogLevel;
const CALLS = ['debug', 'info', 'warn', 'error', 'fatal'];
const MAX_DOMAIN = 0xffff;
const RECORD_ONLY = 1 << 24;

// The words of hitrace__log_switch, in native/core/log/log_binding.h.
const THRESHOLD = 0;
const SHOWS_PRIVATE = 1;
const HAS_LISTENER = 2;

/** @type {Record<number, number>} */
const switches = perThread('log switches', () => {
  if (unavailable !== undefined) return new Int32Array(HAS_LISTENER + 1);
  if (addon.shared !== undefined) return new Int32Array(addon.shareLogSwitches());
  return new Proxy([], { get: (_, index) => readLogSwitch(Number(index)) });
});

/** The core reads its variables at the first line, so a program can still set them. */
function readThreshold() {
  if (unavailable === undefined) return readLogSwitch(THRESHOLD);
  warnOnce('hilog', `hilog prints nothing: ${unavailable.message}`);
  return Infinity;
}

/** @type {(value: unknown, min: number, max: number) => boolean} */
const isWithin = (value, min, max) => typeof value === 'number' && value >= min && value <= max;

/** @type {(call: string, argument: string, expected: string, value: unknown) => false} */
const refuse = (call, argument, expected, value) =>
  warnOfArgument(`hilog.${call}`, argument, expected, value);

/** @type {(call: string, domain: unknown, tag: unknown, format: unknown) => void} */
function refuseLine(call, domain, tag, format) {
  if (!isWithin(domain, 0, MAX_DOMAIN)) refuse(call, 'domain', 'a number from 0 to 0xFFFF', domain);
  else if (typeof tag !== 'string') refuse(call, 'tag', 'a string', tag);
  else refuse(call, 'format', 'a string', format);
}

/** @type {(format: string, args: unknown[]) => string} */
function toMessage(format, args) {
  try {
    const values = args.length === 1 && Array.isArray(args[0]) ? args[0] : args;
    return values.length === 0 ? format : fillIn(format, values, switches[SHOWS_PRIVATE] !== 0);
  } catch {
    return format; // The list of values is a proxy that threw.
  }
}

/** @type {(level: number, domain: number, tag: string, format: string, args: unknown[]) => void} */
function print(level, domain, tag, format, args) {
  if (switches[THRESHOLD] === 0 && level < readThreshold()) return;
  if (!isWithin(domain, 0, MAX_DOMAIN) || typeof tag !== 'string' || typeof format !== 'string') {
    refuseLine(CALLS[level - DEBUG], domain, tag, format);
    return;
  }
  if (switches[HAS_LISTENER] === 0 && gate[0] === 0) return;

  send(level | (domain << 8), tag, toMessage(format, args));
}

/** @type {(request: number, tag: string, message: string) => void} */
function send(request, tag, message) {
  const numbered = numberOfName(tag);
  words[REQUEST] = request;
  words[NAME] = numbered;
  enterCore();
  if (numbered !== 0) printLog(message);
  else printLog(message, tag);
  leaveCore();
}

/**
 * Puts another logger's line in the recording. That logger has filtered and printed it.
 *
 * @type {(level: number, tag: string, message: string) => void}
 */
function recordLine(level, tag, message) {
  if (gate[0] !== 0) send(level | RECORD_ONLY, tag, message);
}

/** @type {(call: string, level: number, prefer: number) => void} */
function setLevel(call, level, prefer) {
  if (!isWithin(level, DEBUG, FATAL)) {
    refuse(call, 'level', 'a LogLevel, 3 to 7', level);
  } else if (!isWithin(prefer, 0, PreferStrategy.PREFER_OPEN_LOG)) {
    refuse(call, 'prefer', 'a PreferStrategy, 0 to 2', prefer);
  } else {
    addon.setLogLevel(level, prefer);
  }
}

/** @type {HiLog} */
const hilog = {
  LogLevel,
  PreferStrategy,
  debug(domain, tag, format, ...args) {
    if (DEBUG >= switches[THRESHOLD]) print(DEBUG, domain, tag, format, args);
  },
  info(domain, tag, format, ...args) {
    if (INFO >= switches[THRESHOLD]) print(INFO, domain, tag, format, args);
  },
  warn(domain, tag, format, ...args) {
    if (WARN >= switches[THRESHOLD]) print(WARN, domain, tag, format, args);
  },
  error(domain, tag, format, ...args) {
    if (ERROR >= switches[THRESHOLD]) print(ERROR, domain, tag, format, args);
  },
  fatal: (domain, tag, format, ...args) => print(FATAL, domain, tag, format, args),
  isLoggable(domain, tag, level) {
    if (typeof domain !== 'number' || typeof tag !== 'string' || typeof level !== 'number') {
      return /** @type {any} */ (undefined); // As in OpenHarmony.
    }
    const threshold = switches[THRESHOLD] || readThreshold();
    return isWithin(domain, 0, MAX_DOMAIN) && isWithin(level, threshold, FATAL);
  },
  setMinLogLevel: (level) => setLevel('setMinLogLevel', level, PreferStrategy.PREFER_CLOSE_LOG),
  setLogLevel: (level, prefer) => setLevel('setLogLevel', level, prefer),
};

module.exports = { hilog, recordLine };
