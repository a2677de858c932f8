'use strict';

// hiTraceChain. Once it is loaded, ids follow callbacks and promises.

const { addon } = require('../core/binding');
const { NONE, readContext, withoutChain } = require('../context/context');
const { callUnder, capture, followCallbacks, look, set } = require('../context/current');
const { ALL_FLAGS, flagsOf, isObject, toContext, toId } = require('../context/ids');
const { callInSlice, closeWithOutcome } = require('../context/outcome');
const { Stage, beginRequest, endRequest, isInRequest } = require('../context/request');
const { Action, request, requestNamed } = require('../core/requests');
const { words, number, gate, OPERAND } = require('../core/shared');
const { openRun } = require('../context/slices');
const { warnOfArgument } = require('../support/warn');

/** @typedef {typeof import('../types/chain')} Chain */

followCallbacks();

const HiTraceFlag = Object.freeze({
  DEFAULT: 0,
  INCLUDE_ASYNC: 1,
  DONOT_CREATE_SPAN: 2,
  TP_INFO: 4,
  NO_BE_INFO: 8,
  DISABLE_LOG: 16,
  DONOT_ENABLE_LOG: 16,
  FAILURE_TRIGGER: 32,
  FAULT_TRIGGER: 32,
  D2D_TP_INFO: 64,
});
const HiTraceTracepointType = Object.freeze({ CS: 0, CR: 1, SS: 2, SR: 3, GENERAL: 4 });
const HiTraceCommunicationMode = Object.freeze({ DEFAULT: 0, THREAD: 1, PROCESS: 2, DEVICE: 3 });

const RUN_FLAGS = HiTraceFlag.INCLUDE_ASYNC | HiTraceFlag.NO_BE_INFO;
const WIRE_SIZE = 16;

/** @type {(call: string, argument: string, expected: string, value: unknown) => false} */
const refuse = (call, argument, expected, value) =>
  warnOfArgument(`hiTraceChain.${call}`, argument, expected, value);

/** @type {(call: string, argument: string, value: unknown) => boolean} */
const isString = (call, argument, value) =>
  typeof value === 'string' || refuse(call, argument, 'a string', value);

/** @type {(call: string, argument: string, value: unknown, max: number) => boolean} */
const isUpTo = (call, argument, value, max) =>
  (typeof value === 'number' && value > -1 && value < max + 1) ||
  refuse(call, argument, `a number from 0 to ${max}`, value);

/** @type {(call: string, id: unknown) => boolean} */
const isIdObject = (call, id) => isObject(id) || refuse(call, 'id', 'a HiTraceId', id);

/** @type {(call: string, fn: unknown) => boolean} */
const isFunction = (call, fn) => typeof fn === 'function' || refuse(call, 'fn', 'a function', fn);

/** @type {(call: string, flag: unknown) => boolean} */
const isFlag = (call, flag) => typeof flag === 'number' || refuse(call, 'flag', 'a number', flag);

/**
 * The invalid id is legal input, but a malformed one gets a warning.
 *
 * @param {string} call
 * @param {any} id
 */
function readId(call, id) {
  const context = toContext(id);
  if (context.isValid || !isIdObject(call, id)) return context;
  try {
    if (id.chainId === 0n) return NONE;
  } catch {
    // It is malformed, then.
  }
  refuse(call, 'id', 'a HiTraceId with a 60-bit bigint chainId and 26-bit spans', id);
  return NONE;
}

/** @type {Chain['begin']} */
function begin(name, flags) {
  flags ??= HiTraceFlag.DEFAULT;
  if (!isString('begin', 'name', name) || !isUpTo('begin', 'flags', flags, ALL_FLAGS)) {
    return toId(NONE);
  }
  requestNamed(Action.BEGIN_CHAIN | (flags << 8), name);
  if (number[0] !== 1) return toId(NONE);
  const context = capture();
  beginRequest(context);
  return toId(context);
}

/** @param {import('../context/context').Context} context */
function endChain(context) {
  const current = capture();
  if (current.isOfChain(context.chainLow, context.chainHigh)) endRequest(current, Stage.RETURNED);
  context.store(OPERAND);
  request(Action.END_CHAIN);
  capture();
}

/** @type {Chain['end']} */
function end(id) {
  if (isIdObject('end', id)) endChain(toContext(id));
}

/** @type {Chain['setId']} */
function setId(id) {
  const context = readId('setId', id);
  if (context.isValid) set(context);
}

/** @type {Chain['createSpan']} */
function createSpan() {
  request(Action.CREATE_SPAN);
  return toId(readContext(words, OPERAND, capture()));
}

/** @type {Chain['tracepoint']} */
function tracepoint(mode, type, id, msg) {
  msg ??= '';
  if (!isUpTo('tracepoint', 'mode', mode, HiTraceCommunicationMode.DEVICE)) return;
  if (!isUpTo('tracepoint', 'type', type, HiTraceTracepointType.GENERAL)) return;
  if (!isString('tracepoint', 'msg', msg)) return;
  readId('tracepoint', id).store(OPERAND);
  requestNamed(Action.TRACEPOINT | (mode << 8) | (type << 16), msg);
}

/** @type {Chain['isFlagEnabled']} */
function isFlagEnabled(id, flag) {
  if (!isIdObject('isFlagEnabled', id) || !isFlag('isFlagEnabled', flag)) return false;
  return (Math.max(flagsOf(id), 0) & flag) !== 0;
}

/** @type {Chain['enableFlag']} */
function enableFlag(id, flag) {
  if (!isIdObject('enableFlag', id) || !isFlag('enableFlag', flag)) return;
  const flags = flagsOf(id);
  try {
    id.flags = flags < 0 ? 0 : (flags | flag) & ALL_FLAGS;
  } catch {
    refuse('enableFlag', 'id', 'writable', id);
  }
}

/** @type {import('../context/outcome').Finish} */
function closeRequest(slice, hasFailed, error) {
  closeWithOutcome(slice, hasFailed, error);
  endRequest(slice.context, slice.context.request?.isAwaited ? Stage.SETTLED : Stage.RETURNED);
}

/** @type {import('../context/outcome').Finish} */
function closeAndEndChain(slice, hasFailed, error) {
  closeRequest(slice, hasFailed, error);
  callUnder(slice.context, () => capture().isValid && endChain(slice.context));
}

/** @type {Chain['run']} */
function run(name, fn, flags) {
  flags ??= RUN_FLAGS;
  if (!isFunction('run', fn)) return /** @type {any} */ (undefined);
  if (!isString('run', 'name', name) || !isUpTo('run', 'flags', flags, ALL_FLAGS)) return fn();

  const outer = capture();
  const slice = openRun(name, flags);
  const { context } = slice;
  if (isInRequest(outer)) {
    if (gate[0] === 0) return callUnder(context, fn);
    return callInSlice(slice, callUnder, fn, closeWithOutcome);
  }
  // With both of these flags, ending the chain would have no effect.
  const mustEnd = (flags & RUN_FLAGS) !== RUN_FLAGS && !outer.isValid;
  beginRequest(context);
  const result = callInSlice(slice, callUnder, fn, mustEnd ? closeAndEndChain : closeRequest);
  if (context.request !== undefined) context.request.isAwaited = true;
  return result;
}

/** @type {Chain['runWith']} */
function runWith(id, fn) {
  if (!isFunction('runWith', fn)) return /** @type {any} */ (undefined);
  const context = id === undefined || id === null ? NONE : readId('runWith', id);
  return callUnder(context.isValid ? context : withoutChain(capture()), fn);
}

/** @type {Chain['bind']} */
function bind(fn) {
  if (!isFunction('bind', fn)) return fn;
  const context = look();
  /** @type {(this: unknown, ...args: unknown[]) => unknown} */
  const bound = function (...args) {
    return callUnder(context, fn, this, args);
  };
  try {
    // Express tells error handlers by their length.
    Object.defineProperty(bound, 'length', { value: fn.length });
  } catch {
    // A proxy or getter threw.
  }
  return /** @type {any} */ (bound);
}

/** @type {Chain['toBytes']} */
function toBytes(id) {
  const bytes = new Uint8Array(WIRE_SIZE);
  readId('toBytes', id).store(OPERAND);
  addon.idToBytes(bytes);
  return bytes;
}

/** @param {any} bytes */
function copyOfWireBytes(bytes) {
  try {
    if (bytes.byteLength !== WIRE_SIZE) return undefined;
    const isView = ArrayBuffer.isView(bytes);
    const view = new DataView(isView ? bytes.buffer : bytes, bytes.byteOffset, WIRE_SIZE);
    return new Uint8Array(view.buffer, view.byteOffset, WIRE_SIZE).slice();
  } catch {
    return undefined;
  }
}

/** @type {Chain['fromBytes']} */
function fromBytes(bytes) {
  const copy = copyOfWireBytes(bytes);
  if (copy === undefined) {
    refuse('fromBytes', 'bytes', '16 bytes', bytes);
    return toId(NONE);
  }
  addon.idFromBytes(copy);
  return toId(readContext(words, OPERAND));
}

/** @type {Chain} */
const hiTraceChain = {
  HiTraceFlag,
  HiTraceTracepointType,
  HiTraceCommunicationMode,
  begin,
  end,
  getId: () => toId(look()),
  setId,
  clearId: () => set(withoutChain(capture())),
  createSpan,
  tracepoint,
  isValid: (id) => flagsOf(id) >= 0,
  isFlagEnabled,
  enableFlag,
  run,
  runWith,
  bind,
  toBytes,
  fromBytes,
  inject: (carrier) => require('../context/carrier').inject(carrier),
  extract: (carrier) => require('../context/carrier').extract(carrier),
};

module.exports = { hiTraceChain, HiTraceFlag };
