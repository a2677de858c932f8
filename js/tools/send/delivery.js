'use strict';

// Gets batches to a destination, by OTLP's rules for retries. Zipkin has none of its own.

const { STATUS_CODES } = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');

const { Client } = require('./client');
const { SendError } = require('./errors');
const { failureMessage, isWebPage, partialSuccess, retryAfter } = require('./reply');

/**
 * @typedef {import('./client').Reply} Reply
 * @typedef {{ body: Buffer, spans: number }} Batch
 * @typedef {{ cause: string, waitMs: number }} Setback `waitMs` is NaN to back off.
 */

const RETRIED = [429, 502, 503, 504];
/** These are about the address or the key, so every later batch would be lost as well. */
const MISDIRECTED = [401, 403, 404, 405, 407, 415];
const TOO_LARGE = 413;
const LASTING_FAULT = /CERT|_SIGNATURE|^ERR_(TLS|SSL|OSSL)|^EPROTO$|^HPE_/;

const ATTEMPTS = 6;
const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 8000;
const MIN_WAIT_MS = 100;
const MAX_WAIT_MS = 3_600_000;
const MAX_IMPATIENT_WAIT_MS = 300_000;
const REPEAT_WARNING_MS = 60_000;
/** With the span that passes it, a body stays under the 1 MiB that proxies often allow. */
const BATCH_BYTES = 768 * 1024;
const MIN_BATCH_BYTES = 1024;
const MAX_QUOTE_LENGTH = 300;

/** @param {number} attempt The one that failed, from 1. */
function backoff(attempt) {
  const ceiling = Math.min(FIRST_BACKOFF_MS * 2 ** (attempt - 1), MAX_BACKOFF_MS);
  return (ceiling * (1 + Math.random())) / 2;
}

class Delivery {
  /** Spans that the server took, and spans that it would not. */
  sent = 0;
  refused = 0;
  batchBytes = BATCH_BYTES;
  /** It retries for ever. */
  patient = false;

  #waiting = new AbortController();
  #posting = new AbortController();
  /** @type {Map<string | number, number>} */
  #warnedAt = new Map();

  /**
   * @param {import('./destination').Destination} destination
   * @param {(message: string) => void} say
   */
  constructor(destination, say) {
    this.destination = destination;
    this.say = say;
    this.client = new Client(destination);
  }

  /**
   * Resolves once the server has taken or refused the batch.
   *
   * @param {Batch} batch
   * @throws {SendError} If it has done neither, and there is no point in going on.
   */
  async deliver(batch) {
    const { label } = this.destination;
    const body = this.client.compress(batch.body);
    for (let attempt = 1; ; attempt++) {
      const setback = await this.#attempt(batch, body);
      if (setback === undefined) {
        if (this.#warnedAt.delete('setback')) this.say(`${label} is answering again`);
        return;
      }
      const { cause, waitMs: asked } = setback;
      const waitMs = Math.max(Number.isNaN(asked) ? backoff(attempt) : asked, MIN_WAIT_MS);
      const seconds = (waitMs / 1000).toFixed(1);
      if (!this.patient && waitMs > MAX_IMPATIENT_WAIT_MS) {
        throw new SendError(`${label}: ${cause}; it asks us to come back in ${seconds} s`);
      }
      if (!this.patient && attempt >= ATTEMPTS) {
        throw new SendError(`${label}: ${cause}; gave up after ${attempt} attempts`);
      }
      const { signal } = this.#waiting;
      if (!signal.aborted) this.#warn('setback', `${label}: ${cause}; retrying in ${seconds} s`);
      await sleep(Math.min(waitMs, MAX_WAIT_MS), undefined, { signal });
    }
  }

  /**
   * From now on `deliver` rejects with an AbortError rather than retry, or outlast `graceMs`.
   *
   * @param {number} graceMs
   */
  interrupt(graceMs) {
    this.#waiting.abort();
    setTimeout(() => this.#posting.abort(), graceMs).unref();
  }

  close() {
    this.client.close();
  }

  /**
   * @param {Batch} batch
   * @param {Buffer} body
   * @returns {Promise<Setback | undefined>}
   */
  async #attempt(batch, body) {
    let reply;
    try {
      reply = await this.client.post(body, this.#posting.signal);
    } catch (error) {
      const { name, code = '', message } = /** @type {NodeJS.ErrnoException} */ (error);
      if (name === 'AbortError') throw error;
      const cause = message.trim() || code;
      if (!LASTING_FAULT.test(code)) return { cause, waitMs: NaN };
      const hint = code.startsWith('HPE_') ? '; it must speak HTTP/1.1, not gRPC' : '';
      throw new SendError(`${this.destination.label}: ${cause}${hint}`);
    }
    if (reply.body === undefined) {
      this.#refuse(batch.spans, reply, 'its reply is over 4 MiB');
    } else if (RETRIED.includes(reply.status)) {
      return { cause: this.#describe(reply), waitMs: retryAfter(reply) };
    } else if (reply.status >= 200 && reply.status < 300) {
      this.#takeSuccess(batch, reply);
    } else {
      this.#takeFailure(batch, reply);
    }
    return undefined;
  }

  /**
   * @param {Batch} batch
   * @param {Reply} reply
   */
  #takeSuccess({ spans }, reply) {
    const { label } = this.destination;
    if (isWebPage(reply) && reply.body?.includes('<')) {
      throw new SendError(`${label} answers with a web page, so it does not take spans`);
    }
    const { rejected, message } = partialSuccess(reply);
    const refused = Math.min(rejected, spans);
    this.sent += spans - refused;
    if (refused > 0) this.#refuse(refused, reply, this.#quote(message) || 'it gave no reason');
    else if (message) this.#warn('warning', `${label} warns: ${this.#quote(message)}`);
  }

  /**
   * @param {Batch} batch
   * @param {Reply} reply
   */
  #takeFailure({ spans, body }, reply) {
    const { status } = reply;
    const cause = this.#describe(reply);
    if (status < 400 || MISDIRECTED.includes(status)) {
      const hint = status === 404 ? '; a URL with a path is used as it is' : '';
      throw new SendError(`${this.destination.label} refused the request: ${cause}${hint}`);
    }
    if (status === TOO_LARGE) this.batchBytes = Math.max(body.length >> 1, MIN_BATCH_BYTES);
    this.#refuse(spans, reply, status === TOO_LARGE ? `${cause}; halving the batch size` : cause);
  }

  /**
   * @param {number} spans
   * @param {Reply} reply
   * @param {string} cause
   */
  #refuse(spans, { status }, cause) {
    this.refused += spans;
    this.#warn(status, `${this.destination.label} refused ${spans} of a batch's spans: ${cause}`);
  }

  /** @param {Reply} reply */
  #describe(reply) {
    const words = this.#quote(failureMessage(reply));
    const status = `${reply.status} ${STATUS_CODES[reply.status] ?? ''}`.trim();
    return words ? `${status} (${words})` : status;
  }

  /** @param {string} text A server's, which can repeat our headers. */
  #quote(text) {
    const hidden = this.destination.secrets.reduce(
      (rest, secret) => rest.replaceAll(secret, '***'),
      text,
    );
    return hidden.trim().slice(0, MAX_QUOTE_LENGTH);
  }

  /**
   * @param {string | number} kind Each is said at most once a minute.
   * @param {string} message
   */
  #warn(kind, message) {
    if (performance.now() < (this.#warnedAt.get(kind) ?? -Infinity) + REPEAT_WARNING_MS) return;
    this.#warnedAt.set(kind, performance.now());
    this.say(message);
  }
}

module.exports = { Delivery };
