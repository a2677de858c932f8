'use strict';

// Views of the memory that this thread shares with the core. The layout is that
// of native/core/base/shared.h, in 32-bit words.

const { addon } = require('./binding');

const CURRENT = 0;
const STATE = 8;
const ENDED_COUNT = 9;
const ENDED = 10;
const REQUEST = 18;
const NAME = 19;
const NUMBER = 20;
const OPERAND = 22;
const TURN = 30;
const REQUEST_LASTS = 31;
const IS_JS_CALLING = 32;

const SPAN_DUE = 1;
const UNRECORDED = 2;
const CHANGED = 4;
const HAS_ENDED = 8;

/**
 * `gate[0]` is 0 while nothing is recorded. `number[0]` is the word pair at NUMBER.
 *
 * @type {{ words: Int32Array, number: Float64Array, gate: Int32Array }}
 */
const { words, number, gate } =
  addon.shared === undefined
    ? require('./unshared').createViews(addon, NUMBER)
    : {
        words: new Int32Array(addon.shared),
        number: new Float64Array(addon.shared, NUMBER * 4, 1),
        gate: new Int32Array(addon.gate),
      };

module.exports = {
  words,
  number,
  gate,
  CURRENT,
  STATE,
  ENDED_COUNT,
  ENDED,
  REQUEST,
  NAME,
  OPERAND,
  TURN,
  REQUEST_LASTS,
  IS_JS_CALLING,
  SPAN_DUE,
  UNRECORDED,
  CHANGED,
  HAS_ENDED,
};
