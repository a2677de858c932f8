'use strict';

// Moves spans from a recording to a delivery: once, or as they are recorded.

const { setImmediate: breathe, setTimeout: sleep } = require('node:timers/promises');

/**
 * @typedef {import('./spans').Spans} Spans
 * @typedef {import('./delivery').Delivery} Delivery
 */

const POLL_MS = 200;
/** A batch that is not full waits this long for more. */
const FLUSH_MS = 1000;
/** Longer than a following reader holds back the latest events. */
const SETTLE_MS = 30;

/**
 * Sends what the reader has now.
 *
 * @param {Spans} spans
 * @param {Delivery} delivery
 * @param {object} options
 * @param {boolean} options.flush Includes a last batch that is not full.
 * @param {() => void} options.afterBatch Called when no batch is in doubt.
 * @param {() => void} [options.afterStep] Called after a read that filled no batch.
 */
async function shipAvailable(spans, delivery, { flush, afterBatch, afterStep }) {
  const { destination } = delivery;
  for (;;) {
    const state = spans.fill(destination.batchSpans);
    if (state === 'more') {
      afterStep?.();
      await breathe();
      continue;
    }
    if (state === 'drained' && !(flush && spans.counts().queued > 0)) return;
    await delivery.deliver(spans.take(destination, delivery.batchBytes));
    afterBatch();
  }
}

/**
 * Sends until `stop`, and then what was recorded by then.
 *
 * @param {Spans} spans
 * @param {Delivery} delivery
 * @param {object} options
 * @param {AbortSignal} options.stop
 * @param {boolean} options.isFinal Nobody will resume, so open slices are sent as they are.
 * @param {() => void} options.afterBatch
 * @param {() => void} options.afterFlush
 */
async function shipLive(spans, delivery, { stop, isFinal, afterBatch, afterFlush }) {
  for (let flushAt = 0, isLast = false; ; ) {
    const flush = isLast || performance.now() >= flushAt;
    await shipAvailable(spans, delivery, { flush, afterBatch });
    if (isLast) return;
    if (flush) {
      flushAt = performance.now() + FLUSH_MS;
      afterFlush();
    }
    await sleep(POLL_MS, undefined, { signal: stop }).catch(() => sleep(SETTLE_MS));
    isLast = stop.aborted;
    spans.reader.refresh(isLast && isFinal);
  }
}

module.exports = { shipAvailable, shipLive };
