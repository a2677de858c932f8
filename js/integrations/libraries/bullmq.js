'use strict';

// BullMQ. A job carries its producer's headers in `opts.telemetry.metadata`, in the form that
// BullMQ's own OpenTelemetry package uses. A queue with that package keeps its own tracing.

const { joinSender } = require('../../context/carrier');
const { NONE } = require('../../context/context');
const { SliceKind, openChild } = require('../../context/slices');
const { Call, detachMethod, traceMethod } = require('./calls');
const { Delivery, carrierOf } = require('./messaging');

const CLASSES = 'bullmq/dist/cjs/classes';
/** A processor throws these to put its job back. */
const NO_FAILURE = /^bullmq:(movedTo|rateLimit)/;

/**
 * @param {any} opts A job's.
 * @param {string} metadata
 */
function withMetadata(opts, metadata) {
  // A repeated job would join the same chain for ever.
  return opts?.telemetry || opts?.repeat ? opts : { ...opts, telemetry: { metadata } };
}

/**
 * @param {any} job As given to addBulk, or a flow with its children.
 * @param {string} metadata
 * @returns {object}
 */
function jobWithMetadata(job, metadata) {
  const copy = { ...job, opts: withMetadata(job.opts, metadata) };
  if (Array.isArray(job.children)) copy.children = jobsWithMetadata(job.children, metadata);
  return copy;
}

/** @type {(jobs: any[], metadata: string) => object[]} */
const jobsWithMetadata = (jobs, metadata) => jobs.map((job) => jobWithMetadata(job, metadata));

/**
 * @param {any} prototype Of Queue or FlowProducer.
 * @param {string} key
 * @param {number} at Which argument `stamp` is for.
 * @param {(argument: any, metadata: string) => unknown} stamp
 */
function traceAdding(prototype, key, at, stamp) {
  traceMethod('bullmq', prototype, key, (producer, args) => {
    if (producer.opts?.telemetry) return undefined;
    // What is not a job is for BullMQ to refuse.
    const jobs = at === 0 ? [args[0]].flat() : [];
    if (!jobs.every((job) => Object(job) === job)) return undefined;
    const queue = producer.name ?? jobs[0]?.queueName;
    const slice = openChild(`send ${queue}`, SliceKind.PRODUCER, [
      ...['messaging.system', 'bullmq', 'messaging.operation.type', 'send'],
      ...['messaging.destination.name', queue],
    ]);
    const carrier = producer.jobsOpts?.telemetry ? undefined : carrierOf(slice);
    if (carrier !== undefined) args[at] = stamp(args[at], JSON.stringify(carrier));
    const call = new Call(slice);
    call.inside = slice.context;
    return call;
  });
}

/** @param {any} job */
function senderOf(job) {
  try {
    const { traceparent, tracestate } = JSON.parse(job.opts.telemetry?.metadata ?? '{}');
    return joinSender(traceparent, tracestate);
  } catch {
    // Another tracer's metadata.
    return NONE;
  }
}

class JobRun extends Delivery {
  /** @type {Delivery['close']} */
  close(slice, error) {
    const isPutBack = error instanceof Error && NO_FAILURE.test(error.message);
    super.close(slice, isPutBack ? undefined : error);
  }
}

/**
 * @param {any} worker
 * @param {any[]} args
 */
function beginJob(worker, [job]) {
  if (worker.opts?.telemetry) return undefined;
  return new JobRun(senderOf(job), `process ${worker.name}`, 'bullmq', [
    ...['messaging.destination.name', worker.name, 'messaging.message.id', job.id],
    ...['messaging.bullmq.job.name', job.name],
  ]);
}

/** @type {import('../libraries').Integration} */
module.exports = {
  modules: {
    [`${CLASSES}/queue.js`]({ Queue }) {
      traceAdding(Queue.prototype, 'add', 2, withMetadata);
      traceAdding(Queue.prototype, 'addBulk', 0, jobsWithMetadata);
    },
    [`${CLASSES}/flow-producer.js`]({ FlowProducer }) {
      traceAdding(FlowProducer.prototype, 'add', 0, jobWithMetadata);
      traceAdding(FlowProducer.prototype, 'addBulk', 0, jobsWithMetadata);
    },
    [`${CLASSES}/worker.js`]({ Worker }) {
      traceMethod('bullmq', Worker.prototype, 'callProcessJob', beginJob);
      detachMethod('bullmq', Worker.prototype, 'run');
    },
  },
};
