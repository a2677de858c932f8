'use strict';

// `hitrace/winston`. A winston logger is a stream: behind a slow transport it formats an entry
// long after the call, under whichever request let the transport go on. So the id is taken in
// the logger's `write`, and the format only moves it into fields.

const { currentFields } = require('./api/log-fields');
const { perThread } = require('./support/per-thread');
const { warnOnce } = require('./support/warn');

/** Enumerable, since winston copies an entry for each transport and in some formats. */
const FIELDS = Symbol.for('hitrace.winston.fields');
const LOGGER_FILE = /[\\/]winston[\\/]lib[\\/]winston[\\/]logger\.js$/;

const { hooked, labelled } = perThread('winston', () => ({
  hooked: new WeakSet(),
  /** Entries that got fields from the format. A program may log one of them again. */
  labelled: new WeakSet(),
}));

/** @param {any} info */
function stamp(info) {
  const fields = currentFields();
  if (labelled.delete(info)) {
    for (const key of ['trace_id', 'span_id', 'chain_id']) delete info[key];
  }
  if (fields !== undefined && Object.getPrototypeOf(info) === Object.prototype) {
    return { ...info, [FIELDS]: fields };
  }
  // A copy would break an Error or a class's instance. If one is still waiting from an earlier
  // call, neither line can tell which id is its own.
  if (FIELDS in info) Reflect.set(info, FIELDS, undefined);
  else if (fields !== undefined) Reflect.set(info, FIELDS, fields);
  return info;
}

/** @param {any} Logger */
function hook({ prototype }) {
  if (hooked.has(prototype)) return;
  hooked.add(prototype);
  const { write } = prototype;
  /** @type {(this: unknown, info: unknown, ...rest: unknown[]) => boolean} */
  const value = function (info, ...rest) {
    const isEntry = typeof info === 'object' && info !== null;
    return write.call(this, isEntry ? stamp(info) : info, ...rest);
  };
  Object.defineProperty(prototype, 'write', { value, writable: true, configurable: true });
}

/** The class of every copy of winston that is loaded, or is within our reach. */
function findLoggerClasses() {
  const files = Object.keys(require.cache ?? {}).filter((file) => LOGGER_FILE.test(file));
  const classes = files.map((file) => require.cache[file]?.exports);
  try {
    if (classes.length === 0) classes.push(require('winston').Logger);
  } catch {
    // Winston is not our dependency.
  }
  return classes.filter((Logger) => typeof Logger?.prototype?.write === 'function');
}

/** @param {any} info */
function transform(info) {
  const fields = info[FIELDS];
  delete info[FIELDS];
  if (fields === undefined) return info;
  labelled.add(info);
  return Object.assign(info, fields);
}

/** @type {typeof import('./types/winston').format} */
function format() {
  const classes = findLoggerClasses();
  if (classes.length === 0) {
    warnOnce('winston', 'hitrace/winston adds no ids: load winston before you call format()');
  }
  classes.forEach(hook);
  return { transform };
}

module.exports = { format };
