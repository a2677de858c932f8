'use strict';

// A database's error message can quote a query's literals. Its integration records the message
// without them, but the error then travels on, and may fail the request or end the process.
// So whatever records an error's text passes it through here.

const { perThread } = require('./per-thread');

const MAX_REMEMBERED = 256;
/** A shorter one would be found inside unrelated text. */
const MIN_MESSAGE_LENGTH = 4;
const MAX_MESSAGE_LENGTH = 1024;

/** @type {Map<string, { safe: string, isCut: boolean }>} By the start of the message. */
const messages = perThread('concealed', () => new Map());

/**
 * @param {string} message
 * @param {string} safe What to record in its place.
 */
function conceal(message, safe) {
  if (message === safe || message.length < MIN_MESSAGE_LENGTH) return;
  const start = message.slice(0, MAX_MESSAGE_LENGTH);
  messages.delete(start);
  messages.set(start, { safe, isCut: start !== message });
  if (messages.size > MAX_REMEMBERED) messages.delete(messages.keys().next().value ?? '');
}

/** @param {string} text A message or a stack, before it is cut to any limit. */
function withoutLiterals(text) {
  for (const [start, { safe, isCut }] of messages) {
    const at = text.indexOf(start);
    if (at >= 0) text = isCut ? text.slice(0, at) + safe : text.split(start).join(safe);
  }
  return text;
}

module.exports = { conceal, withoutLiterals };
