'use strict';

// Brackets a call into the core that may change the id or make a span. Where V8 carries the
// context, the core would have to call back into JS with the change. It is quicker to fetch it.

const { perThread } = require('../support/per-thread');
const { words, CHANGED, IS_JS_CALLING, STATE } = require('./shared');

const changes = perThread('changes', () => ({ before() {}, after() {} }));

function enterCore() {
  if ((words[STATE] & CHANGED) !== 0) changes.before();
  words[IS_JS_CALLING] = 1;
}

/** All that a request needs: the core does the rest, which saves a marker a tenth of its time. */
function takeChange() {
  if ((words[STATE] & CHANGED) !== 0) changes.after();
}

function leaveCore() {
  words[IS_JS_CALLING] = 0;
  takeChange();
}

/**
 * @param {() => void} before Deals with a change that other C code has left in the shared memory.
 * @param {() => void} after Takes up one that the call has made.
 */
function onChange(before, after) {
  Object.assign(changes, { before, after });
}

module.exports = { enterCore, leaveCore, onChange, takeChange };
