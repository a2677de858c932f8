'use strict';

// Reads the flags and tags of OpenHarmony's hitrace command.

const { UsageError } = require('../errors');
const { say } = require('../messages');

const LEVELS = ['Debug', 'Info', 'Critical', 'Commercial'];
const LEVEL_LETTERS = ['D', 'I', 'C', 'M'];
const TAGS = { app: 'Slices and counters', ohos: 'Chain tracepoints' };

/** Scripts written for a phone name these, which select nothing here. */
const PHONE_TAGS = `ability accesscontrol accessibility account ace animation ark binder bluetooth
  cloud commercial commonlibrary daudio dcamera deviceauth devicemanager deviceprofile dhfwk dinput
  disk distributeddatamgr dlpcre drm dsched dscreen dslm dsoftbus erofs ffrt filemanagement freq
  graphic gresource hdcd hdf hmfs huks i2c idle interconn ipa irq irqoff load mdfs membus memory
  memreclaim misc mmc msdp multimodalinput musl net notification nweb pagecache power preemptoff
  push regulators rpc samgr sched schedlt security sensors sync ufs usb useriam virse window workq
  zaudio zbinder zcamera zimage zmedia`.split(/\s+/);

const ACTIONS = [
  'trace_begin',
  'trace_dump',
  'trace_finish',
  'trace_finish_nodump',
  'trace_level',
  'get_level',
  'list_categories',
];

/**
 * @param {string} flag
 * @param {string} text
 * @param {number} amount What the text comes to, in the flag's own unit.
 * @param {number} min
 * @param {number} max
 */
function wholeNumber(flag, text, amount, min, max) {
  if (Number.isInteger(amount) && amount >= min && amount <= max) return amount;
  throw new UsageError(`${flag} takes a whole number from ${min} to ${max}, not "${text}"`);
}

/** @param {string} text */
function parseLevel(text) {
  const isIt = (/** @type {string} */ name) => name.toLowerCase() === text.toLowerCase();
  const level = Math.max(LEVELS.findIndex(isIt), LEVEL_LETTERS.findIndex(isIt));
  if (level >= 0) return level;
  const choices = [...LEVEL_LETTERS, ...LEVELS].join(', ');
  throw new UsageError(`--trace_level takes one of ${choices}, not "${text}"`);
}

/**
 * @param {string[]} tags
 * @param {boolean} isStarting
 */
function checkTags(tags, isStarting) {
  const others = tags.filter((tag) => !Object.hasOwn(TAGS, tag));
  const unknown = others.find((tag) => !PHONE_TAGS.includes(tag));
  if (unknown !== undefined) throw new UsageError(`unknown tag "${unknown}"; use app or ohos`);
  if (!isStarting) return;
  if (others.length === tags.length) throw new UsageError('name a tag, as in: hitrace -t 5 app');
  if (others.length > 0) say(`ignoring tags that only OpenHarmony has: ${others.join(', ')}`);
}

/** @param {import('../call').Call} call */
function readCaptureOptions({ addon, values, words }) {
  const [action = 'timed', second] = ACTIONS.filter((name) => values[name] !== undefined);
  if (second !== undefined) throw new UsageError(`--${action} and --${second} do not go together`);
  if (values.raw && (values.text || !['timed', 'trace_finish'].includes(action))) {
    throw new UsageError('--raw goes with -t or --trace_finish, and not with --text');
  }
  if (values.raw && values.output === undefined) throw new UsageError('--raw needs -o DIR');
  checkTags(words, action === 'timed' || action === 'trace_begin');
  if (action === 'trace_begin' && (values.output ?? values.time) !== undefined) {
    say('--trace_begin ignores -o and -t');
  }
  const { time = '5', buffer_size: size = '18432' } = values;
  return {
    action,
    seconds: wholeNumber('-t', time, addon.parseDuration(time, 1e9) / 1e9, 1, 1_000_000),
    sizeKb: wholeNumber('-b', size, addon.parseSize(size, 1024) / 1024, 256, 1_048_576),
    isRing: !values.overwrite,
    isRaw: Boolean(values.raw),
    /** @type {string | undefined} */
    output: values.output,
    level: parseLevel(values.trace_level ?? 'I'),
  };
}

module.exports = { LEVELS, TAGS, readCaptureOptions };
