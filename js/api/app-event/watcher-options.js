'use strict';

// Checks the argument of addWatcher in full, so that a bad one registers nothing.

const checks = require('./checks');

const { Code, DOMAIN_RULE, badValue, expectEventType, expectType, isDomain, optional } = checks;
const CALL = 'addWatcher';

/**
 * @typedef {{ domain: string, eventTypes: number[], names: string[] }} Filter
 *
 * @typedef {object} WatcherOptions
 * @property {string} name
 * @property {Filter[]} filters
 * @property {{ row: number, size: number, timeOut: number }} condition
 * @property {import('../../types/app-event').Watcher['onTrigger']} onTrigger
 * @property {import('../../types/app-event').Watcher['onReceive']} onReceive
 */

/** @type {(call: string, watcher: any) => string} */
function readWatcherName(call, watcher) {
  const { name } = expectType(call, 'watcher', 'object', watcher);
  expectType(call, 'name', 'string', name);
  if (!isDomain(name)) throw badValue(Code.WATCHER_NAME, call, 'name', DOMAIN_RULE, name);
  return name;
}

/** @type {(object: object, key: string) => unknown[]} */
const readList = (object, key) => Array.from(optional(CALL, object, key, 'array') ?? []);

/** @type {(given: unknown) => Filter} */
function readFilter(given) {
  const filter = expectType(CALL, 'appEventFilters[]', 'object', given);
  const domain = expectType(CALL, 'domain', 'string', filter.domain);
  if (!isDomain(domain)) throw badValue(Code.FILTER_DOMAIN, CALL, 'domain', DOMAIN_RULE, domain);
  return {
    domain,
    eventTypes: readList(filter, 'eventTypes').map((type) =>
      expectEventType(CALL, 'eventTypes[]', type),
    ),
    names: readList(filter, 'names').map((name) => expectType(CALL, 'names[]', 'string', name)),
  };
}

/** @type {(condition: object, key: string, code: string) => number} */
function readLimit(condition, key, code) {
  const limit = optional(CALL, condition, key, 'number') ?? 0;
  if (!(limit >= 0)) throw badValue(code, CALL, key, '0 or more', limit);
  return Math.trunc(limit);
}

/** @type {(watcher: any) => WatcherOptions} */
function readWatcherOptions(watcher) {
  const name = readWatcherName(CALL, watcher);
  const condition = optional(CALL, watcher, 'triggerCondition', 'object') ?? {};
  return {
    name,
    filters: readList(watcher, 'appEventFilters').map(readFilter),
    condition: {
      row: readLimit(condition, 'row', Code.ROW),
      size: readLimit(condition, 'size', Code.SIZE),
      timeOut: readLimit(condition, 'timeOut', Code.TIME_OUT),
    },
    onTrigger: optional(CALL, watcher, 'onTrigger', 'function'),
    onReceive: optional(CALL, watcher, 'onReceive', 'function'),
  };
}

module.exports = { readWatcherName, readWatcherOptions };
