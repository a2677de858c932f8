'use strict';

// A Context is an immutable copy of a hitrace_context, plus what only JS keeps.
// native/core/id/v8_heap.c reads its first nine fields, and a lifetime's first, by position.

const { perThread } = require('../support/per-thread');
const { words, ENDED, ENDED_COUNT, SPAN_DUE, UNRECORDED } = require('../core/shared');

const INCLUDE_ASYNC = 1;
const DONOT_CREATE_SPAN = 2;
const INHERITED = 0x10000;
/** Past twice this many open chains, only a context that has the lifetime already sees the end. */
const LIFETIMES_PER_GENERATION = 8192;

/**
 * Shared by the contexts of a chain without INCLUDE_ASYNC, whose end reaches them all.
 *
 * @typedef {{ hasEnded: 0 | 1 }} Lifetime
 */

const lifetimes = perThread('lifetimes', () => ({
  /** @type {Map<number, Lifetime>} */
  young: new Map(),
  /** @type {Map<number, Lifetime>} */
  old: new Map(),
}));

/**
 * The low 53 bits of a chain id.
 *
 * @param {number} low
 * @param {number} high
 */
function chainKey(low, high) {
  return (high & 0x1ffffff) * 2 ** 28 + (low >>> 4);
}

/** @param {number} key */
function lifetimeOf(key) {
  let lifetime = lifetimes.young.get(key);
  if (lifetime === undefined) {
    lifetime = lifetimes.old.get(key) ?? { hasEnded: 0 };
    if (lifetimes.young.size >= LIFETIMES_PER_GENERATION) {
      lifetimes.old = lifetimes.young;
      lifetimes.young = new Map();
    }
    lifetimes.young.set(key, lifetime);
  }
  return lifetime;
}

/**
 * Ends the chain whose first two words these are. `setId` can give it a new life.
 *
 * @param {number} low
 * @param {number} high
 * @param {Context} known A context that may be of that chain.
 */
function endLifetime(low, high, known) {
  const key = chainKey(low, high);
  const held = known.isOfChain(low, high) ? known.lifetime : undefined;
  for (const lifetime of [held, lifetimes.young.get(key), lifetimes.old.get(key)]) {
    if (lifetime !== undefined) lifetime.hasEnded = 1;
  }
  lifetimes.young.delete(key);
  lifetimes.old.delete(key);
}

/**
 * Ends the chains that C has listed in the shared memory.
 *
 * @param {Context} known
 */
function applyEnds(known) {
  for (let index = 0; index < words[ENDED_COUNT]; index++) {
    endLifetime(words[ENDED + 2 * index], words[ENDED + 2 * index + 1], known);
  }
  words[ENDED_COUNT] = 0;
}

class Context {
  /**
   * @param {Int32Array} source
   * @param {number} at Where a hitrace_context starts in `source`.
   * @param {Context} [relative] Passes on what only JS keeps, if it is of the same chain.
   * @param {string} [tracestate]
   */
  constructor(source, at, relative, tracestate) {
    this.chainLow = source[at];
    this.chainHigh = source[at + 1];
    this.spanLow = source[at + 2];
    this.spanHigh = source[at + 3];
    this.traceLow = source[at + 4];
    this.traceHigh = source[at + 5];
    this.traceBits = source[at + 6];
    /** Where V8 carries contexts: the callback whose own span this is. Others make a child. */
    this.turn = 0;
    /** @type {Lifetime | undefined} */
    this.lifetime = undefined;

    const flags = this.spanLow;
    const makesSpans = (flags & (INCLUDE_ASYNC | DONOT_CREATE_SPAN)) === INCLUDE_ASYNC;
    /** The shared state that a callback under this context starts with. */
    this.callbackState = makesSpans ? UNRECORDED | SPAN_DUE : UNRECORDED;

    const kin = relative?.isOfChain(this.chainLow, this.chainHigh) ? relative : undefined;
    /** @type {string | undefined} */
    this.tracestate = tracestate ?? kin?.tracestate;
    /** @type {import('./slices').Slice | undefined} The nearest of our own slices around it. */
    this.slice = kin?.slice;
    /** @type {import('./request').Request | undefined} */
    this.request = kin?.request;
    /** @type {unknown} OpenTelemetry's context, which outlasts a change of chain. */
    this.local = relative?.local;
    if (this.chainLow !== 0 && (flags & INCLUDE_ASYNC) === 0) {
      this.lifetime =
        kin?.lifetime?.hasEnded === 0
          ? kin.lifetime
          : lifetimeOf(chainKey(this.chainLow, this.chainHigh));
    }
  }

  get isValid() {
    return this.chainLow !== 0;
  }

  get flags() {
    return this.spanLow & 0xfff;
  }

  /** Whether one-way messages, workers and child processes carry it. */
  get includesAsync() {
    return (this.spanLow & INCLUDE_ASYNC) !== 0;
  }

  get isInherited() {
    return (this.traceBits & INHERITED) !== 0;
  }

  /**
   * @param {number} low
   * @param {number} high
   */
  isOfChain(low, high) {
    return this.chainLow === low && this.chainHigh === high;
  }

  /**
   * @param {number} at Where a hitrace_context starts in `target`.
   * @param {Int32Array} target
   */
  store(at, target = words) {
    target[at] = this.chainLow;
    target[at + 1] = this.chainHigh;
    target[at + 2] = this.spanLow;
    target[at + 3] = this.spanHigh;
    target[at + 4] = this.traceLow;
    target[at + 5] = this.traceHigh;
    target[at + 6] = this.traceBits;
  }
}

/** No chain, and nothing else. A context that is not NONE can lack a chain too: ask `isValid`. */
const NONE = perThread('none', () => new Context(new Int32Array(7), 0));

/**
 * As the constructor, but an invalid id gives NONE, unless there is a `local` to keep.
 *
 * @param {Int32Array} source
 * @param {number} at
 * @param {Context} [relative]
 * @param {string} [tracestate]
 */
function readContext(source, at, relative, tracestate) {
  if (source[at] === 0) return withoutChain(relative ?? NONE);
  return new Context(source, at, relative, tracestate);
}

/** @param {Context} context */
function withoutChain(context) {
  if (context.local === undefined) return NONE;
  return context.isValid ? deriveContext(NONE, undefined, context.local) : context;
}

const scratch = new Int32Array(7);

/**
 * A copy with the same id.
 *
 * @param {Context} context
 * @param {import('./slices').Slice | undefined} slice
 * @param {unknown} local
 */
function deriveContext(context, slice, local) {
  context.store(0, scratch);
  const copy = new Context(scratch, 0, context);
  copy.lifetime = context.lifetime;
  copy.slice = slice;
  copy.local = local;
  return copy;
}

module.exports = { Context, NONE, applyEnds, deriveContext, readContext, withoutChain };
