'use strict';

// TRACEPARENT and TRACESTATE, as we got them and as our children get them.

const { checkTracestate } = require('../../context/carrier');
const { readContext } = require('../../context/context');
const { capture, getRoot, setRoot } = require('../../context/current');
const { words, OPERAND } = require('../../core/shared');
const { traceparentOf } = require('../../context/slices');

/** @typedef {import('../../context/slices').Slice} Slice */

/** @type {string | undefined} The TRACEPARENT that this process was started with. */
let inherited;

/** @param {string | undefined} traceparent */
function noteInherited(traceparent) {
  inherited = traceparent;
}

/** The core has read TRACEPARENT already. */
function inheritTracestate() {
  const root = getRoot();
  const text = process.env.TRACESTATE;
  if (!text || !root.isInherited || capture() !== root) return;
  root.store(OPERAND);
  setRoot(readContext(words, OPERAND, undefined, checkTracestate(text)));
}

/**
 * What to change in a child's environment. A TRACEPARENT that the app chose stays, but
 * the one that this process was started with is about this process only.
 *
 * @param {unknown} traceparent What the child would get without us.
 * @param {Slice | undefined} slice
 * @returns {Record<string, string | undefined> | undefined} Undefined values are to be removed.
 */
function changesFor(traceparent, slice) {
  if (traceparent === undefined ? slice === undefined : traceparent !== inherited) return undefined;
  return { TRACEPARENT: slice && traceparentOf(slice), TRACESTATE: slice?.context.tracestate };
}

/**
 * @param {string[]} pairs Each is NAME=value.
 * @param {Slice | undefined} slice
 */
function pairsFor(pairs, slice) {
  const prefix = 'TRACEPARENT=';
  const given = pairs.find((pair) => String(pair).startsWith(prefix))?.slice(prefix.length);
  const changes = changesFor(given, slice);
  if (changes === undefined) return pairs;
  const added = Object.entries(changes).filter(([, value]) => value !== undefined);
  return [
    ...pairs.filter((pair) => !/^TRACE(PARENT|STATE)=/.test(pair)),
    ...added.map((entry) => entry.join('=')),
  ];
}

/**
 * @param {Record<string, unknown>} env
 * @param {Slice | undefined} slice
 * @returns {Record<string, unknown> | undefined} A changed copy, if one is needed.
 */
function envFor(env, slice) {
  const changes = changesFor(env.TRACEPARENT, slice);
  if (changes === undefined) return undefined;
  const copy = Object.create(null);
  // Node passes on inherited properties too.
  for (const name in env) copy[name] = env[name];
  return Object.assign(copy, changes);
}

module.exports = { envFor, inheritTracestate, noteInherited, pairsFor };
