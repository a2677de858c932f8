'use strict';

// The chains' summaries, causes and trees, as native/reader/view/chains.c writes them. The rest of
// the page knows a chain by its index in these columns.

const { formatDuration } = require('../base/wording');
const { Column, bytes, integers, numbers, range } = require('./columns');
const { Outcome } = require('./rows');

const Status = Object.freeze({ OK: 0, CANCELLED: 1, RECOVERED: 2, FAILED: 3 });
const Mark = Object.freeze({ STUCK: 1, PARTIAL: 2, LOGGED_ERROR: 4 });
const CAUSE_KINDS = ['slice', 'cpu', 'blocked', 'gc', 'pool', 'wait'];

/**
 * @param {Column} ends
 * @param {number} owner
 * @returns {number[]} Its items, in a table that has those of each owner together.
 */
const itemsOf = (ends, owner) => [...range(owner > 0 ? ends.at(owner - 1) : 0, ends.at(owner))];

class Chains {
  // These are texts.
  id = integers('chains.id');
  name = integers('chains.name');
  path = integers('chains.path');
  error = integers('chains.error');

  count = this.id.length;
  start = numbers('chains.start');
  ns = numbers('chains.ns');
  status = bytes('chains.status');
  outcome = bytes('chains.outcome');
  marks = bytes('chains.marks');
  route = integers('chains.route');
  /** -1 for none. */
  failedRow = integers('chains.failedRow');
  slowestFirst = integers('order.slowest');
  /** Only those that had trouble, or lack an end. */
  worstFirst = integers('order.trouble');

  #causesEnd = new Column('chains.causesEnd');
  #causes = {
    kind: new Column('causes.kind'),
    words: new Column('causes.words'),
    ns: new Column('causes.ns'),
    count: new Column('causes.count'),
    by: new Column('causes.by'),
    stack: new Column('causes.stack'),
  };
  #treeEnd = new Column('chains.treeEnd');
  #tree = {
    row: new Column('tree.row'),
    depth: new Column('tree.depth'),
    stepsEnd: new Column('tree.stepsEnd'),
  };
  #steps = {
    before: new Column('steps.before'),
    after: new Column('steps.after'),
    kind: new Column('steps.kind'),
  };

  /** @param {import('./rows').Rows} rows */
  constructor(rows) {
    const { texts } = rows;
    this.rows = rows;
    this.texts = texts;
    this.ids = [...this.id].map((text) => texts.raw[text]);
  }

  /** @param {number} chain */
  idOf(chain) {
    return this.ids[chain];
  }

  /**
   * @param {string} [id] All 15 digits.
   * @returns {number} -1 if it is not on this page.
   */
  find(id) {
    return this.ids.indexOf(id ?? '');
  }

  /** @param {number} chain */
  nameOf(chain) {
    return this.texts.shown(this.name[chain]) || '(no name)';
  }

  /** @param {number} chain A request with no route is called "GET", so this adds its path. */
  titleOf(chain) {
    const [name, path] = [this.nameOf(chain), this.texts.shown(this.path[chain])];
    return name.includes('/') || path === '' ? name : `${name} ${path}`;
  }

  /**
   * @param {number} chain
   * @param {number} mark
   */
  has(chain, mark) {
    return (this.marks[chain] & mark) !== 0;
  }

  /** @param {number} chain */
  isOpen(chain) {
    return this.outcome[chain] === Outcome.RUNNING || this.outcome[chain] === Outcome.UNFINISHED;
  }

  /** @param {number} chain */
  lengthOf(chain) {
    const ns = this.ns[chain];
    if (!this.isOpen(chain)) return formatDuration(ns);
    return ns > 0 ? `≥ ${formatDuration(ns)}` : 'no end';
  }

  /** @param {number} chain Largest first. */
  causesOf(chain) {
    const { kind, words, ns, count, by, stack } = this.#causes;
    return itemsOf(this.#causesEnd, chain).map((i) => ({
      kind: CAUSE_KINDS[kind.at(i)],
      words: this.texts.raw[words.at(i)],
      ns: ns.at(i),
      count: count.at(i),
      by: this.texts.raw[by.at(i)],
      stack: stack.at(i),
    }));
  }

  /** @param {number} chain Each row is followed by those under it. */
  treeOf(chain) {
    const { row, depth } = this.#tree;
    return itemsOf(this.#treeEnd, chain).map((i) => ({
      node: i,
      row: row.at(i),
      depth: depth.at(i),
    }));
  }

  /**
   * @param {number} node Of a tree.
   * @returns The stretches of the critical path that are its own. `from` counts from its start.
   */
  stepsOf(node) {
    const { before, after, kind } = this.#steps;
    const row = this.#tree.row.at(node);
    return itemsOf(this.#tree.stepsEnd, node).map((i) => ({
      from: before.at(i),
      ns: this.rows.amount[row] - before.at(i) - after.at(i),
      kind: CAUSE_KINDS[kind.at(i)],
    }));
  }
}

module.exports = { Chains, Mark, Status };
