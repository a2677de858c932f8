'use strict';

// A slice for each child's life, and its TRACEPARENT. Only the program's name is recorded.

const childProcess = require('node:child_process');
const { basename } = require('node:path');
const { getSystemErrorName } = require('node:util');
const { capture } = require('../../context/current');
const { Field } = require('../../core/requests');
const { SliceKind, close, openChild } = require('../../context/slices');
const { replace } = require('../patch');
const { lifeSlices } = require('../messages/note');
const { envFor, noteInherited, pairsFor } = require('./environment');

/** @typedef {import('../../context/slices').Slice} Slice */

/** @param {string} file */
function openSpawn(file) {
  if (!capture().includesAsync) return undefined;
  // A command line that was passed as a file name still has private arguments.
  return openChild(`spawn ${basename(file.split(/\s/, 1)[0])}`, SliceKind.CLIENT);
}

/**
 * @param {Slice} slice
 * @param {{ pid?: number, status?: number | null, signal?: string | null, code?: unknown }} end
 *   Not an error's message, which quotes the command line.
 */
function closeSpawn(slice, { pid, status, signal, code }) {
  let cause;
  if (typeof code === 'string') cause = code;
  else if (signal) cause = `killed by ${signal}`;
  else if (status) cause = `exit status ${status}`;
  const attributes = ['process.pid', pid || undefined, 'process.exit.code', status ?? undefined];
  close(slice, cause !== undefined, [Field.ERROR, cause, ...attributes]);
}

/**
 * Uses no listener: the app can see and remove those, and one for 'error' hides the error.
 *
 * @param {any} child
 * @param {Slice} slice
 */
function closeAtExit(child, slice) {
  const handle = child._handle;
  const { onexit } = handle;
  handle.onexit = (/** @type {number} */ status, /** @type {string} */ signal) => {
    if (status < 0) closeSpawn(slice, { code: getSystemErrorName(status) });
    else closeSpawn(slice, { pid: child.pid, status: signal ? null : status, signal });
    return onexit.call(handle, status, signal);
  };
}

/** Every async form ends here, with options that Node has checked and copied. */
function traceAsyncForms() {
  replace(
    childProcess.ChildProcess.prototype,
    'spawn',
    (spawn) =>
      function (options) {
        if (typeof options?.file !== 'string' || !Array.isArray(options.envPairs)) {
          return spawn.call(this, options);
        }
        const slice = openSpawn(options.file);
        options.envPairs = pairsFor(options.envPairs, slice);
        if (slice === undefined) return spawn.call(this, options);
        try {
          const result = spawn.call(this, options);
          closeAtExit(this, slice);
          lifeSlices.set(this, slice);
          return result;
        } catch (error) {
          closeSpawn(slice, { code: Object(error).code ?? 'not started' });
          throw error;
        }
      },
  );
}

/** @param {unknown} value */
const isOptions = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

/**
 * @param {'spawnSync' | 'execFileSync' | 'execSync'} form
 * @param {unknown[]} args
 * @returns {number} Where the options are or would go, or -1 for a call that Node refuses.
 */
function placeOfOptions(form, args) {
  if (typeof args[0] !== 'string') return -1;
  if (form === 'execSync') return typeof args[1] === 'function' ? -1 : 1;
  if (isOptions(args[1])) return 1;
  if (!Array.isArray(args[1]) && args[1] !== undefined && args[1] !== null) return -1;
  const isLeftOut = args[2] === undefined || (args[2] === null && form === 'execFileSync');
  return isLeftOut || isOptions(args[2]) ? 2 : -1;
}

/** @param {'spawnSync' | 'execFileSync' | 'execSync'} form */
function traceSyncForm(form) {
  replace(
    childProcess,
    form,
    (run) =>
      function (...args) {
        const place = placeOfOptions(form, args);
        if (place < 0) return Reflect.apply(run, this, args);
        const options = { __proto__: null, ...args[place] };
        const shell = typeof options.shell === 'string' ? options.shell : 'sh';
        const slice = openSpawn(form === 'execSync' || options.shell ? shell : args[0]);
        let end = {};
        try {
          const env = envFor(options.env || process.env, slice);
          if (env !== undefined) args[place] = { ...options, env };
          const result = Reflect.apply(run, this, args);
          end = form === 'spawnSync' ? { ...result, code: result.error?.code } : { status: 0 };
          return result;
        } catch (error) {
          end = Object(error);
          throw error;
        } finally {
          if (slice !== undefined) closeSpawn(slice, end);
        }
      },
  );
}

/** @param {string | undefined} inherited The TRACEPARENT that this process was started with. */
function traceSpawns(inherited) {
  noteInherited(inherited);
  traceAsyncForms();
  traceSyncForm('spawnSync');
  traceSyncForm('execFileSync');
  traceSyncForm('execSync');
}

module.exports = { traceSpawns };
