'use strict';

// What the rows add up to: processes, threads, counters and chains.

const { Type } = require('./rows');

/**
 * @typedef {object} Process
 * @property {number} index
 * @property {string} name
 * @property {string} label
 * @property {string} pid
 * @property {string} host
 * @property {Map<number, number[]>} counters The rows of each, by its name.
 *
 * @typedef {object} Thread
 * @property {string} name
 * @property {string} tid
 * @property {Process} process
 *
 * @typedef {object} Chain
 * @property {number} id A text.
 * @property {number} start
 * @property {number} end
 * @property {number} root The row that names it.
 * @property {number} last Its last row. `Recording#previousInChain` leads to the others.
 * @property {boolean} failed
 * @property {boolean} unfinished
 * @property {boolean} thinned
 */

class Recording {
  /** @type {Map<string, Process>} */
  processes = new Map();
  /** @type {Map<number, Thread>} By the text that rows know it by. */
  threads = new Map();
  /** @type {Chain[]} Slowest first. */
  chains = [];
  start = Infinity;
  end = -Infinity;
  #allRows;

  /**
   * @param {import('./rows').Rows} rows
   * @param {import('../summary').Summary} summary
   */
  constructor(rows, summary) {
    this.rows = rows;
    this.summary = summary;
    /** @type {(Chain | undefined)[]} */
    this.chainByText = new Array(rows.texts.count);
    this.previousInChain = new Int32Array(rows.count);
    this.#allRows = rows.sortByTime(Array.from({ length: rows.count }, (_, row) => row));
    for (const row of this.#allRows) this.#add(row);
    if (rows.count === 0) this.start = this.end = 0;
    this.chains.sort((a, b) => b.end - b.start - (a.end - a.start));
  }

  /** @param {number} row */
  #add(row) {
    const { rows } = this;
    const { process } = this.threadOf(row);
    this.start = Math.min(this.start, rows.start[row]);
    this.end = Math.max(this.end, rows.endOf(row));
    if (rows.chain[row] !== 0) this.#addToChain(row);
    if (rows.type[row] !== Type.COUNTER) return;
    const samples = process.counters.get(rows.name[row]);
    if (samples) samples.push(row);
    else process.counters.set(rows.name[row], [row]);
  }

  /** @param {number} row */
  #addToChain(row) {
    const { rows } = this;
    const [id, start, end] = [rows.chain[row], rows.start[row], rows.end[row]];
    let chain = this.chainByText[id];
    if (chain === undefined) {
      chain = {
        id,
        start,
        end,
        root: row,
        last: -1,
        failed: false,
        unfinished: false,
        thinned: false,
      };
      this.chainByText[id] = chain;
      this.chains.push(chain);
    }
    if (this.#rankAsRoot(row) > this.#rankAsRoot(chain.root)) chain.root = row;
    chain.end = Math.max(chain.end, end);
    chain.failed ||= rows.isFailed(row);
    chain.unfinished ||= rows.isUnfinished(row);
    chain.thinned ||= rows.type[row] === Type.THINNED;
    this.previousInChain[row] = chain.last;
    chain.last = row;
  }

  /** @param {number} row */
  #rankAsRoot(row) {
    if (this.rows.namesChain(row)) return 3;
    return this.rows.isSlice(row) ? 2 : Number(this.rows.isMessage(row));
  }

  /** @param {number} row */
  threadOf(row) {
    const text = this.rows.thread[row];
    return this.threads.get(text) ?? this.#addThread(text);
  }

  /** @param {number} text */
  #addThread(text) {
    const fields = Object.fromEntries(this.rows.texts.fields(text));
    const { tid, name = 'thread', pid, label = 'process', service, host = '' } = fields;
    const process = this.processes.get(fields.process) ?? {
      index: this.processes.size,
      name: service ?? label,
      label,
      pid,
      host,
      counters: new Map(),
    };
    this.processes.set(fields.process, process);
    const thread = { name: tid === pid ? 'main' : name, tid, process };
    this.threads.set(text, thread);
    return thread;
  }

  /** @param {number} row */
  chainOf(row) {
    return this.chainByText[this.rows.chain[row]];
  }

  /** @param {Chain} chain */
  idOf(chain) {
    return this.rows.texts.shown(chain.id);
  }

  /** @param {Chain} chain */
  nameOf(chain) {
    const { rows } = this;
    if (rows.namesChain(chain.root)) return rows.fieldOf(chain.root, 'Begins') ?? '';
    return this.#rankAsRoot(chain.root) > 0 ? rows.nameOf(chain.root) : '(no slices)';
  }

  /** @param {string} id */
  findChain(id) {
    return this.chains.find((chain) => this.idOf(chain) === id);
  }

  /**
   * @param {Chain} [chain] Without one, the rows of the whole recording.
   * @returns {number[]} In time order.
   */
  rowsOf(chain) {
    if (chain === undefined) return this.#allRows;
    const list = [];
    for (let row = chain.last; row >= 0; row = this.previousInChain[row]) list.push(row);
    return list.reverse();
  }
}

module.exports = { Recording };
