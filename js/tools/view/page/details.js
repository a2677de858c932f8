'use strict';

// Says in words what a row, a chain or the recording is.

const { counted, formatDuration, formatTime } = require('../../../reader/wording');
const { badgesOf, lengthOf } = require('./chain-list');
const { button, byId, element } = require('./dom');
const { instant } = require('./instant');
const { Outcome, Type } = require('./rows');

/**
 * @typedef {import('./recording').Chain} Chain
 * @typedef {import('./rows').Rows} Rows
 * @typedef {[label: string, ...value: (Node | string)[]]} Fact
 */

const MAX_ANCESTORS = 32;

/** @type {Record<number, [badge: string, meaning: string] | undefined>} */
const NO_END = {
  [Outcome.RUNNING]: ['running', 'Still running when this page was made'],
  [Outcome.UNFINISHED]: ['unfinished', 'Still open when its thread, process or recording ended'],
  [Outcome.END_LOST]: ['end lost', 'Its end may be among the events that were lost'],
};
/** @type {Record<string, string | undefined>} */
const LEVELS = { D: 'debug', I: 'info', W: 'warning', E: 'error', F: 'fatal' };

/**
 * @param {Rows} rows
 * @param {number} row
 * @returns {string} A slice's duration, a counter's value, or a message's level.
 */
function measureOf(rows, row) {
  if (rows.isSlice(row))
    return `${rows.lacksEnd(row) ? '≥ ' : ''}${formatDuration(rows.durationOf(row))}`;
  if (rows.type[row] === Type.APP_EVENT) return 'app event';
  if (rows.type[row] === Type.LOG) return LEVELS[String.fromCharCode(rows.state[row])] ?? 'log';
  return rows.fieldOf(row, 'Value') ?? String(rows.end[row]);
}

/**
 * @param {Rows} rows
 * @param {number} row
 */
function rowBadges(rows, row) {
  if (rows.isFailed(row)) return [element('span.badge.failed', 'failed')];
  return rows.lacksEnd(row) ? [element('span.badge', NO_END[rows.state[row]]?.[0] ?? 'open')] : [];
}

/**
 * @param {Rows} rows
 * @param {number} row
 */
function tooltipOf(rows, row) {
  const measure = element('span.muted', `${measureOf(rows, row)} `);
  return [element('h2.cut', rows.nameOf(row)), element('p', measure, ...rowBadges(rows, row))];
}

/**
 * @param {Rows} rows
 * @param {number[]} slices One chain's, in time order.
 * @returns {[row: number, ns: number] | undefined} The one with the most self time.
 */
function mostOwnTime(rows, slices) {
  const own = new Map(
    slices.map((row) => [row, { ns: rows.durationOf(row), seen: rows.start[row] }]),
  );
  for (const row of slices) {
    // A slice can outlast its parent, as a message does its sending, so every ancestor counts.
    let above = rows.parentOf(row);
    for (let depth = 0; depth < MAX_ANCESTORS && above >= 0; depth++) {
      const ancestor = own.get(above);
      const end = Math.min(rows.end[row], rows.end[above]);
      if (ancestor && end > Math.max(rows.start[row], ancestor.seen)) {
        ancestor.ns -= end - Math.max(rows.start[row], ancestor.seen);
        ancestor.seen = end;
      }
      above = rows.parentOf(above);
    }
  }
  /** @type {[number, number] | undefined} */
  let best;
  for (const [row, { ns }] of own) if (best === undefined || ns > best[1]) best = [row, ns];
  return best;
}

class Details {
  /**
   * @param {import('./recording').Recording} recording
   * @param {{ isolate(chain: Chain): void, reveal(row: number): void }} actions
   */
  constructor(recording, actions) {
    this.recording = recording;
    this.actions = actions;
  }

  /**
   * @param {(Node | string)[]} heading
   * @param {(Fact | false | undefined)[]} facts
   */
  #show(heading, facts) {
    const pairs = facts.flatMap((fact) =>
      fact ? [element('dt', fact[0]), element('dd', ...fact.slice(1))] : [],
    );
    byId('details').replaceChildren(element('h2', ...heading), element('dl', ...pairs));
    byId('details').scrollTop = 0;
  }

  /** @param {number} row */
  #link(row) {
    return button('', () => this.actions.reveal(row), this.recording.rows.nameOf(row));
  }

  /** @param {number} time */
  #when(time) {
    const clock = formatTime(this.recording.summary.startedMs + time / 1e6).slice(11);
    return [`${instant(time, 1e3)} `, element('span.muted', `at ${clock}`)];
  }

  showRecording() {
    const { summary, chains, rows } = this.recording;
    const { isolate } = this.actions;
    const [slowest] = chains;
    const open = this.recording.rowsOf().findLast((row) => rows.isUnfinished(row));
    this.#show(
      ['This recording'],
      [
        ['Started', formatTime(summary.startedMs)],
        summary.filter !== '' && ['Only', summary.filter],
        slowest && [
          'Slowest chain',
          button('', () => isolate(slowest), this.recording.nameOf(slowest)),
          ` ${lengthOf(slowest)}`,
        ],
        open !== undefined && ['Last left open', this.#link(open)],
        rows.count > 0 && [
          'Try',
          'Click a chain or a slice. Drag to pan. Pinch or Ctrl + wheel to zoom.',
        ],
      ],
    );
  }

  /**
   * @param {Chain} chain
   * @param {number[]} list Its rows.
   */
  showChain(chain, list) {
    const { recording } = this;
    const { rows } = recording;
    const slices = list.filter((row) => rows.isSlice(row));
    const threads = new Set(list.map((row) => recording.threadOf(row)));
    const processes = new Set([...threads].map((thread) => thread.process));
    const processCount = counted(processes.size, 'process', 'processes');
    const busiest = mostOwnTime(rows, slices);
    // The failure that ended first is the cause of those around it.
    const [failed] = slices
      .filter((row) => rows.isFailed(row))
      .sort((a, b) => rows.end[a] - rows.end[b]);
    const error = failed !== undefined && rows.fieldOf(failed, 'Error');
    const open = slices.findLast((row) => rows.isUnfinished(row));
    const follows = list.find((row) => rows.type[row] === Type.FOLLOWS);
    const outer = follows === undefined ? undefined : recording.chainByText[rows.name[follows]];
    this.#show(
      [element('span', recording.nameOf(chain)), ...badgesOf(chain)],
      [
        ['Duration', lengthOf(chain)],
        failed !== undefined && ['First to fail', this.#link(failed), error ? ` ${error}` : ''],
        open !== undefined && ['Left open', this.#link(open)],
        busiest && ['Most self time', this.#link(busiest[0]), ` ${formatDuration(busiest[1])}`],
        ['Ran on', `${counted(threads.size, 'thread')} in ${processCount}`],
        ['Start', ...this.#when(chain.start)],
        ['Chain', element('code', recording.idOf(chain))],
        follows !== undefined && [
          'Began inside',
          outer
            ? button('', () => this.actions.isolate(outer), recording.nameOf(outer))
            : rows.nameOf(follows),
        ],
        chain.thinned && ['Partial', 'Too large for this page: its shorter slices are left out'],
      ],
    );
  }

  /**
   * @param {number} row
   * @param {Chain | undefined} isolated
   */
  showRow(row, isolated) {
    const { recording } = this;
    const { rows } = recording;
    const { name, tid, process } = recording.threadOf(row);
    const chain = recording.chainOf(row);
    const parent = rows.parentOf(row);
    const isCounter = rows.type[row] === Type.COUNTER;
    const meaning = rows.lacksEnd(row) && NO_END[rows.state[row]]?.[1];
    const heading = [element('span', rows.nameOf(row)), ...rowBadges(rows, row)];
    if (chain && chain !== isolated) {
      heading.push(button('', () => this.actions.isolate(chain), 'Isolate chain'));
    }
    this.#show(heading, [
      [rows.isSlice(row) ? 'Duration' : isCounter ? 'Value' : 'Kind', measureOf(rows, row)],
      meaning ? ['No end', meaning] : false,
      ...(isCounter ? [] : rows.texts.fields(rows.fields[row])),
      [rows.isSlice(row) ? 'Start' : 'Time', ...this.#when(rows.start[row])],
      ['Thread', `${name} (${tid}) of ${process.name} (pid ${process.pid})`],
      parent >= 0 && ['Inside', this.#link(parent)],
      chain && [
        'Chain',
        element('code', recording.idOf(chain)),
        element('span.muted', ` span ${rows.span[row].toString(16)}`),
      ],
    ]);
  }
}

module.exports = { Details, measureOf, tooltipOf };
