'use strict';

// For runtimes that refuse external ArrayBuffers, such as Electron: objects that
// act like the typed arrays of shared.js, at a native call for each access.

const WORD_COUNT = 33;

/**
 * @param {any} addon
 * @param {number} numberWord Where the 64-bit float starts.
 * @returns {any}
 */
function createViews(addon, numberWord) {
  const words = /** @type {Record<number, number>} */ ({});
  for (let index = 0; index < WORD_COUNT; index++) {
    Object.defineProperty(words, index, {
      get: () => addon.accessWord(index),
      set(value) {
        addon.accessWord(index, value);
      },
    });
  }
  const float = new Float64Array(1);
  const halves = new Int32Array(float.buffer);
  const number = {
    get 0() {
      halves.set([words[numberWord], words[numberWord + 1]]);
      return float[0];
    },
    set 0(value) {
      float[0] = value;
      [words[numberWord], words[numberWord + 1]] = halves;
    },
  };
  const gate = {
    get 0() {
      return Number(addon.isRecording());
    },
  };
  return { words, number, gate };
}

module.exports = { createViews };
