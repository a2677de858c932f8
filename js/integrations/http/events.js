'use strict';

// Runs a request's listeners under its own chain, whoever else has used its socket. We see
// the events by way of `emit`, since a listener of ours would change what Node does.

const { callUnder } = require('../../context/current');
const { Stamp } = require('../../support/stamp');
const { override } = require('../patch');
const { warnOfFault } = require('./guard');

/**
 * @typedef {object} Owner
 * @property {import('../../context/context').Context} context
 * @property {(emitter: any, type: unknown, first: any, second: any) => void} observe Called
 *   before the listeners, which may throw or exit.
 */

class OwnerStamp extends Stamp {
  #owner;

  /**
   * @param {object} emitter
   * @param {Owner} owner
   */
  constructor(emitter, owner) {
    super(emitter);
    this.#owner = owner;
  }

  /** @param {object} emitter */
  static read(emitter) {
    return #owner in emitter ? emitter.#owner : undefined;
  }
}

/** @type {(emitter: object) => any} */
const ownerOf = OwnerStamp.read;

/**
 * @param {object} emitter Its class must have been given to `routeEvents`.
 * @param {Owner} owner
 */
function own(emitter, owner) {
  if (ownerOf(emitter) === undefined) new OwnerStamp(emitter, owner);
}

/** @param {unknown} type Every request has these, and no owner needs them. */
const isRoutine = (type) =>
  type === 'resume' || type === 'prefinish' || type === 'socket' || type === 'readable';

/** @type {WeakSet<object>} */
const routed = new WeakSet();

/**
 * @param {object} prototype
 * @returns {boolean} Whether it is the first time.
 */
function routeEvents(prototype) {
  if (routed.has(prototype)) return false;
  routed.add(prototype);
  override(
    prototype,
    'emit',
    (base) =>
      function emit(type) {
        // Most events have no listener. An unheard error still goes to errorMonitor or a domain.
        const isUnheard = this._events?.[type] === undefined && type !== 'error';
        const owner = isUnheard && isRoutine(type) ? undefined : ownerOf(this);
        if (owner === undefined) return Reflect.apply(base.emit, this, arguments);
        try {
          owner.observe(this, type, arguments[1], arguments[2]);
        } catch (error) {
          warnOfFault(error);
        }
        if (isUnheard) return Reflect.apply(base.emit, this, arguments);
        return callUnder(owner.context, base.emit, this, arguments);
      },
  );
  return true;
}

module.exports = { own, ownerOf, routeEvents };
