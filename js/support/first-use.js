'use strict';

// Hears the first call of any method of an object, and leaves the object as it was from then on.

/** @typedef {(key: PropertyKey, args: any[]) => unknown} Listener */

/** @type {WeakMap<object, { listener: Listener, restore: () => void }>} */
const watched = new WeakMap();

/** @type {WeakMap<object, object>} For a prototype, the one that stands in front of it. */
const standIns = new WeakMap();

/**
 * @param {PropertyKey} key
 * @param {any} holder Has the method that this one stands in for.
 */
function standInFor(key, holder) {
  /** @type {(this: any, ...args: unknown[]) => unknown} */
  const method = function (...args) {
    const watch = watched.get(this);
    if (watch === undefined) return Reflect.apply(holder[key], this, args);
    watched.delete(this);
    watch.restore();
    return watch.listener(key, args);
  };
  return { value: method, writable: true, configurable: true };
}

/** @param {object} holder */
function methodsOf(holder) {
  return Reflect.ownKeys(holder).filter(
    (key) =>
      key !== 'constructor' &&
      typeof Object.getOwnPropertyDescriptor(holder, key)?.value === 'function',
  );
}

/**
 * A query builder has hundreds of methods, so they are wrapped once for its class.
 *
 * @param {object} prototype
 */
function standInOf(prototype) {
  let standIn = standIns.get(prototype);
  if (standIn !== undefined) return standIn;
  standIn = /** @type {object} */ (Object.create(prototype));
  for (let at = prototype; Object.getPrototypeOf(at) !== null; at = Object.getPrototypeOf(at)) {
    for (const key of methodsOf(at)) {
      Object.defineProperty(standIn, key, standInFor(key, prototype));
    }
  }
  standIns.set(prototype, standIn);
  return standIn;
}

/**
 * @param {any} object
 * @param {Listener} listener Makes that first call itself, and returns its result.
 * @returns {boolean} False if the object cannot be watched.
 */
function onFirstUse(object, listener) {
  if (!Object.isExtensible(object)) return false;
  const earlier = watched.get(object);
  if (earlier !== undefined) {
    // Whoever watched it before us hears the call that our listener makes.
    const inner = earlier.listener;
    earlier.listener = (key, args) => {
      onFirstUse(object, inner);
      return listener(key, args);
    };
    return true;
  }
  const prototype = Object.getPrototypeOf(object);
  const hasClass = prototype !== null && Object.getPrototypeOf(prototype) !== null;
  const own = Object.getOwnPropertyDescriptors(object);
  const keys = /** @type {string[]} */ (methodsOf(object));
  if (hasClass) Object.setPrototypeOf(object, standInOf(prototype));
  for (const key of keys) {
    const { value } = standInFor(key, { [key]: own[key].value });
    Reflect.defineProperty(object, key, { value: Object.assign(value, own[key].value) });
  }
  // A proxy can make up its `then`.
  const isMadeUp = !('then' in own) && !(hasClass && 'then' in prototype);
  if (isMadeUp) Reflect.defineProperty(object, 'then', standInFor('then', { then: object.then }));

  watched.set(object, {
    listener,
    restore() {
      if (hasClass) Object.setPrototypeOf(object, prototype);
      for (const key of keys) Reflect.defineProperty(object, key, own[key]);
      if (isMadeUp) delete object.then;
    },
  });
  return true;
}

module.exports = { onFirstUse };
