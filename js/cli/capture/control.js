'use strict';

// This user's control file, which running processes watch. See native/core/capture/control.h.

const fs = require('node:fs');
const { constants } = require('node:os');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');

const { loadAddon } = require('../../support/native-dir');
const { CommandError, causeOf } = require('../errors');

/**
 * @typedef {object} ControlState
 * @property {number} generation
 * @property {number} captureId The Unix time in ms when the capture began, or 0.
 * @property {number} sizeKb
 * @property {boolean} isRing
 * @property {number} minLevel
 * @property {boolean} hasOwner
 * @property {boolean} isCapturing
 */

const { EAGAIN, EBADMSG, ENOTSUP, EPERM } = constants.errno;
const JOIN_TIMEOUT_MS = 2000;

class Control {
  constructor() {
    // Loading the core must not start a recording of this command.
    delete process.env.HITRACE_DIR;
    this.addon = loadAddon('hitrace');
    const { dir, errno } = this.addon.prepareControl(process.env.HITRACE_CONTROL ?? '');
    /** @type {string} */
    this.dir = dir;
    if (errno === -ENOTSUP) throw new CommandError('live capture is off: HITRACE_CONTROL=off');
    if (errno === -EPERM) {
      throw new CommandError(`${dir} must be your own directory, with mode 700`);
    }
    this.check(errno);
    /** @type {ControlState & { errno: number }} */
    this.state = this.addon.readControl(dir);
    // A damaged file reads as no capture, and the next write mends it.
    if (this.state.errno !== -EBADMSG) this.check(this.state.errno);
  }

  /** @param {number} errno Not negative for success. */
  check(errno) {
    if (errno === -EAGAIN) throw new CommandError('another command changed the capture; try again');
    if (errno < 0) throw new CommandError(`cannot use ${this.dir}: ${causeOf({ errno })}`);
  }

  /** @returns {string} */
  get captureDir() {
    return this.addon.captureDir(this.dir, this.state.captureId);
  }

  /**
   * @param {Partial<ControlState>} change
   * @returns {number} How many processes were told.
   */
  update(change) {
    const woken = this.addon.writeControl(this.dir, { ...this.state, ...change });
    this.check(woken);
    Object.assign(this.state, change, { generation: (this.state.generation + 1) >>> 0 });
    return woken;
  }

  /**
   * @param {Pick<ControlState, 'sizeKb' | 'isRing' | 'hasOwner'>} settings
   * @returns {Promise<number>} How many processes have joined.
   */
  async begin(settings) {
    if (this.state.isCapturing) {
      throw new CommandError("a capture is running already; 'hitrace --trace_finish' ends it");
    }
    const leftovers = fs.readdirSync(this.dir).filter((name) => /^capture-\d+$/.test(name));
    const captureId = Math.max(Date.now(), this.state.captureId + 1);
    this.check(this.addon.ownCapture(this.dir, captureId));
    const woken = this.update({ ...settings, captureId });
    for (const name of leftovers) {
      fs.rmSync(path.join(this.dir, name), { recursive: true, force: true });
    }
    const deadline = performance.now() + JOIN_TIMEOUT_MS;
    while (this.countFiles() < woken && performance.now() < deadline) await sleep(5);
    return this.countFiles();
  }

  countFiles() {
    return fs.readdirSync(this.captureDir).filter((name) => name.endsWith('.hitrace')).length;
  }

  /** Reads the file again first, as the level may have been set meanwhile. */
  finish() {
    const { captureId, generation, minLevel } = this.addon.readControl(this.dir);
    if (captureId !== this.state.captureId) {
      throw new CommandError('another command ended this capture');
    }
    Object.assign(this.state, { generation, minLevel });
    this.update({ captureId: 0 });
  }
}

module.exports = { Control };
