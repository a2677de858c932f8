'use strict';

// The forerunner of hiTraceMeter. It marks at level INFO, converts names, and throws.

require('../chain');
const { hiTraceMeter } = require('../meter');
const { warnOfArgument } = require('../../support/warn');

const { INFO } = hiTraceMeter.HiTraceOutputLevel;

/**
 * @param {string} call
 * @param {unknown[]} args
 * @param {string} numberName What the second argument is called.
 * @param {number} [maxCount]
 * @returns {[string, number] | undefined}
 */
function readArguments(call, args, numberName, maxCount = Infinity) {
  if (args.length < 2 || args.length > maxCount) {
    throw new Error(`bytrace.${call}: Wrong number of arguments: expected 2, got ${args.length}`);
  }
  const [name, number] = args;
  if (typeof number !== 'number') {
    warnOfArgument(`bytrace.${call}`, numberName, 'a number', number);
  } else if (typeof name === 'number') {
    return [String(Math.trunc(name)), number];
  } else if (typeof name === 'string' || name === null || name === undefined) {
    return [String(name), number];
  } else {
    warnOfArgument(`bytrace.${call}`, 'name', 'a string or a number', name);
  }
  return undefined;
}

/** @param {unknown[]} args The name, the task id, and an expected time that has no effect. */
function startTrace(...args) {
  const read = readArguments('startTrace', args, 'taskId');
  if (typeof (args[2] ?? 0) !== 'number') {
    warnOfArgument('bytrace.startTrace', 'expectedTime', 'a number', args[2]);
  } else if (read !== undefined) {
    hiTraceMeter.startAsyncTrace(INFO, ...read, '');
  }
}

/** @param {unknown[]} args */
function finishTrace(...args) {
  const read = readArguments('finishTrace', args, 'taskId');
  if (read !== undefined) hiTraceMeter.finishAsyncTrace(INFO, ...read);
}

/** @param {unknown[]} args */
function traceByValue(...args) {
  const read = readArguments('traceByValue', args, 'count', 2);
  if (read !== undefined) hiTraceMeter.traceByValue(INFO, ...read);
}

module.exports = { startTrace, finishTrace, traceByValue };
