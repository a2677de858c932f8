'use strict';

// The W3C `baggage` header.

const { toUSVString } = require('node:util');
const { usesBaggage } = require('../../context/carrier');
const { BAGGAGE, SUPPRESSED, loadApi } = require('./api');

/** The limits of the W3C's specification. */
const MAX_ENTRIES = 180;
const MAX_LENGTH = 8192;
/** What a header's value can hold, and metadata too, apart from a comma. */
const METADATA = /^[\x20-\x2b\x2d-\x7e]+$/;

/** @param {string} text */
const encode = (text) => encodeURIComponent(toUSVString(text));

/**
 * @param {any} theirs OpenTelemetry's context.
 * @returns {string | undefined} The header, without the entries that do not fit.
 */
function writeBaggage(theirs) {
  if (!usesBaggage || theirs.getValue(SUPPRESSED) === true) return undefined;
  const members = [];
  let length = -1;
  for (const [key, { value, metadata }] of theirs.getValue(BAGGAGE)?.getAllEntries() ?? []) {
    const properties = metadata !== undefined && METADATA.test(metadata) ? `;${metadata}` : '';
    const member = `${encode(String(key))}=${encode(String(value))}${properties}`;
    if (members.length === MAX_ENTRIES || length + 1 + member.length > MAX_LENGTH) continue;
    members.push(member);
    length += 1 + member.length;
  }
  return members.join(',') || undefined;
}

/** @param {string} member */
function readEntry(member) {
  const [pair, ...properties] = member.split(';');
  const at = pair.indexOf('=');
  try {
    const key = decodeURIComponent(pair.slice(0, Math.max(at, 0)).trim());
    const value = decodeURIComponent(pair.slice(at + 1).trim());
    if (key === '') return [];
    if (properties.length === 0) return [[key, { value }]];
    const metadata = loadApi().baggageEntryMetadataFromString(properties.join(';'));
    return [[key, { value, metadata }]];
  } catch {
    // Its percent-encoding is broken.
    return [];
  }
}

/**
 * @param {any} theirs OpenTelemetry's context.
 * @param {unknown} header
 * @returns {any} That context, with the header's baggage if it has any.
 */
function readBaggage(theirs, header) {
  const text = Array.isArray(header) ? header.join(',') : header;
  if (!usesBaggage || typeof text !== 'string') return theirs;
  const end = text.length > MAX_LENGTH ? Math.max(text.lastIndexOf(',', MAX_LENGTH), 0) : undefined;
  const entries = text.slice(0, end).split(',', MAX_ENTRIES).flatMap(readEntry);
  if (entries.length === 0) return theirs;
  return theirs.setValue(BAGGAGE, loadApi().propagation.createBaggage(Object.fromEntries(entries)));
}

module.exports = { readBaggage, usesBaggage, writeBaggage };
