'use strict';

// Everything that the command put on the page.

const { localTime, printable } = require('../base/wording');
const { Chains } = require('./chains');
const { Texts, bytes, integers, keep, range, readSummary } = require('./columns');
const { Rows, Type } = require('./rows');

/**
 * @typedef {import('./summary').File & { title: string }} Process
 * @typedef {{ tid: number, name: string, title: string, process: Process }} Thread
 */

/**
 * Gives each item the first of its titles that no other has.
 *
 * @template {{ title: string }} T
 * @param {T[]} items
 * @param {(item: T, index: number) => string[]} titlesOf From the plainest to one that is unique.
 */
function tellApart(items, titlesOf) {
  const titles = items.map(titlesOf);
  /** @type {Map<string, number>} */
  const uses = new Map();
  for (const title of titles.flatMap((own) => [...new Set(own)])) {
    uses.set(title, (uses.get(title) ?? 0) + 1);
  }
  items.forEach((item, i) => {
    const own = titles[i].find((title) => title !== '' && uses.get(title) === 1);
    item.title = printable(own ?? titles[i][titles[i].length - 1]);
  });
}

class Recording {
  summary = readSummary();
  texts = new Texts();
  rows = new Rows(this.texts);
  chains = new Chains(this.rows);
  /** A stack is its innermost frame, and `parent` leads outwards to 0. */
  stacks = {
    parent: integers('stacks.parent'),
    name: integers('stacks.name'),
    file: integers('stacks.file'),
    line: integers('stacks.line'),
    isOwn: bytes('stacks.isOwn'),
  };
  samples = {
    stack: integers('samples.stack'),
    chain: integers('samples.chain'),
    count: integers('samples.count'),
  };
  /** How many of a route's chains began in a column of time, and took a level of duration. */
  cells = {
    route: integers('cells.route'),
    column: bytes('cells.column'),
    level: integers('cells.level'),
    count: integers('cells.count'),
    failed: integers('cells.failed'),
  };
  allRows = range(0, this.rows.count);
  messages = keep(this.allRows, (row) => this.rows.isMessage(row));
  /** @type {Process[]} By its number. */
  processes = [];
  /** @type {Thread[]} */
  threads = [];

  constructor() {
    const { files, threads } = this.summary;
    for (const file of files) this.processes[file.process] = { ...file, title: '' };
    tellApart(Object.values(this.processes), ({ service, label }, i) => [
      service,
      label,
      `${label} #${i + 1}`,
    ]);
    /** @type {Thread[][]} */
    const groups = [];
    for (const [index, { tid, name, process }] of threads.entries()) {
      this.threads[index] = { tid, name, title: '', process: this.processes[process] };
      (groups[process] ??= []).push(this.threads[index]);
    }
    for (const group of Object.values(groups)) {
      const main = group.find(({ tid, process }) => tid === process.pid);
      tellApart(group, (thread, i) => {
        // A thread that was never named has its creator's name.
        const isUnnamed = ['', main?.name, thread.process.name].includes(thread.name);
        if (thread === main) return ['main'];
        return isUnnamed ? [`thread ${i + 1}`] : [thread.name, `${thread.name} ${i + 1}`];
      });
    }
    const { cellsFrom, cellColumns, cellNs, lengthNs } = this.summary;
    this.start = this.rows.start[0] ?? 0;
    this.end = lengthNs;
    /** A ring keeps slices that began long before all the requests that it still has. */
    this.busyFrom =
      cellsFrom - this.start > Math.max(10e9, cellColumns * cellNs) ? cellsFrom : this.start;
  }

  /** @param {number} row */
  threadOf(row) {
    return this.threads[this.rows.thread[row]];
  }

  /** @param {number} chain */
  routeOf(chain) {
    return this.summary.routes.find(({ number }) => number === this.chains.route[chain]);
  }

  /** @param {number} chain */
  rowsOf(chain) {
    const owners = this.rows.chain;
    return this.allRows
      .subarray(owners.indexOf(chain), owners.lastIndexOf(chain) + 1)
      .filter((row) => owners[row] === chain);
  }

  /**
   * @param {number} chain
   * @returns {number | undefined} The open slice that its process died in, or else its latest.
   */
  leftOpenIn(chain) {
    const { rows } = this;
    const open = this.rowsOf(chain).filter(
      (row) => rows.isUnfinished(row) && rows.type[row] !== Type.STALL,
    );
    return (
      open.find((row) => this.summary.deaths.some((death) => death.row === row)) ?? open.at(-1)
    );
  }

  /** @param {number} time */
  clockAt(time) {
    return localTime(this.summary.startedMs + time / 1e6);
  }

  /**
   * @param {number} stack
   * @returns {string[]} Innermost first, such as "price (basket.js:41)".
   */
  framesOf(stack) {
    const { parent, name, file, line } = this.stacks;
    const frames = [];
    for (let at = stack; at > 0; at = parent[at]) {
      const place = this.texts.shown(file[at]) + (line[at] > 0 ? `:${line[at]}` : '');
      frames.push(`${this.texts.shown(name[at])}${place && ` (${place})`}`);
    }
    return frames;
  }
}

module.exports = { Recording };
