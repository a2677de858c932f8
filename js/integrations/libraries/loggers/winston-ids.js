'use strict';

// A winston logger is a stream: behind a slow transport it formats an entry long after the call,
// under whichever request let the transport go on. So the id is taken in the logger's `write`,
// and only moved into fields later.

const { currentFields } = require('../../../api/log-fields');
const { capture } = require('../../../context/current');
const { isMuted } = require('../../../context/slices');
const { perThread } = require('../../../support/per-thread');

/** Enumerable, since winston copies an entry for each transport and in some formats. */
const FIELDS = Symbol.for('hitrace.winston.fields');

const { hooked, labelled, contexts } = perThread('winston', () => ({
  hooked: new WeakSet(),
  /** Entries that got fields from us. A program may log one of them again. */
  labelled: new WeakSet(),
  /** @type {WeakMap<object, import('../../../context/context').Context>} By an entry's FIELDS. */
  contexts: new WeakMap(),
}));

/** @param {any} info */
function stamp(info) {
  // A line of an ignored request has no ids, but must still be known as one.
  const fields = isMuted(capture()) ? {} : currentFields();
  if (fields !== undefined) contexts.set(fields, capture());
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
function stampEntries({ prototype }) {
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

/** @param {any} info Gets the fields that it was stamped with. */
function label(info) {
  const fields = info[FIELDS];
  delete info[FIELDS];
  if (fields === undefined) return info;
  labelled.add(info);
  return Object.assign(info, fields);
}

/** @param {any} info One that is stamped and not yet labelled. */
const contextOf = (info) => contexts.get(info[FIELDS]);

module.exports = { contextOf, label, stampEntries };
