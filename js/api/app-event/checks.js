'use strict';

// hiAppEvent's rules for names and values, and its errors.

const { explainErrno } = require('../../support/errno');
const { show } = require('../../support/warn');

const Code = Object.freeze({
  TYPE: '401',
  DISABLED: '11100001',
  DOMAIN: '11101001',
  NAME: '11101002',
  PARAM_COUNT: '11101003',
  STRING_SIZE: '11101004',
  KEY: '11101005',
  ARRAY_LENGTH: '11101006',
  CUSTOM_COUNT: '11101007',
  WATCHER_NAME: '11102001',
  FILTER_DOMAIN: '11102002',
  ROW: '11102003',
  SIZE: '11102004',
  TIME_OUT: '11102005',
  MAX_STORAGE: '11103001',
  HOLDER_LIMIT: '11104001',
});

const DOMAIN_RULE =
  'up to 32 letters, digits and underscores, starting with a letter and not ending in _';
const NAME_RULE =
  'letters, digits and underscores, starting with a letter or $ and not ending in _';

/** @type {(text: string) => boolean} */
const isDomain = (text) => text.length <= 32 && /^[a-z](\w*[a-z\d])?$/i.test(text);

/** @type {(text: string) => boolean} */
const isKey = (text) => text.length <= 32 && /^[a-z$](\w*[a-z\d])?$/i.test(text);

/** @type {(text: string) => boolean} */
const isName = (text) =>
  text.length <= 48 && /^(hiappevent\.)?[a-zA-Z$](\w*[a-zA-Z\d])?$/.test(text);

/** @type {(value: any) => boolean} */
const isEventType = (value) => Number.isInteger(value) && value >= 1 && value <= 4;

/** @type {(code: string, call: string, cause: string) => Error & { code: string }} */
const failure = (code, call, cause) =>
  Object.assign(new Error(`hiAppEvent.${call}: ${cause}`), { code });

/** @type {(code: string, call: string, argument: string, rule: string, value: unknown) => Error} */
const badValue = (code, call, argument, rule, value) =>
  failure(code, call, `${show(argument)} must be ${rule}, got ${show(value)}`);

/**
 * Throws 401 unless `value` is of `type`.
 *
 * @param {string} call
 * @param {string} argument
 * @param {'string' | 'number' | 'boolean' | 'function' | 'object' | 'array'} type
 * @param {unknown} value
 * @returns {any} `value`
 */
function expectType(call, argument, type, value) {
  const found = Array.isArray(value) ? 'array' : typeof value;
  if (found === type && value !== null) return value;
  throw badValue(Code.TYPE, call, argument, `${/^[ao]/.test(type) ? 'an' : 'a'} ${type}`, value);
}

/**
 * As expectType, for a property that may be absent. One that holds `undefined` is not.
 *
 * @type {(call: string, object: any, key: string, type: Parameters<expectType>[2]) => any}
 */
const optional = (call, object, key, type) =>
  key in object ? expectType(call, key, type, object[key]) : undefined;

/** @type {(call: string, argument: string, value: unknown) => number} */
function expectEventType(call, argument, value) {
  if (isEventType(value)) return Number(value);
  throw badValue(Code.TYPE, call, argument, 'an EventType, 1 to 4', value);
}

/**
 * @param {string} call
 * @param {string} domain
 * @param {string} [name]
 * @returns {Error | undefined}
 */
function checkDomainAndName(call, domain, name) {
  if (!isDomain(domain)) return badValue(Code.DOMAIN, call, 'domain', DOMAIN_RULE, domain);
  if (name === undefined || isName(name)) return undefined;
  return badValue(Code.NAME, call, 'name', `up to 48 ${NAME_RULE}`, name);
}

/** @type {(call: string, key: string) => Error} */
const badKey = (call, key) =>
  failure(Code.KEY, call, `the key ${show(key)} must be up to 32 ${NAME_RULE}`);

/**
 * @param {number} errno Negative.
 * @param {string} call
 * @param {string} action
 */
function systemFailure(errno, call, action) {
  const { code, cause } = explainErrno(errno);
  const why =
    code === 'EDESTADDRREQ' ? 'HITRACE_EVENT_DIR, XDG_STATE_HOME and HOME are unset' : cause;
  return failure(code, call, `cannot ${action}: ${why}`);
}

module.exports = {
  Code,
  DOMAIN_RULE,
  badKey,
  badValue,
  checkDomainAndName,
  expectEventType,
  expectType,
  failure,
  isDomain,
  isKey,
  optional,
  systemFailure,
};
