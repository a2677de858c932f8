'use strict';

// Tells the core of the work that Node gives to libuv's threads.

const { syncBuiltinESMExports } = require('node:module');
const { addon } = require('../../core/binding');
const { callUnder, capture } = require('../../context/current');
const { SliceKind, close, openUnder } = require('../../context/slices');
const { enterCore, leaveCore } = require('../../core/calls');
const { gate } = require('../../core/shared');
const { whenLoaded } = require('../builtins');
const { precede } = require('./unseen-call');

/** As hitrace__pool_work. */
const LONG = 0;
const SHORT = 1;
const STEPS = 2;
/** As LONG, for work that is slow by design and so is worth a slice of its own. */
const SLOW = 3;

// Left out are the functions that only call others of these, as fs.writeFile does.
const FILE_CALLS =
  'access chmod chown copyFile link lstat mkdir mkdtemp open opendir readdir readlink rename ' +
  'rmdir stat statfs symlink unlink utimes';
const DESCRIPTOR_CALLS = 'close fdatasync fstat fsync ftruncate read readv write writev';
const SLOW_CRYPTO_CALLS = 'argon2 checkPrime generateKeyPair generatePrime pbkdf2 scrypt';

/**
 * @param {string} name
 * @param {number} work
 * @returns {(() => void) | undefined} What to call when the work is over.
 */
function enter(name, work) {
  if (work === SLOW) return enterInSlice(name);
  enterCore();
  let job = addon.enterPool(name, work);
  leaveCore();
  if (job === undefined) return undefined;
  return () => {
    if (job !== undefined) addon.leavePool(job);
    job = undefined;
  };
}

/** @param {string} name */
function enterInSlice(name) {
  const caller = capture();
  if (!caller.isValid) return enter(name, LONG);
  const slice = openUnder(caller, name, SliceKind.INTERNAL);
  const leave = callUnder(slice.context, enter, undefined, [name, LONG]);
  return () => {
    leave?.();
    close(slice, false);
  };
}

const wrappers = new WeakSet();

/** @typedef {(original: Function, name: string, work: number) => Function} Style */

/** @type {Style} */
const withCallback = (original, name, work) =>
  /** @this {unknown} */
  function (/** @type {any[]} */ ...args) {
    const last = args.length - 1;
    const leave = gate[0] !== 0 && typeof args[last] === 'function' ? enter(name, work) : undefined;
    if (leave === undefined) return Reflect.apply(original, this, args);
    args[last] = precede(args[last], leave);
    let hasReturned = false;
    try {
      const result = Reflect.apply(original, this, args);
      hasReturned = true;
      return result;
    } finally {
      if (!hasReturned) leave();
    }
  };

/** @type {Style} */
const withPromise = (original, name, work) =>
  /** @this {unknown} */
  function (/** @type {any[]} */ ...args) {
    const leave = gate[0] !== 0 ? enter(name, work) : undefined;
    if (leave === undefined) return Reflect.apply(original, this, args);
    let promise;
    try {
      promise = Reflect.apply(original, this, args);
    } finally {
      if (!(promise instanceof Promise)) leave();
    }
    // The new promise rejects in its place, so an unhandled rejection is still one.
    return promise instanceof Promise ? promise.finally(leave) : promise;
  };

/**
 * @param {any} owner
 * @param {string} keys
 * @param {(key: string) => string} nameOf
 * @param {Style} style
 * @param {number} work
 */
function watch(owner, keys, nameOf, style, work) {
  for (const key of keys.split(' ')) {
    const { value, writable } = Object.getOwnPropertyDescriptor(owner ?? {}, key) ?? {};
    if (typeof value !== 'function' || !writable || wrappers.has(value)) continue;
    // Its properties include those that util.promisify looks for.
    const properties = Object.getOwnPropertyDescriptors(value);
    owner[key] = Object.defineProperties(style(value, nameOf(key), work), properties);
    wrappers.add(owner[key]);
  }
}

/** @param {string} module */
const named = (module) => (/** @type {string} */ key) => `${module}.${key}`;

/**
 * For what Node loads inside a getter, such as `fs.promises`. Reading it again from in there
 * crashes V8, so that has to wait.
 *
 * @param {string} name
 * @param {() => void} task
 */
function soonAfterLoaded(name, task) {
  whenLoaded(name, () => void Promise.resolve().then(task));
}

function watchFilePromises() {
  const { promises } = require('node:fs');
  watch(promises, `${FILE_CALLS} realpath`, named('fs'), withPromise, SHORT);
  watch(promises, 'appendFile readFile truncate writeFile', named('fs'), withPromise, STEPS);
}

function watchFiles() {
  const fs = require('node:fs');
  watch(fs, `${FILE_CALLS} ${DESCRIPTOR_CALLS}`, named('fs'), withCallback, SHORT);
  watch(fs, 'readFile', named('fs'), withCallback, STEPS);
  // A program that is being recorded may take the functions out of it at once.
  if (gate[0] !== 0) return watchFilePromises();
  whenLoaded('fs/promises', watchFilePromises);
  soonAfterLoaded('internal/fs/promises', watchFilePromises);
}

function watchLookups() {
  /** @type {(owner: object, style: Style) => void} */
  const watchIn = (owner, style) =>
    watch(owner, 'lookup lookupService', named('dns'), style, SHORT);
  whenLoaded('dns', () => watchIn(require('node:dns'), withCallback));
  whenLoaded('dns/promises', () => watchIn(require('node:dns/promises'), withPromise));
  soonAfterLoaded('internal/dns/promises', () =>
    watchIn(require('node:dns').promises, withPromise),
  );
}

/** Every kind of compression, as a stream or in one call, goes through one method. */
function watchCompression() {
  const { Gzip } = require('node:zlib');
  let base = Gzip.prototype;
  while (base !== null && !Object.hasOwn(base, '_transform')) base = Object.getPrototypeOf(base);
  watch(base, '_transform', () => 'zlib', withCallback, STEPS);
}

function watchCrypto() {
  const crypto = require('node:crypto');
  watch(crypto, SLOW_CRYPTO_CALLS, named('crypto'), withCallback, SLOW);
  watch(crypto, 'generateKey hkdf sign verify', named('crypto'), withCallback, LONG);
  watch(crypto, 'randomBytes randomFill', named('crypto'), withCallback, SHORT);
}

function watchWebCrypto() {
  const subtle = Reflect.get(globalThis, 'SubtleCrypto')?.prototype;
  const nameOf = named('crypto.subtle');
  watch(subtle, 'deriveBits deriveKey generateKey', nameOf, withPromise, SLOW);
  watch(subtle, 'decrypt digest encrypt sign verify', nameOf, withPromise, LONG);
}

function install() {
  watchFiles();
  watchLookups();
  whenLoaded('zlib', watchCompression);
  if (process.versions.openssl !== undefined) {
    whenLoaded('crypto', watchCrypto);
    soonAfterLoaded('internal/crypto/webcrypto', watchWebCrypto);
  }
  syncBuiltinESMExports();
}

module.exports = { install };
