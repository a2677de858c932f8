'use strict';

// hiAppEvent. Unlike tracing calls, these throw and reject with OpenHarmony's codes.

const { addon, unavailable } = require('../../core/binding');
const { hiTraceChain } = require('../chain');
const checks = require('./checks');
const constants = require('./constants');
const { encodeCustomParams, encodeParams, tooManyCustomParams } = require('./params');
const { AppEventPackageHolder, addWatcher, catchUp, removeWatcher } = require('./watchers');

const { Code, badValue, checkDomainAndName, expectEventType, expectType, optional } = checks;
const { failure, systemFailure } = checks;

/** @typedef {typeof import('../../types/app-event')} HiAppEvent */

const E2BIG = 7;

/** @type {(call: string, domain: string, name?: string) => Error | undefined} */
function findRefusal(call, domain, name) {
  if (unavailable !== undefined) return unavailable;
  if (!addon.appEventsAreDisabled()) return checkDomainAndName(call, domain, name);
  return failure(Code.DISABLED, call, 'events are off since configure({ disable: true })');
}

/**
 * @param {any} info
 * @param {(error: Error | undefined) => void} onDone Called later, and once.
 */
function startWrite(info, onDone) {
  const { domain, name, eventType, params } = expectType('write', 'info', 'object', info);
  expectType('write', 'domain', 'string', domain);
  expectType('write', 'name', 'string', name);
  expectEventType('write', 'eventType', eventType);
  const { json, error } = encodeParams(expectType('write', 'params', 'object', params));

  /** @type {(errno: number, dir: string) => void} */
  const onStored = (errno, dir) => {
    catchUp();
    onDone(errno === 0 ? error : systemFailure(errno, 'write', `store the event in ${dir}`));
  };
  let refusal = findRefusal('write', domain, name);
  if (refusal === undefined) {
    const errno = addon.writeAppEvent(domain, name, eventType, json, onStored);
    if (errno === 0) return;
    refusal = systemFailure(errno, 'write', 'store the event');
  }
  process.nextTick(onDone, refusal);
}

/** @type {(info: unknown, callback?: unknown) => any} */
function write(info, callback) {
  if (typeof callback === 'function') {
    return startWrite(info, (error) => {
      const answer = () => (error === undefined ? callback(null, 0) : callback(error, null));
      hiTraceChain.runWith(hiTraceChain.createSpan(), answer);
    });
  }
  /** @type {(error: Error | undefined) => void} */
  let settle = () => {};
  // Outside the executor, so that a wrong type throws.
  startWrite(info, (error) => settle(error));
  return new Promise((resolve, reject) => {
    settle = (error) => (error === undefined ? resolve(0) : reject(error));
  });
}

/** @param {string} text */
function parseStorage(text) {
  const [, digits, unit] = /^(\d{1,30})([kmgt]?)b?$/i.exec(text) ?? [];
  const size = Number(digits) * 1024 ** (unit ? 'kmgt'.indexOf(unit.toLowerCase()) + 1 : 0);
  if (size < 2 ** 63) return size;
  throw badValue(Code.MAX_STORAGE, 'configure', 'maxStorage', "a size like '10M'", text);
}

/** @type {HiAppEvent['configure']} */
function configure(config) {
  expectType('configure', 'config', 'object', config);
  const isDisabled = optional('configure', config, 'disable', 'boolean');
  const maxStorage = optional('configure', config, 'maxStorage', 'string');
  const quota = maxStorage === undefined ? undefined : parseStorage(maxStorage);
  if (unavailable !== undefined) throw unavailable;
  addon.configureAppEvents(isDisabled, quota);
}

function clearData() {
  const errno = addon.clearAppEvents() ?? 0;
  catchUp();
  if (errno !== 0) throw systemFailure(errno, 'clearData', 'delete the event files');
}

/** @type {(params: unknown, domain: string, name?: string) => Promise<any>} */
function setEventParam(params, domain, name = '') {
  const call = 'setEventParam';
  const { pairs, error } = encodeCustomParams(expectType(call, 'params', 'object', params));
  expectType(call, 'domain', 'string', domain);
  expectType(call, 'name', 'string', name);
  const refusal = findRefusal(call, domain, name || undefined) ?? error;
  if (refusal !== undefined) return Promise.reject(refusal);

  catchUp();
  const errno = addon.setCustomParams(domain, name, ...pairs);
  if (errno === 0) return Promise.resolve(0);
  return Promise.reject(
    errno === -E2BIG ? tooManyCustomParams() : systemFailure(errno, call, 'keep the values'),
  );
}

/** @type {HiAppEvent} */
const hiAppEvent = {
  ...constants,
  write,
  configure,
  clearData,
  setEventParam,
  addWatcher,
  removeWatcher,
  AppEventPackageHolder,
};

module.exports = { hiAppEvent };
