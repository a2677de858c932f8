'use strict';

// The three ways to send, with their messages and exit status.

const fs = require('node:fs');
const path = require('node:path');

const { Checkpoint } = require('../../tools/send/checkpoint');
const { Delivery } = require('../../tools/send/delivery');
const { SendError } = require('../../tools/send/errors');
const { shipAvailable, shipLive } = require('../../tools/send/ship');
const { Spans } = require('../../tools/send/spans');
const { counted, reportLosses, reportProblems, say, showProgress } = require('../messages');
const { LiveLosses } = require('./losses');

/** @typedef {ReturnType<typeof import('./options').parseSendOptions>} Job */

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
/** Container runtimes wait 10 s before they kill. */
const STOP_GRACE_MS = 5000;

/**
 * Waits for the shipping, sums it up and closes both ends.
 *
 * @param {Spans} spans
 * @param {Delivery} delivery
 * @param {Promise<void>} shipping
 * @param {() => number} reportInput Gives an exit status for the recording's own faults.
 */
async function conclude(spans, delivery, shipping, reportInput) {
  let status = 0;
  try {
    await shipping.catch((error) => {
      if (!(error instanceof SendError)) throw error;
      say(error.message);
      status = 1;
    });
    status |= reportInput();
    const { sent, refused, destination } = delivery;
    const refusal = refused > 0 ? `, which refused ${counted(refused, 'more', 'more')}` : '';
    const rest = status !== 0 && sent + refused === 0 ? 'nothing' : counted(sent, 'span');
    say(`sent ${rest} to ${destination.label}${refusal}`);
    return refused > 0 ? 1 : status;
  } finally {
    delivery.close();
    spans.close();
  }
}

/**
 * @param {string[]} paths
 * @param {Job} job
 */
function sendOnce(paths, { choice, destination }) {
  const spans = new Spans(paths, choice);
  const whyNone = spans.survey((reader) => showProgress('Choosing', reader));
  if (whyNone !== '') say(whyNone);
  const delivery = new Delivery(destination, say);
  const show = () => showProgress('Sending', spans.reader);
  const options = { flush: true, afterBatch: show, afterStep: show };
  return conclude(spans, delivery, shipAvailable(spans, delivery, options), () => {
    reportLosses(spans.reader);
    return reportProblems(spans.reader);
  });
}

/**
 * @param {string[]} paths
 * @param {Job['choice']} choice
 * @param {Checkpoint} checkpoint
 */
function resume(paths, choice, checkpoint) {
  try {
    const progress = checkpoint.load();
    return { spans: new Spans(paths, choice, { follow: true, progress }), progress };
  } catch {
    // Sending again loses nothing, whereas a unit that will not start does.
    const spans = new Spans(paths, choice, { follow: true });
    say(`${checkpoint.file} is damaged; sending the recording from its start`);
    return { spans, progress: undefined };
  }
}

/**
 * The first signal lets the sender finish, and a second one acts as usual.
 *
 * @param {Delivery} delivery
 */
function stopOnSignal(delivery) {
  const stop = new AbortController();
  const onSignal = () => {
    for (const signal of STOP_SIGNALS) process.off(signal, onSignal);
    stop.abort();
    delivery.interrupt(STOP_GRACE_MS);
  };
  for (const signal of STOP_SIGNALS) process.on(signal, onSignal);
  return stop.signal;
}

/**
 * @param {string[]} paths
 * @param {Job} job
 * @param {string} [checkpointDir]
 */
async function sendFollowing(paths, { choice, destination }, checkpointDir) {
  const checkpoint = new Checkpoint(paths, destination.label, checkpointDir);
  const { spans, progress } = resume(paths, choice, checkpoint);
  const delivery = Object.assign(new Delivery(destination, say), { patient: true });
  const losses = new LiveLosses(spans, progress?.missed);
  const save = () => checkpoint.save({ ...spans.save(), missed: losses.missed });
  const stop = stopOnSignal(delivery);
  const place = `${progress ? 'from' : 'with'} the checkpoint ${path.resolve(checkpoint.file)}`;
  say(`following ${paths.join(', ')} ${place}`);
  for (const given of paths) if (!fs.existsSync(given)) say(`waiting for ${given} to be made`);

  const shipping = shipLive(spans, delivery, {
    stop,
    isFinal: false,
    afterBatch: save,
    afterFlush() {
      losses.reportNowAndThen();
      save();
    },
  }).then(
    () => {
      losses.report();
      save();
    },
    (error) => {
      if (error.name !== 'AbortError') throw error;
      say('stopped with spans unsent; the next run will send them');
    },
  );
  try {
    return await conclude(spans, delivery, shipping, () => losses.report());
  } finally {
    checkpoint.close();
  }
}

/**
 * @param {string} dir
 * @returns {import('../../tools/send/checkpoint').Progress} As if all that is there were sent.
 */
function skipExisting(dir) {
  const spans = new Spans([dir], { sample: 0 }, { follow: true });
  try {
    while (spans.fill(1) !== 'drained');
    const missed = spans.reader.files().map(({ file, missed }) => [path.basename(file), missed]);
    return { ...spans.save(), missed: Object.fromEntries(missed) };
  } finally {
    spans.close();
  }
}

/**
 * Sends what a command records, while it runs.
 *
 * @param {string} dir
 * @param {Job} job
 * @returns {() => Promise<number>} Call it when the command has exited.
 */
function sendBeside(dir, { choice, destination }) {
  const progress = skipExisting(dir);
  const spans = new Spans([dir], choice, { follow: true, progress });
  const delivery = Object.assign(new Delivery(destination, say), { patient: true });
  const losses = new LiveLosses(spans, progress.missed);
  const stop = new AbortController();
  const shipping = shipLive(spans, delivery, {
    stop: stop.signal,
    isFinal: true,
    afterBatch() {},
    afterFlush: () => losses.reportNowAndThen(),
  });
  const concluded = conclude(spans, delivery, shipping, () => losses.report());
  // Whatever happens to the sender, the command runs on.
  concluded.catch(() => {});
  return () => {
    delivery.patient = false;
    stop.abort();
    return concluded;
  };
}

module.exports = { sendBeside, sendFollowing, sendOnce };
