'use strict';

// Each `send` in a chain is preceded by a note. Node keeps messages whose `cmd` starts
// with NODE_ from the app, and ignores those it does not know, so any Node peer sees only
// what was sent. Other programs would see the notes, and get none.

const { readlinkSync } = require('node:fs');
const { basename } = require('node:path');
const { close } = require('../../context/slices');
const { deliver, noteOf, openMessage, openReceive } = require('../messages/note');
const { dataAt, override, ownSymbol, replace } = require('../patch');
const { Inbox, NOTE, Parked } = require('./inbox');

/** @typedef {import('../messages/note').Note} Note */

/** @param {unknown} message */
function isInternal(message) {
  const command = dataAt(message, 'cmd');
  return typeof command === 'string' && /^NODE_./s.test(command);
}

/** @param {number} pid */
function isNode(pid) {
  try {
    // The file of a running program is marked once an upgrade has replaced it.
    const file = readlinkSync(`/proc/${pid}/exe`).replace(/ \(deleted\)$/, '');
    return file === process.execPath || /^node(js)?$/.test(basename(file));
  } catch {
    return false;
  }
}

/**
 * @param {any} target A ChildProcess, or `process`.
 * @param {() => boolean} peerIsNode
 */
function traceSends(target, peerIsNode) {
  /**
   * Node holds messages back while a handle is on its way, and then calls `_send` again
   * with the same options, which are its own copy.
   *
   * @type {WeakMap<object, Note | undefined>}
   */
  const held = new WeakMap();

  replace(target, '_send', (send) => {
    /** @param {Note} [note] Without one, it withdraws the last. */
    const sendNote = (note) => send.call(target, { cmd: NOTE, note }, null, true);

    return function (...args) {
      const [message, handle, options] = args;
      if (Object(options) !== options || isInternal(message)) return send.apply(this, args);
      const slice = held.has(options) ? undefined : openMessage('send', target, message);
      const note = slice !== undefined && peerIsNode() ? noteOf(slice) : held.get(options);
      const isHeld = Boolean(target._handleQueue);
      const isNoted = note !== undefined && !isHeld;
      if (isHeld || handle) held.set(options, note);

      let hasFailed = true;
      try {
        if (isNoted) sendNote(note);
        const result = send.apply(this, args);
        hasFailed = false;
        return result;
      } finally {
        if (hasFailed && isNoted) sendNote();
        if (slice !== undefined) close(slice, hasFailed);
      }
    };
  });
}

/** @param {any} target A ChildProcess, or `process`. */
function traceReceipts(target) {
  const key = ownSymbol(target.channel, 'kPendingMessages');
  if (key === undefined) return;
  const inbox = new Inbox(() => target.channel?.[key] ?? []);

  override(
    target,
    'emit',
    (base) =>
      function emit(...args) {
        const [event, message, handle, parked] = args;
        // Node's own calls have three arguments.
        if (event === 'message' && (args.length === 3 || parked instanceof Parked)) {
          const note = parked === undefined ? inbox.take(message, handle) : parked.note;
          return deliver(openReceive(note, 'message'), base.emit, this, [event, message, handle]);
        }
        if (event === 'newListener') inbox.markParked();
        if (event === 'internalMessage' && inbox.readInternal(message, handle)) return true;
        return Reflect.apply(base.emit, this, args);
      },
  );
}

/**
 * @param {any} target
 * @param {number} peer Its pid.
 * @param {boolean} isKnownNode
 */
function traceChannel(target, peer, isKnownNode) {
  if (typeof target._send !== 'function' || !target.channel) return;
  traceReceipts(target);
  // Asked again while the answer is no: a script can still exec Node.
  traceSends(target, () => (isKnownNode ||= isNode(peer)));
}

const traceParent = () => traceChannel(process, process.ppid, false);

function traceChildren() {
  replace(
    require('node:child_process').ChildProcess.prototype,
    'spawn',
    (spawn) =>
      function (options) {
        const result = spawn.call(this, options);
        traceChannel(this, this.pid, this.spawnfile === process.execPath);
        return result;
      },
  );
}

module.exports = { traceChildren, traceParent };
