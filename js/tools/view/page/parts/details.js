'use strict';

// Says in words what a row is.

const { link } = require('../base/address');
const { element, having } = require('../base/dom');
const { formatDuration, printable, printableLines } = require('../base/wording');
const { Field, Flag, Outcome, Type } = require('../data/rows');
const { chainLink } = require('./chain-list');

/**
 * @typedef {import('../data/recording').Recording} Recording
 * @typedef {import('../data/rows').Rows} Rows
 * @typedef {import('../base/dom').Child} Child
 * @typedef {[label: string, ...value: Child[]]} Fact
 */

/** @type {Record<number, [badge: string, meaning: string] | undefined>} */
const NO_END = {
  [Outcome.RUNNING]: ['running', 'Still running when this page was made'],
  [Outcome.UNFINISHED]: ['unfinished', 'Still open when its thread, process or recording ended'],
  [Outcome.END_LOST]: ['end lost', 'Its end may be among the events that were lost'],
};

/**
 * @param {Recording} recording
 * @param {number} row
 * @returns {import('../base/address').Place} Its request, or else the timeline.
 */
function placeOf({ rows, chains }, row) {
  const chain = rows.chain[row];
  const isInTree = chain >= 0 && rows.type[row] !== Type.STALL;
  return isInTree ? { chain: chains.idOf(chain), row } : { view: 'timeline', row };
}

/**
 * @param {Rows} rows
 * @param {number} row
 */
function rowBadges(rows, row) {
  return [
    rows.type[row] === Type.STALL && element('span.badge.failed', 'stall'),
    rows.isFailed(row) && element('span.badge.failed', 'failed'),
    rows.has(row, Flag.CANCELLED) && element('span.badge.plain', 'cancelled'),
    rows.lacksEnd(row) && element('span.badge', NO_END[rows.state[row]]?.[0] ?? 'open'),
  ];
}

/**
 * @param {Recording} recording
 * @param {number} row
 */
function whyNoEnd(recording, row) {
  const { rows } = recording;
  const isKilled = recording.threadOf(row).process.state === 'killed';
  if (isKilled && rows.isUnfinished(row)) return 'Still open when its process was killed';
  return NO_END[rows.state[row]]?.[1] ?? '';
}

/**
 * @param {Recording} recording
 * @param {number} stack
 */
function stackOf(recording, stack) {
  const lines = recording.framesOf(stack).map((frame) => `at ${frame}`);
  return stack > 0 && element('pre.stack', lines.join('\n'));
}

/** @param {(Fact | false)[]} facts */
function factList(facts) {
  const pairs = facts.flatMap((fact) =>
    fact ? [element('dt', fact[0]), element('dd', ...fact.slice(1))] : [],
  );
  return pairs.length > 0 && element('dl', ...pairs);
}

/**
 * @param {Rows} rows
 * @param {number} row
 * @param {number} kind
 * @returns {Fact[]}
 */
const factsOf = (rows, row, kind) =>
  rows.fieldsOf(row, kind).map(([key, value]) => [printable(key), printableLines(value)]);

class Details {
  element = having(element('section#details'), { 'aria-label': 'Details', tabindex: 0 });

  /**
   * @param {import('../app').App} app
   * @param {string} hint For when nothing is chosen.
   */
  constructor({ recording, address }, hint) {
    this.recording = recording;
    this.address = address;
    this.hint = hint;
  }

  /**
   * @param {number} row
   * @returns {HTMLElement} It stays on the timeline, if that is the view.
   */
  linkTo(row) {
    const { view, chain } = this.address.place;
    const place = view === 'timeline' ? { view, chain, row } : placeOf(this.recording, row);
    return link('', place, this.recording.rows.nameOf(row));
  }

  /**
   * @param {number} row Or -1 for none.
   * @param {Fact[]} [more]
   */
  show(row, more = []) {
    const content = row < 0 ? [element('p.muted', this.hint)] : this.#describe(row, more);
    this.element.replaceChildren(element('div', ...content));
    this.element.scrollTop = 0;
  }

  /**
   * @param {number} row
   * @param {Fact[]} more
   * @returns {Child[]}
   */
  #describe(row, more) {
    const { recording } = this;
    const { rows, texts } = recording;
    const isLog = rows.type[row] === Type.LOG;
    const attributes = factList(factsOf(rows, row, Field.ATTRIBUTE));
    /** @param {number} kind */
    const blocks = (kind) => factsOf(rows, row, kind).map(([, text]) => text);
    return [
      element(
        'h2',
        element('span', isLog ? 'Log line' : rows.nameOf(row)),
        ...rowBadges(rows, row),
      ),
      isLog && element('pre.message', printableLines(texts.raw[rows.name[row]])),
      ...blocks(Field.ERROR).map((text) => element('pre.error', text)),
      ...blocks(Field.STACK).map((text) => element('pre.stack', text)),
      rows.type[row] === Type.STALL && stackOf(recording, rows.tag.at(row)),
      factList(this.#facts(row, more)),
      attributes && element('h3', 'Attributes'),
      attributes,
      ...this.#attached(row),
    ];
  }

  /**
   * @param {number} row
   * @param {Fact[]} more
   * @returns {(Fact | false)[]}
   */
  #facts(row, more) {
    const { recording } = this;
    const { rows, chains } = recording;
    const { title, tid, process } = recording.threadOf(row);
    const { clock, zone } = recording.clockAt(rows.start[row]);
    const [type, chain, parent] = [rows.type[row], rows.chain[row], rows.parentOf(row)];
    const measure = { [Type.COUNTER]: 'Value', [Type.LOG]: 'Level' }[type] ?? 'Kind';
    const hasSpan = chain >= 0 && type === Type.LOG;
    return [
      [rows.isSlice(row) ? 'Duration' : measure, rows.measureOf(row)],
      rows.lacksEnd(row) && ['No end', whyNoEnd(recording, row)],
      ...more,
      ...factsOf(rows, row, Field.FACT),
      [rows.isSlice(row) ? 'Start' : 'Time', `${clock} `, element('span.muted', zone)],
      ['Thread', `${title} (${tid}) of ${process.title} (pid ${process.pid})`],
      parent >= 0 && ['Inside', this.linkTo(parent)],
      chain >= 0 && ['Request', chainLink(chains, chains.idOf(chain))],
      hasSpan && ['Span', element('code', rows.tag.at(row).toString(16))],
    ];
  }

  /** @param {number} slice Its events, and its links to other chains. */
  #attached(slice) {
    const { rows, chains, texts } = this.recording;
    /** @type {Child[]} */
    const items = [];
    const end = rows.isSlice(slice) ? rows.end[slice] : -Infinity;
    for (let row = slice + 1; rows.start[row] <= end; row++) {
      const isLink = rows.type[row] === Type.FOLLOWS;
      if (!(isLink || rows.type[row] === Type.SLICE_EVENT) || rows.parentOf(row) !== slice)
        continue;
      const after = formatDuration(rows.start[row] - rows.start[slice]);
      const name = isLink ? chainLink(chains, texts.raw[rows.name[row]]) : rows.nameOf(row);
      items.push(
        element('p.attached', isLink && 'Link to ', name, element('span.muted', ` after ${after}`)),
        factList(factsOf(rows, row, Field.ATTRIBUTE)),
      );
    }
    return items.length > 0 ? [element('h3', 'Events'), ...items] : [];
  }
}

module.exports = { Details, placeOf, rowBadges, stackOf, whyNoEnd };
