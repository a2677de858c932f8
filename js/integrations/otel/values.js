'use strict';

// Turns the values of OpenTelemetry's API into fields. As in its SDK, bad ones are left out.

const { Field } = require('../../support/fields');

/** @typedef {import('../../support/fields').Fields} Fields */

/** More than fit the limit on a value's size. */
const MAX_ELEMENTS = 257;
const NS_PER_MS = 1e6;
const TRACE_AND_SPAN = /^(?!0{32})[\da-f]{32}(?!0{16})[\da-f]{16}$/i;

/** @type {(type: string) => boolean} */
const isScalar = (type) => type === 'string' || type === 'number' || type === 'boolean';

/**
 * @param {any} value
 * @returns {Fields[number]} An array is copied, if all but its nulls are of one type.
 */
function valueOf(value) {
  if (isScalar(typeof value)) return value;
  try {
    if (!Array.isArray(value)) return undefined;
    const elements = Array.from({ length: Math.min(value.length, MAX_ELEMENTS) }, (_, at) => {
      return value[at] ?? null;
    });
    const types = new Set(elements.filter((each) => each !== null).map((each) => typeof each));
    return types.size <= 1 && [...types].every(isScalar) ? elements : undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {Fields} fields
 * @param {any} attributes
 * @returns {Fields} The first, with the attributes that could be read.
 */
function addAttributes(fields, attributes) {
  if (typeof attributes !== 'object' || attributes === null) return fields;
  let keys;
  try {
    keys = Object.keys(attributes);
  } catch {
    return fields;
  }
  for (const key of keys) {
    try {
      const value = valueOf(attributes[key]);
      if (value !== undefined && key !== '') fields.push(key, value);
    } catch {
      // A getter threw.
    }
  }
  return fields;
}

/** @param {number} ms */
function nsOf(ms) {
  const whole = Math.trunc(ms);
  return BigInt(whole) * BigInt(NS_PER_MS) + BigInt(Math.round((ms - whole) * NS_PER_MS));
}

/**
 * @param {any} time A Date, seconds and nanoseconds, Unix milliseconds, or performance.now().
 * @returns {bigint | undefined} Unix nanoseconds.
 */
function timeOf(time) {
  if (time === undefined) return undefined;
  try {
    if (Array.isArray(time)) return BigInt(time[0]) * BigInt(1e9) + BigInt(Math.round(time[1]));
    if (typeof time !== 'number') return nsOf(Date.prototype.getTime.call(time));
    const now = performance.now();
    return nsOf(time <= now ? Date.now() - now + time : time);
  } catch {
    return undefined;
  }
}

/**
 * @param {any} link
 * @returns {Fields | undefined}
 */
function fieldsOfLink(link) {
  try {
    const ids = `${link.context.traceId}${link.context.spanId}`;
    if (!TRACE_AND_SPAN.test(ids)) return undefined;
    return addAttributes([Field.LINKED, ids], link.attributes);
  } catch {
    return undefined;
  }
}

module.exports = { addAttributes, fieldsOfLink, timeOf, valueOf };
