'use strict';

const fs = require('node:fs');

const { Reader } = require('../../reader/reader');
const { loadAddon } = require('../../support/native-dir');
const { CommandError, causeOf } = require('../errors');
const { counted, reportLosses, reportProblems, say } = require('../messages');
const { Control } = require('./control');
const { keepFiles } = require('./files');
const { LEVELS, TAGS, readCaptureOptions } = require('./options');

/** @typedef {ReturnType<typeof readCaptureOptions>} Options */
/** @typedef {{ dir: string, startedMs: number }} Capture */

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/**
 * @param {string} text For stdout.
 * @returns {number} The exit status.
 */
const print = (text) => loadAddon('hitrace_reader').print(text);

/**
 * Fails before anything is captured or discarded.
 *
 * @param {Options} options
 */
function checkOutput({ output = '-', isRaw }) {
  if (!isRaw && output.endsWith('.hitrace')) {
    throw new CommandError(`will not write text into ${output}; --raw -o DIR keeps the recording`);
  }
  try {
    if (isRaw) fs.mkdirSync(output, { recursive: true, mode: 0o700 });
    else if (output === '-') return;
    else if (fs.statSync(output, { throwIfNoEntry: false })?.isFIFO()) return;
    else fs.closeSync(fs.openSync(output, 'a', 0o600));
  } catch (error) {
    throw new CommandError(`cannot write ${output}: ${causeOf(error)}`);
  }
}

/**
 * @param {Control} control
 * @returns {Capture}
 */
function runningCapture(control) {
  if (!control.state.isCapturing) {
    throw new CommandError("no capture is running; 'hitrace --trace_begin app' starts one");
  }
  return { dir: control.captureDir, startedMs: control.state.captureId };
}

/**
 * @param {Capture} capture
 * @param {Options} options
 */
async function deliver({ dir, startedMs }, { output, isRaw }) {
  const names = fs.readdirSync(dir).filter((name) => name.endsWith('.hitrace'));
  if (names.length === 0) {
    say('no process was captured: it must load hitrace, as this user, with our HITRACE_CONTROL');
    return 1;
  }
  if (isRaw) {
    await keepFiles(dir, names, /** @type {string} */ (output));
    return 0;
  }
  const reader = new Reader([dir], { skipParents: true });
  try {
    // A process that was recording already lends its whole file.
    reader.filter({ from: BigInt(startedMs - 1) * 1_000_000n });
    const status = reader.addon.writeText(reader.handle, output ?? '-');
    if (status !== 0) throw Object.assign(new Error('the text was not written'), { status });
    reportLosses(reader);
    return reportProblems(reader);
  } finally {
    reader.close();
  }
}

/**
 * @param {Control} control
 * @param {Capture} capture
 * @param {Options} [wanted] Leave out to discard it.
 */
async function finish(control, capture, wanted) {
  control.finish();
  let status = 0;
  try {
    if (wanted !== undefined) status = await deliver(capture, wanted);
  } catch (error) {
    say(`the capture stays in ${capture.dir} until the next one begins`);
    throw error;
  }
  fs.rmSync(capture.dir, { recursive: true, force: true });
  return status;
}

/**
 * @param {Control} control
 * @param {Options} options
 * @param {string} until
 */
async function begin(control, { action, sizeKb, isRing }, until) {
  const joined = await control.begin({ sizeKb, isRing, hasOwner: action === 'timed' });
  const whenFull = `keeping the ${isRing ? 'newest' : 'first'} ${sizeKb} KB of each`;
  say(`capturing ${counted(joined, 'process', 'processes')} ${until}, ${whenFull}`);
  return { dir: control.captureDir, startedMs: control.state.captureId };
}

/**
 * A signal ends the capture early, and what it holds is still written.
 *
 * @param {Control} control
 * @param {Options} wanted
 */
async function captureFor(control, wanted) {
  /** @type {(value?: unknown) => void} */
  let stop = () => {};
  const stopped = new Promise((resolve) => (stop = resolve));
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  const capture = await begin(control, wanted, `for ${wanted.seconds} s`);
  const timer = setTimeout(stop, wanted.seconds * 1000);
  await stopped;
  clearTimeout(timer);
  for (const signal of STOP_SIGNALS) process.off(signal, stop);
  return finish(control, capture, wanted);
}

/** @type {Record<string, (control: Control, wanted: Options) => Promise<number | void>>} */
const actions = {
  timed(control, wanted) {
    checkOutput(wanted);
    return captureFor(control, wanted);
  },
  async trace_begin(control, wanted) {
    await begin(control, wanted, 'until --trace_finish');
  },
  trace_dump: (control, wanted) => deliver(runningCapture(control), wanted),
  trace_finish(control, wanted) {
    const capture = runningCapture(control);
    checkOutput(wanted);
    return finish(control, capture, wanted);
  },
  trace_finish_nodump: (control) => finish(control, runningCapture(control)),
  async trace_level(control, { level }) {
    control.update({ minLevel: level });
    say(`captures now take ${LEVELS[level]} and above`);
  },
  async get_level(control) {
    return print(`the current trace level threshold is ${LEVELS[control.state.minLevel]}\n`);
  },
};

/** @param {import('../call').Call} call */
function run(call) {
  const wanted = readCaptureOptions(call);
  if (wanted.action !== 'list_categories') return actions[wanted.action](new Control(), wanted);
  const lines = Object.entries(TAGS).map(([tag, of]) => `  ${tag.padStart(18)} - ${of}\n`);
  return print(lines.join(''));
}

module.exports = { run };
