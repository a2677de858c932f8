'use strict';

// Counts the messages on each port, and leaves and takes their notes.

const threads = require('node:worker_threads');
const { addon } = require('../../core/binding');
const { NONE } = require('../../context/context');
const { capture, getRoot, set } = require('../../context/current');
const { close } = require('../../context/slices');
const { deliver, noteOf, openMessage, openReceive, openSend } = require('../messages/note');
const { dataAt, replace } = require('../patch');
const { abandon, addChannel, adoptMoves, describeMoves, ends, portsIn } = require('./ends');
const { isPostingTask } = require('./piscina');
const { isNodesOwnPort, isStartOfWorker, postStart } = require('./start');

/** @typedef {import('./ends').End} End */

const DISPATCH = Symbol.for('nodejs.internal.kHybridDispatch');
const RECEIVING_PORTS = Symbol.for('nodejs.internal.kCurrentlyReceivingPorts');

/** The context of the latest message that this thread received. */
let lastReceived = NONE;

/**
 * @param {object} port
 * @param {End} end
 * @param {(...args: any[]) => unknown} post
 * @param {unknown[]} args
 */
function postCounted(port, end, post, args) {
  const [message, transfer] = args;
  const isReply = end.tasks?.finish(message);
  let slice;
  if (isPostingTask()) slice = openSend('postMessage');
  else if (!isReply) slice = openMessage('postMessage', port, message);
  const ports = transfer === undefined ? undefined : portsIn(transfer);
  const moves = ports && describeMoves(message, ports);
  const hasNote = slice !== undefined || moves !== undefined;
  // Before the message, which the other thread can receive at once.
  if (hasNote) {
    addon.leaveNote(-end.id, end.sent, JSON.stringify({ note: slice && noteOf(slice), moves }));
  }

  let hasFailed = true;
  let result;
  end.isPosting = true;
  try {
    result = Reflect.apply(post, port, args);
    hasFailed = false;
    if (moves !== undefined) ports?.forEach((moved) => ends.delete(moved));
    return result;
  } finally {
    end.isPosting = false;
    // A port that is closed or transferred returns undefined.
    if (result === true) end.sent++;
    else if (hasNote) addon.takeNote(-end.id, end.sent);
    if (slice !== undefined) close(slice, hasFailed);
  }
}

/** @param {(...args: any[]) => unknown} post */
function wrapPost(post) {
  /** @type {(this: object, ...args: unknown[]) => unknown} */
  return function (...args) {
    const end = ends.get(this);
    if (end?.isPosting) {
      // A getter in a message posts another, which overtakes it.
      addon.takeNote(-end.id, end.sent);
      ends.delete(this);
    } else if (end !== undefined) {
      return postCounted(this, end, post, args);
    } else if (isStartOfWorker(args[0], args[1])) {
      return postStart(this, post, args[0], args[1]);
    }
    const result = Reflect.apply(post, this, args);
    if (args[1] !== undefined) portsIn(args[1]).forEach(abandon);
    return result;
  };
}

/**
 * Counts a message, and opens its slice if it came from a chain.
 *
 * @param {End | undefined} end
 * @param {unknown} message
 * @param {object[]} [ports]
 * @returns {{ slice?: import('../../context/slices').Slice, isTask?: boolean }} A task's slice
 *   stays open until its reply.
 */
function receive(end, message, ports) {
  if (end === undefined) return {};
  const text = addon.takeNote(end.id, end.received++);
  const { note, moves } = text === undefined ? /** @type {any} */ ({}) : JSON.parse(text);
  adoptMoves(moves, message, ports);
  const received = end.tasks?.start(message, note) ?? { slice: openReceive(note, 'message') };
  lastReceived = received.slice?.context ?? NONE;
  return received;
}

/** @param {(...args: any[]) => unknown} dispatch */
function wrapDispatch(dispatch) {
  /** @type {(this: any, ...args: unknown[]) => unknown} */
  return function (...args) {
    // `emit` passes two arguments, and `dispatchEvent` an event as the third.
    if (args.length !== 3 || args[2] !== undefined || isNodesOwnPort(this)) {
      return Reflect.apply(dispatch, this, args);
    }
    const { slice, isTask } = receive(ends.get(this), args[0], this[RECEIVING_PORTS]);
    return deliver(slice, dispatch, this, args, isTask);
  };
}

/** Whether a worker is in no chain but those that it was given. */
function isBetweenMessages() {
  if (threads.isMainThread) return false;
  const { chainLow, chainHigh } = capture();
  return [NONE, getRoot(), lastReceived].some((given) => given.isOfChain(chainLow, chainHigh));
}

/** @param {(...args: any[]) => { message: unknown } | undefined} poll */
function wrapPoll(poll) {
  /** @type {(port: object) => unknown} */
  return function (port) {
    const end = ends.get(port);
    let entry;
    try {
      entry = poll(port);
    } catch (error) {
      // The message could not be read, and is gone.
      if (end !== undefined) addon.takeNote(end.id, end.received++);
      throw error;
    }
    if (entry === undefined) return entry;
    const takesOver = isBetweenMessages();
    const { slice, isTask } = receive(end, entry.message);
    if (takesOver || isTask) set(slice?.context ?? NONE);
    if (slice !== undefined && !isTask) close(slice, false);
    return entry;
  };
}

function traceNewChannels() {
  const original = threads.MessageChannel;
  /** @type {typeof original} */
  const value = new Proxy(original, {
    construct(target, args, newTarget) {
      const channel = Reflect.construct(target, args, newTarget === value ? target : newTarget);
      addChannel(channel);
      return channel;
    },
  });
  Reflect.set(original.prototype, 'constructor', value);
  Reflect.set(threads, 'MessageChannel', value);
  if (dataAt(globalThis, 'MessageChannel') === original) {
    Reflect.set(globalThis, 'MessageChannel', value);
  }
}

function tracePorts() {
  const { prototype } = threads.MessagePort;
  // First, since it throws on a Node that dispatches in some other way.
  replace(prototype, DISPATCH, wrapDispatch);
  replace(prototype, 'postMessage', wrapPost);
  replace(threads, 'receiveMessageOnPort', wrapPoll);
  traceNewChannels();
}

module.exports = { tracePorts };
