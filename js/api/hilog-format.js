'use strict';

// Fills in a hilog format. A masked value is never looked at.

/** HITRACE__MAX_MESSAGE_SIZE, and enough to show that there was more. */
const MAX_LENGTH = 4100;
const MAX_CACHED_FORMATS = 1024;
const MAX_CACHED_LENGTH = 512;

// Whatever has a privacy marker takes an argument, even with a misspelt marker or a letter that
// hilog does not have. Otherwise that argument would meet the next placeholder's marker.
const PLACEHOLDER = /%%|%[disoO]|%\{[a-zA-Z]{1,16}\}(?:[-+#\d.]*[a-zA-Z])?/g;
const ANY_PLACEHOLDER = new RegExp(`${PLACEHOLDER.source}|%[-+#\\d.]*[a-zA-Z]`, 'g');

/**
 * @typedef {object} Placeholder
 * @property {string} before The text since the one before it.
 * @property {string} after The rest of the format, as it is.
 * @property {boolean} isPublic
 * @property {boolean} wantsJson
 */

/** @type {Map<string, Placeholder[]>} */
const cache = new Map();

/**
 * @param {string} format
 * @param {RegExp} pattern
 */
function parse(format, pattern = PLACEHOLDER) {
  /** @type {Placeholder[]} */
  const placeholders = [];
  let before = '';
  let end = 0;
  for (const { 0: text, index = 0 } of format.matchAll(pattern)) {
    before += format.slice(end, index);
    end = index + text.length;
    if (text === '%%') {
      before += '%';
    } else {
      const isPublic = text.startsWith('%{public}');
      const wantsJson = /o$/i.test(text);
      placeholders.push({ before, after: format.slice(end), isPublic, wantsJson });
      before = '';
    }
  }
  return placeholders;
}

/** @param {string} format */
function parseAndKeep(format) {
  if (format.length > MAX_CACHED_LENGTH) return parse(format);
  if (cache.size === MAX_CACHED_FORMATS) cache.clear();
  // A copy, since `format` may be a slice that pins a huge string.
  const copy = format.split('').join('');
  const placeholders = parse(copy);
  cache.set(copy, placeholders);
  return placeholders;
}

/**
 * A `%f` or `%j` takes no value in OpenHarmony. But values to spare show that one was meant for
 * it, and that one must not slip into a public placeholder.
 *
 * @param {string} format
 * @param {number} valueCount
 */
function placeholdersOf(format, valueCount) {
  const placeholders = cache.get(format) ?? parseAndKeep(format);
  const mayLeak = valueCount > placeholders.length && placeholders.some((one) => one.isPublic);
  return mayLeak ? parse(format, ANY_PLACEHOLDER) : placeholders;
}

/**
 * A DOMException is no native error on Node 20, and another realm's is no instance.
 *
 * @param {unknown} value
 * @returns {value is Error}
 */
const isError = (value) =>
  value instanceof Error || require('node:util').types.isNativeError(value);

/**
 * JSON leaves out an error's name and message, which are not enumerable.
 *
 * @param {object} value
 */
function toJson(value) {
  /** @type {(key: string, part: any) => unknown} */
  const showErrors = (_key, part) =>
    typeof part === 'object' && isError(part)
      ? Object.assign({ name: part.name, message: part.message }, part)
      : part;
  return String(JSON.stringify(value, showErrors));
}

/**
 * @param {object} value
 * @param {boolean} wantsJson
 */
function renderObject(value, wantsJson) {
  const { inspect } = require('node:util');
  try {
    return !wantsJson && isError(value) ? String(value) : toJson(value);
  } catch {
    // It has a cycle, a bigint or a getter that throws.
    return inspect(value, { breakLength: Infinity, compact: true });
  }
}

/**
 * @param {unknown} value
 * @param {boolean} wantsJson
 */
function render(value, wantsJson) {
  if (typeof value === 'number') return `${value}`;
  let text;
  try {
    const isObject = (typeof value === 'object' && value !== null) || typeof value === 'function';
    text = isObject ? renderObject(value, wantsJson) : String(value);
  } catch {
    return '<unprintable>';
  }
  return text.length > MAX_LENGTH ? text.slice(0, MAX_LENGTH) : text;
}

/**
 * As in OpenHarmony, what follows the last argument's placeholder is copied as it is, `%%` too.
 *
 * @param {string} format
 * @param {unknown[]} values At least one.
 * @param {boolean} showsPrivate
 */
function fillIn(format, values, showsPrivate) {
  const placeholders = placeholdersOf(format, values.length);
  const count = Math.min(placeholders.length, values.length);
  let message = '';
  for (let index = 0; index < count && message.length < MAX_LENGTH; index++) {
    const { before, isPublic, wantsJson } = placeholders[index];
    message += before + (isPublic || showsPrivate ? render(values[index], wantsJson) : '<private>');
  }
  const rest = count === 0 ? format : placeholders[count - 1].after;
  return message + (count < values.length ? rest.replaceAll('%%', '%') : rest);
}

module.exports = { fillIn };
