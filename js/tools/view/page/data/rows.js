'use strict';

// A row is a slice or a point, as native/reader/view/rows.h has it. The rest of the page knows it
// by its index in these columns: earliest first, and a slice before those inside it.

const { formatDuration } = require('../base/wording');
const { Column, bytes, integers, numbers } = require('./columns');

const Type = Object.freeze({
  SYNC: 0,
  ASYNC: 1,
  STALL: 2,
  LOG: 3,
  APP_EVENT: 4,
  SLICE_EVENT: 5,
  COUNTER: 6,
  SUBMIT: 7,
  RUN: 8,
  FOLLOWS: 9,
});
const Outcome = Object.freeze({ ENDED: 1, RUNNING: 2, UNFINISHED: 3, END_LOST: 4 });
const Flag = Object.freeze({ FAILED: 1, REMOTE_PARENT: 2, CANCELLED: 4, VALUE_IS_TEXT: 8 });
const Field = Object.freeze({ ATTRIBUTE: 0, FACT: 1, ERROR: 2, STACK: 3 });
const Level = Object.freeze({ WARNING: 5, ERROR: 6 });

/** @type {Record<number, string | undefined>} */
const LEVELS = { 3: 'debug', 4: 'info', 5: 'warning', 6: 'error', 7: 'fatal' };

class Rows {
  start = numbers('rows.start');
  count = this.start.length;
  /** A duration, or a counter's value. */
  amount = numbers('rows.amount');
  type = bytes('rows.type');
  /** A slice's outcome, or a log line's level. */
  state = bytes('rows.state');
  flags = bytes('rows.flags');
  /** A text. For a request with no route, it has the path too. */
  name = integers('rows.name');
  /** -1 outside a chain. */
  chain = integers('rows.chain');
  thread = integers('rows.thread');
  /** How many rows before this one its parent is, or 0. */
  #up = new Column('rows.up');
  /** A message's span, the number that pairs a SUBMIT with its RUNs, or a stall's stack. */
  tag = new Column('rows.tag');
  /** Where each row's fields end in `fields`, which has indices into the columns of `pairs`. */
  fieldsEnd = integers('rows.fieldsEnd');
  fields = integers('fields.pair');
  pairs = { kind: bytes('pairs.kind'), key: integers('pairs.key'), value: integers('pairs.value') };

  /** @param {import('./columns').Texts} texts */
  constructor(texts) {
    this.texts = texts;
    const end = (this.end = this.start.slice());
    const { count, type, amount } = this;
    for (let row = 0; row < count; row++) if (type[row] <= Type.STALL) end[row] += amount[row];
  }

  /** @param {number} row */
  nameOf(row) {
    return this.texts.shown(this.name[row]) || '(no name)';
  }

  /**
   * @param {number} row
   * @param {number} kind
   * @returns {[key: string, value: string][]} Not yet printable.
   */
  fieldsOf(row, kind) {
    const { pairs, texts } = this;
    return [...this.fields.subarray(this.fieldsEnd[row - 1] ?? 0, this.fieldsEnd[row])]
      .filter((pair) => pairs.kind[pair] === kind)
      .map((pair) => [texts.raw[pairs.key[pair]], texts.raw[pairs.value[pair]]]);
  }

  /** @param {number} row A counter's. */
  valueOf(row) {
    const amount = this.amount[row];
    return this.has(row, Flag.VALUE_IS_TEXT) ? Number(this.texts.raw[amount]) : amount;
  }

  /**
   * @param {number} row
   * @returns {string} A slice's duration, a counter's value, or a message's level.
   */
  measureOf(row) {
    const [type, amount] = [this.type[row], this.amount[row]];
    if (this.lacksEnd(row)) return amount > 0 ? `≥ ${formatDuration(amount)}` : 'no end';
    if (this.isSlice(row)) return formatDuration(amount);
    if (type === Type.LOG) return LEVELS[this.state[row]] ?? 'log';
    if (type !== Type.COUNTER) return type === Type.APP_EVENT ? 'app event' : 'event';
    return this.has(row, Flag.VALUE_IS_TEXT) ? this.texts.raw[amount] : String(amount);
  }

  /**
   * @param {number} row
   * @returns {number} -1 if it has none on this page.
   */
  parentOf(row) {
    const up = this.#up.at(row);
    return up === 0 ? -1 : row - up;
  }

  /**
   * @param {number} row
   * @param {number} flag
   */
  has(row, flag) {
    return (this.flags[row] & flag) !== 0;
  }

  /** @param {number} row A stall is drawn as one. */
  isSlice(row) {
    return this.type[row] <= Type.STALL;
  }

  /** @param {number} row */
  isMessage(row) {
    return this.type[row] >= Type.LOG && this.type[row] <= Type.SLICE_EVENT;
  }

  /** @param {number} row */
  isFailed(row) {
    return this.has(row, Flag.FAILED);
  }

  /** @param {number} row */
  lacksEnd(row) {
    return this.isSlice(row) && this.state[row] !== Outcome.ENDED;
  }

  /** @param {number} row */
  isUnfinished(row) {
    return this.lacksEnd(row) && this.state[row] !== Outcome.END_LOST;
  }

  /**
   * @param {number} row
   * @returns {'failed' | 'warning' | 'event' | 'muted'} Its colour in a list.
   */
  toneOf(row) {
    if (this.isSlice(row)) {
      return this.isFailed(row) ? 'failed' : this.lacksEnd(row) ? 'warning' : 'muted';
    }
    if (this.type[row] !== Type.LOG) return 'event';
    if (this.state[row] >= Level.ERROR) return 'failed';
    return this.state[row] === Level.WARNING ? 'warning' : 'muted';
  }
}

module.exports = { Field, Flag, Level, Outcome, Rows, Type };
