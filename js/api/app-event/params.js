'use strict';

// Checks an event's parameters and turns them into JSON. A value of the wrong type throws.

const { show } = require('../../support/warn');
const { Code, badKey, badValue, failure, isKey } = require('./checks');

const MAX_PARAMS = 32;
const MAX_KEY_LENGTH = 32;
const MAX_ARRAY_LENGTH = 100;
const MAX_STRING_SIZE = 8 * 1024;
const MAX_REPORT_SIZE = 1024 * 1024;
const MAX_CUSTOM_PARAMS = 64;
const MAX_CUSTOM_SIZE = 1024;

/** @type {(value: unknown) => boolean} */
const isScalar = (value) => ['string', 'number', 'boolean'].includes(typeof value);

/** @type {(value: unknown, limit: number) => boolean} */
const isLongerThan = (value, limit) =>
  typeof value === 'string' && (value.length > limit || Buffer.byteLength(value) > limit);

/** @type {(call: string, key: string, limit: number) => Error} */
const tooLong = (call, key, limit) =>
  failure(Code.STRING_SIZE, call, `the value of ${show(key)} is longer than ${limit} bytes`);

/**
 * @param {unknown} value
 * @returns {unknown} A plain copy, with one element too many if there are more than the limit.
 *   Undefined for a value of a type that cannot be stored.
 */
function copyOf(value) {
  if (isScalar(value)) return value;
  if (Array.isArray(value)) {
    const length = Math.min(value.length, MAX_ARRAY_LENGTH + 1);
    const list = Array.from({ length }, (_, index) => value[index]);
    if (list.every((item) => isScalar(item) && typeof item === typeof list[0])) return list;
  }
  return undefined;
}

/** @type {(value: unknown) => boolean} */
const isStorable = (value) => copyOf(value) !== undefined;

/** @type {(key: string, value: unknown) => unknown} */
function readValue(key, value) {
  const copy = copyOf(value);
  if (copy !== undefined) return copy;
  const rule = 'a boolean, a number, a string or an array of one of them';
  throw badValue(Code.TYPE, 'write', key, rule, value);
}

/**
 * @param {object} params
 * @returns {{ json: string, error?: Error }} What can be stored, and why some could not.
 */
function encodeParams(params) {
  const members = [];
  let count = 0;
  /** @type {(() => Error) | undefined} */
  let explain;
  for (const [key, given] of Object.entries(params)) {
    const value = readValue(key, given);
    const isList = Array.isArray(value);
    const limit = !isList && (key === 'crash' || key === 'anr') ? MAX_REPORT_SIZE : MAX_STRING_SIZE;
    const kept = isList ? value.slice(0, MAX_ARRAY_LENGTH) : [value];
    if (!isKey(key)) {
      const ranksLast = key.length > MAX_KEY_LENGTH;
      if (!ranksLast || explain === undefined) explain = () => badKey('write', key);
    } else if (kept.some((item) => isLongerThan(item, limit))) {
      explain = () => tooLong('write', key, limit);
    } else {
      if (isList && value.length > MAX_ARRAY_LENGTH) {
        const cause = `only the first ${MAX_ARRAY_LENGTH} elements of "${key}" were stored`;
        explain = () => failure(Code.ARRAY_LENGTH, 'write', cause);
      }
      if (++count <= MAX_PARAMS) members.push(`"${key}":${JSON.stringify(isList ? kept : value)}`);
    }
  }
  if (count > MAX_PARAMS) {
    const cause = `only the first ${MAX_PARAMS} of ${count} parameters were stored`;
    explain = () => failure(Code.PARAM_COUNT, 'write', cause);
  }
  return { json: `{${members.join(',')}}`, error: explain?.() };
}

/** @type {(key: string, value: unknown) => unknown} */
function readCustomValue(key, value) {
  if (isScalar(value)) return value;
  const list = Array.isArray(value) ? Array.from(value) : [];
  if (list.length > 0 && list.every((item) => typeof item === 'string')) return list;
  const rule = 'a boolean, a number, a string or an array of strings that is not empty';
  throw badValue(Code.TYPE, 'setEventParam', key, rule, value);
}

const tooManyCustomParams = () =>
  failure(Code.CUSTOM_COUNT, 'setEventParam', `a domain and name hold ${MAX_CUSTOM_PARAMS} keys`);

/**
 * @param {object} params
 * @returns {{ pairs: string[], error?: Error }} Each key, followed by its value as JSON.
 */
function encodeCustomParams(params) {
  const keys = Object.keys(params);
  const values = keys.map((key) => readCustomValue(key, Reflect.get(params, key)));
  if (keys.length > MAX_CUSTOM_PARAMS) return { pairs: [], error: tooManyCustomParams() };
  const pairs = [];
  for (const [index, key] of keys.entries()) {
    const value = values[index];
    if (!isKey(key)) return { pairs, error: badKey('setEventParam', key) };
    if (isLongerThan(Array.isArray(value) ? value.join('') : value, MAX_CUSTOM_SIZE)) {
      return { pairs, error: tooLong('setEventParam', key, MAX_CUSTOM_SIZE) };
    }
    pairs.push(key, JSON.stringify(value));
  }
  return { pairs };
}

module.exports = { encodeCustomParams, encodeParams, isStorable, tooManyCustomParams };
