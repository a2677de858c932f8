'use strict';

// Posts one body at a time over a connection that stays open.

const http = require('node:http');
const zlib = require('node:zlib');

const { version } = require('../../../package.json');

/**
 * @typedef {object} Reply
 * @property {number} status
 * @property {http.IncomingHttpHeaders} headers
 * @property {Buffer} [body] Missing if it was too large.
 */

const MAX_REPLY_BYTES = 4 * 1024 * 1024;

/**
 * @param {http.IncomingMessage} response
 * @returns {Promise<Buffer | undefined>}
 */
async function readBody(response) {
  const pieces = [];
  let size = 0;
  try {
    for await (const piece of response) {
      size += piece.length;
      if (size > MAX_REPLY_BYTES) return undefined;
      pieces.push(piece);
    }
    const body = Buffer.concat(pieces);
    if (response.headers['content-encoding'] !== 'gzip') return body;
    return zlib.gunzipSync(body, { maxOutputLength: MAX_REPLY_BYTES });
  } catch (error) {
    // The status has arrived, and it alone decides whether to send again.
    const { code } = /** @type {NodeJS.ErrnoException} */ (error);
    return code === 'ERR_BUFFER_TOO_LARGE' ? undefined : Buffer.alloc(0);
  }
}

class Client {
  /** @param {import('./destination').Destination} destination */
  constructor(destination) {
    const { url, tls, encoding, gzip, headers } = destination;
    this.destination = destination;
    this.protocol = url.protocol === 'https:' ? require('node:https') : http;
    this.agent = new this.protocol.Agent({ keepAlive: true, ...tls });
    this.headers = {
      'user-agent': `hitrace/${version}`,
      ...headers,
      'content-type': encoding === 'protobuf' ? 'application/x-protobuf' : 'application/json',
      ...(gzip && { 'content-encoding': 'gzip' }),
    };
  }

  /** @param {Buffer} body */
  compress(body) {
    // Ids and times do not shrink, so higher levels gain little for their CPU.
    return this.destination.gzip ? zlib.gzipSync(body, { level: 1 }) : body;
  }

  /**
   * @param {Buffer} body From `compress`.
   * @param {AbortSignal} signal
   * @returns {Promise<Reply>} Rejects if no status arrives.
   */
  post(body, signal) {
    const { url, timeoutMs } = this.destination;
    /** @type {NodeJS.Timeout | undefined} */
    let timer;
    return new Promise((resolve, reject) => {
      const headers = { ...this.headers, 'content-length': body.length };
      const options = { method: 'POST', agent: this.agent, headers, signal };
      const request = this.protocol.request(url, options, (response) => {
        request.off('error', reject).on('error', () => {});
        const { statusCode: status = 0, headers } = response;
        const finish = (/** @type {Buffer | undefined} */ answer) => {
          // A server can refuse a body half way through, and its memory is about to be reused.
          if (!request.writableFinished) request.destroy();
          return { status, headers, body: answer };
        };
        resolve(readBody(response).then(finish));
      });
      timer = setTimeout(() => {
        request.destroy(new Error(`no reply within ${timeoutMs} ms`));
      }, timeoutMs);
      request.on('error', reject).end(body);
    }).finally(() => clearTimeout(timer));
  }

  close() {
    this.agent.destroy();
  }
}

module.exports = { Client };
