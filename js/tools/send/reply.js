'use strict';

// Reads what a server has to say: OTLP's partial success or status, or plain text.

/** @typedef {import('./client').Reply} Reply */

const [VARINT, FIXED64, SIZED, FIXED32] = [0, 1, 2, 5];

/**
 * @param {Buffer} bytes One protobuf message.
 * @returns {Record<number, any>} Numbers and buffers, by field number.
 */
function protobufFields(bytes) {
  /** @type {Record<number, number | Buffer>} */
  const fields = {};
  let at = 0;
  const varint = () => {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = bytes.readUInt8(at++);
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  };
  const take = (/** @type {number} */ size) => bytes.subarray(at, (at += size));
  while (at < bytes.length) {
    const tag = varint();
    const type = tag % 8;
    if (type === VARINT) fields[tag >>> 3] = varint();
    else if (type === SIZED) fields[tag >>> 3] = take(varint());
    else if (type === FIXED64 || type === FIXED32) take(type === FIXED64 ? 8 : 4);
    else throw new RangeError('not protobuf');
  }
  return fields;
}

/** @param {Reply} reply */
const isProtobuf = ({ headers }) => /protobuf/i.test(headers['content-type'] ?? '');

/** @param {Reply} reply */
const isWebPage = ({ headers }) => /^text\/html/i.test(headers['content-type'] ?? '');

/**
 * @param {Reply} reply One of success.
 * @returns {{ rejected: number, message: string }}
 */
function partialSuccess(reply) {
  const { body = Buffer.alloc(0) } = reply;
  try {
    const part = isProtobuf(reply)
      ? protobufFields(protobufFields(body)[1])
      : JSON.parse(`${body}`).partialSuccess;
    const rejected = Math.trunc(Number(part[1] ?? part.rejectedSpans)) || 0;
    return { rejected: Math.max(rejected, 0), message: `${part[2] ?? part.errorMessage ?? ''}` };
  } catch {
    // Full success need not have a body, let alone this field.
    return { rejected: 0, message: '' };
  }
}

/** @param {Reply} reply One of failure. */
function failureMessage(reply) {
  const { body = Buffer.alloc(0) } = reply;
  if (isWebPage(reply)) return '';
  try {
    if (isProtobuf(reply)) return `${protobufFields(body)[2] ?? ''}`;
    return `${JSON.parse(`${body}`).message ?? body}`;
  } catch {
    return `${body}`;
  }
}

/**
 * @param {Reply} reply
 * @returns {number} Milliseconds, or NaN if the server does not say.
 */
function retryAfter({ headers: { 'retry-after': text = '', date = '' } }) {
  if (/^\d+$/.test(text)) return Number(text) * 1000;
  // By the server's own clock, if it shows it.
  return /^[A-Z][a-z]{2}/.test(text) ? Date.parse(text) - (Date.parse(date) || Date.now()) : NaN;
}

module.exports = { failureMessage, isWebPage, partialSuccess, retryAfter };
