'use strict';

// Unpacks the recording. A row is a slice or a point, laid out as in native/reader/view/view.c, and the
// rest of the page knows it by its index in these columns.

const { printable, titleOf } = require('../../../reader/wording');

const ROW_BYTES = 48;
const Type = Object.freeze({
  SYNC: 0,
  ASYNC: 1,
  LOG: 2,
  APP_EVENT: 3,
  COUNTER: 4,
  SUBMIT: 5,
  RUN: 6,
  FOLLOWS: 7,
  THINNED: 8,
});
const Outcome = Object.freeze({ ENDED: 1, RUNNING: 2, UNFINISHED: 3, END_LOST: 4 });
const FAILED = 1;
const REMOTE_PARENT = 2;
const NAMES_CHAIN = 4;

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** @param {Element} block */
function unpack(block) {
  const binary = atob(block.textContent ?? '');
  block.remove();
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const packed = /** @type {ReadableStream} */ (new Response(bytes).body);
  return new Response(packed.pipeThrough(new DecompressionStream('gzip'))).arrayBuffer();
}

/** @param {string} kind */
const unpackAll = (kind) =>
  Promise.all([...document.querySelectorAll(`script.${kind}`)].map(unpack));

/** Decodes each text when it is first asked for. */
class Texts {
  /** @param {ArrayBuffer[]} blocks */
  constructor(blocks) {
    this.bytes = new Uint8Array(blocks.reduce((sum, block) => sum + block.byteLength, 0));
    let size = 0;
    for (const block of blocks) {
      this.bytes.set(new Uint8Array(block), size);
      size += block.byteLength;
    }
    const view = new DataView(this.bytes.buffer);
    this.ends = [0];
    for (let at = 0; at < size;) this.ends.push((at += 4 + view.getUint32(at, true)));
    this.count = this.ends.length;
    /** @type {(string | undefined)[]} */
    this.shownTexts = new Array(this.count);
  }

  /** @param {number} id */
  raw(id) {
    return id === 0
      ? ''
      : decoder.decode(this.bytes.subarray(this.ends[id - 1] + 4, this.ends[id]));
  }

  /** @param {number} id */
  shown(id) {
    return (this.shownTexts[id] ??= printable(this.raw(id)));
  }

  /**
   * @param {number} id
   * @returns {[label: string, value: string][]}
   */
  fields(id) {
    /** @type {string[]} */
    const flat = JSON.parse(`[${this.raw(id)}]`).map(printable);
    return Array.from({ length: flat.length / 2 }, (_, i) => [flat[2 * i], flat[2 * i + 1]]);
  }
}

class Rows {
  /**
   * @param {ArrayBuffer[]} blocks
   * @param {Texts} texts
   */
  constructor(blocks, texts) {
    const count = blocks.reduce((sum, block) => sum + block.byteLength / ROW_BYTES, 0);
    this.count = count;
    this.texts = texts;
    this.start = new Float64Array(count);
    /** For a counter, its value. */
    this.end = new Float64Array(count);
    this.name = new Uint32Array(count);
    this.fields = new Uint32Array(count);
    this.chain = new Uint32Array(count);
    this.thread = new Uint32Array(count);
    this.serial = new Uint32Array(count);
    this.parent = new Uint32Array(count);
    this.span = new Uint32Array(count);
    this.type = new Uint8Array(count);
    this.state = new Uint8Array(count);
    this.flags = new Uint8Array(count);
    /** The row of each serial number. A row can bring two: its own and its parent's. */
    this.bySerial = new Int32Array(2 * count + 1).fill(-1);
    let row = 0;
    for (const block of blocks) {
      const view = new DataView(block);
      for (let at = 0; at < block.byteLength; at += ROW_BYTES) this.#read(view, at, row++);
    }
  }

  /**
   * @param {DataView} view
   * @param {number} at
   * @param {number} row
   */
  #read(view, at, row) {
    this.start[row] = view.getFloat64(at, true);
    this.end[row] = view.getFloat64(at + 8, true);
    this.name[row] = view.getUint32(at + 16, true);
    this.fields[row] = view.getUint32(at + 20, true);
    this.chain[row] = view.getUint32(at + 24, true);
    this.thread[row] = view.getUint32(at + 28, true);
    this.serial[row] = view.getUint32(at + 32, true);
    this.parent[row] = view.getUint32(at + 36, true);
    this.span[row] = view.getUint32(at + 40, true);
    this.type[row] = view.getUint8(at + 44);
    this.state[row] = view.getUint8(at + 45);
    this.flags[row] = view.getUint8(at + 46);
    if (this.serial[row] !== 0) this.bySerial[this.serial[row]] = row;
  }

  /** @param {number} row */
  nameOf(row) {
    const name = this.texts.shown(this.name[row]);
    return titleOf(name, this.type[row] === Type.ASYNC ? this.fieldOf(row, 'url.path') : undefined);
  }

  /**
   * @param {number} row
   * @param {string} label
   */
  fieldOf(row, label) {
    return this.texts.fields(this.fields[row]).find((field) => field[0] === label)?.[1];
  }

  /** @param {number} row */
  endOf(row) {
    return this.type[row] === Type.COUNTER ? this.start[row] : this.end[row];
  }

  /** @param {number} row */
  durationOf(row) {
    return this.endOf(row) - this.start[row];
  }

  /**
   * @param {number} row
   * @returns {number} -1 if it has none on this page.
   */
  parentOf(row) {
    return this.bySerial[this.parent[row]];
  }

  /** @param {number} row */
  isSlice(row) {
    return this.type[row] <= Type.ASYNC;
  }

  /** @param {number} row */
  isMessage(row) {
    return this.type[row] === Type.LOG || this.type[row] === Type.APP_EVENT;
  }

  /** @param {number} row */
  isFailed(row) {
    return (this.flags[row] & FAILED) !== 0;
  }

  /** @param {number} row */
  hasRemoteParent(row) {
    return (this.flags[row] & REMOTE_PARENT) !== 0;
  }

  /** @param {number} row */
  namesChain(row) {
    return (this.flags[row] & NAMES_CHAIN) !== 0;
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
   * @returns {'failed' | 'warning' | 'event' | 'muted'} The colour of a log line or app event.
   */
  toneOf(row) {
    if (this.type[row] === Type.APP_EVENT) return 'event';
    const level = String.fromCharCode(this.state[row]);
    if (level === 'W') return 'warning';
    return level === 'E' || level === 'F' ? 'failed' : 'muted';
  }

  /** @param {number[]} list Sorted in place: earliest first, and a slice before those inside it. */
  sortByTime(list) {
    const { start } = this;
    return list.sort((a, b) => start[a] - start[b] || this.endOf(b) - this.endOf(a) || a - b);
  }
}

async function loadRecording() {
  const [[summary], texts, rows] = await Promise.all(['summary', 'texts', 'rows'].map(unpackAll));
  if (summary === undefined) throw new Error('the file is cut short');
  return {
    /** @type {import('../summary').Summary} */
    summary: JSON.parse(decoder.decode(summary)),
    rows: new Rows(rows, new Texts(texts)),
  };
}

module.exports = { Outcome, Rows, Type, loadRecording };
