'use strict';

// The forerunner of hiAppEvent, over the same store. It answers with numbers and never throws.

const { Code } = require('../app-event/checks');
const { hiAppEvent } = require('../app-event/index');
const { isStorable } = require('../app-event/params');

const DOMAIN = 'default';
const WRONG_TYPE = -2;
const WRONG_COUNT = -3;
const WRONG_VALUE_TYPE = 3;
const WRONG_ELEMENT_TYPE = 7;
const UNKNOWN = -100;

/** @type {Record<string, number>} Above 0, the event was stored without some of its parameters. */
const RESULTS = {
  [Code.NAME]: -1,
  [Code.TYPE]: WRONG_TYPE,
  [Code.DISABLED]: -99,
  [Code.KEY]: 1,
  [Code.STRING_SIZE]: 4,
  [Code.PARAM_COUNT]: 5,
  [Code.ARRAY_LENGTH]: 6,
};

/**
 * @param {any[]} args The name, the type and the parameters.
 * @param {(result: number) => void} onDone Called later, and once.
 */
function store(args, onDone) {
  const [name, eventType, given] = args;
  if (args.length < 3) return process.nextTick(onDone, WRONG_COUNT);
  try {
    if (typeof given !== 'object' || Array.isArray(given)) throw new TypeError();
    const entries = Object.entries(given);
    const params = Object.fromEntries(entries.filter(([, value]) => isStorable(value)));
    const left = entries.findLast(([, value]) => !isStorable(value));
    const stored = !left ? 0 : Array.isArray(left[1]) ? WRONG_ELEMENT_TYPE : WRONG_VALUE_TYPE;
    hiAppEvent.write({ domain: DOMAIN, name, eventType, params }, (/** @type {any} */ error) =>
      onDone(error ? (RESULTS[error.code] ?? UNKNOWN) : stored),
    );
  } catch {
    process.nextTick(onDone, WRONG_TYPE);
  }
}

/** @param {any[]} args As for `store`, and then a callback, or a promise is returned. */
function write(...args) {
  /** @param {(error: { code: number } | undefined, result?: number) => void} answer */
  const start = (answer) => store(args, (code) => (code ? answer({ code }) : answer(undefined, 0)));
  if (typeof args[3] === 'function') return start(args[3]);
  return new Promise((resolve, reject) =>
    start((error, result) => (error ? reject(error) : resolve(result))),
  );
}

/** @param {any} config */
function configure(config) {
  try {
    hiAppEvent.configure(config);
    return true;
  } catch {
    return false;
  }
}

const { USER_LOGIN, USER_LOGOUT, DISTRIBUTED_SERVICE_START } = hiAppEvent.event;

module.exports = {
  EventType: hiAppEvent.EventType,
  Event: Object.freeze({ USER_LOGIN, USER_LOGOUT, DISTRIBUTED_SERVICE_START }),
  Param: hiAppEvent.param,
  write,
  configure,
};
