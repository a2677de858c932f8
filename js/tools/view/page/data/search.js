'use strict';

// Finds chains and rows by an id, a route, a pid, a pasted log line, or words.

const { printable } = require('../base/wording');
const { keep } = require('./columns');
const { chainsNamed, namesChain, termsOf, unquoted } = require('./pasted');
const { Field, Type } = require('./rows');

/** @typedef {{ chains: Int32Array, rows: Int32Array }} Found The best first. */

/** A text's matches are bits: one for each term, and these two for the whole query. */
const MAX_TERMS = 28;
const HAS_PHRASE = 1 << MAX_TERMS;
const IS_PHRASE = HAS_PHRASE << 1;
/** How well a row or a chain matches. */
const Rank = Object.freeze({ NONE: 0, SCATTERED: 1, WORDS: 2, PHRASE: 3, EXACT: 4 });

/** @param {string} [character] */
const isDigit = (character = '') => character >= '0' && character <= '9';
/** @param {string} [character] */
const isHex = (character = '') => isDigit(character) || (character >= 'a' && character <= 'f');

/**
 * A number must stand alone: 77 is not in 1770, nor in the id 3a77c0.
 *
 * @param {string} term
 * @returns {(text: string) => boolean}
 */
function testFor(term) {
  if (!/^\d+$/.test(term)) return (text) => text.includes(term);
  return (text) => {
    for (let at = text.indexOf(term); at >= 0; at = text.indexOf(term, at + 1)) {
      if (!isHex(text[at - 1]) && !isHex(text[at + term.length])) return true;
    }
    return false;
  };
}

/**
 * @param {Int32Array} list Every item.
 * @param {Uint8Array} ranks By item.
 * @returns {Int32Array} Those that have a rank, the highest first and otherwise in order.
 */
function bestFirst(list, ranks) {
  const starts = new Int32Array(Rank.EXACT + 1);
  for (let item = 0; item < ranks.length; item++) starts[ranks[item]]++;
  let total = 0;
  for (let rank = Rank.EXACT; rank > Rank.NONE; rank--) {
    [starts[rank], total] = [total, total + starts[rank]];
  }
  const sorted = new Int32Array(total);
  for (let i = 0; total > 0 && i < list.length; i++) {
    const rank = ranks[list[i]];
    if (rank !== Rank.NONE) sorted[starts[rank]++] = list[i];
  }
  return sorted;
}

class Search {
  /** @type {{ text: string, found: Found } | undefined} */
  #latest;

  /** @param {import('./recording').Recording} recording */
  constructor(recording) {
    this.recording = recording;
    this.folded = recording.texts.raw.map((text) => text.toLowerCase());
  }

  /** @param {string} text */
  find(text) {
    if (this.#latest?.text !== text) {
      const query = text.trim().toLowerCase();
      const found = this.#byId(query) ?? this.#byRoute(unquoted(query)) ?? this.#byWords(query);
      const isEmpty = found.rows.length + found.chains.length === 0;
      this.#latest = { text, found: isEmpty ? this.#byLine(query) : found };
    }
    return this.#latest.found;
  }

  /** @param {string} query */
  #byId(query) {
    const { chains, rows } = this.recording;
    const named = chainsNamed(chains, query);
    if (named.length === 0) return undefined;
    const chainRanks = new Uint8Array(chains.count);
    const ranks = new Uint8Array(rows.count);
    if (/^\w{1,14}$/.test(query)) {
      // A few digits can as well be a pid or an order's number.
      this.#rankByWords(query, ranks, chainRanks);
    } else if (named.length === 1) {
      for (const row of this.recording.rowsOf(named[0])) {
        if (rows.isMessage(row)) ranks[row] = this.#isIn(query, row) ? Rank.EXACT : Rank.WORDS;
      }
    }
    for (const chain of named) chainRanks[chain] = Rank.EXACT;
    return this.#found(ranks, chainRanks);
  }

  /** @param {string} query A route's name, with or without its method, gives that route alone. */
  #byRoute(query) {
    const { chains, summary } = this.recording;
    const routes = summary.routes.filter(({ name }) => {
      const folded = name.toLowerCase();
      return name.includes('/') && (folded === query || folded.replace(/^\S+ /, '') === query);
    });
    if (routes.length === 0) return undefined;
    const numbers = new Set(routes.map(({ number }) => number));
    const found = keep(chains.slowestFirst, (chain) => numbers.has(chains.route[chain]));
    return { chains: found, rows: new Int32Array() };
  }

  /** @param {string} query */
  #byWords(query) {
    const ranks = new Uint8Array(this.recording.rows.count);
    const chainRanks = new Uint8Array(this.recording.chains.count);
    this.#rankByWords(query, ranks, chainRanks);
    return this.#found(ranks, chainRanks);
  }

  /**
   * @param {Uint8Array} ranks
   * @param {Uint8Array} chainRanks
   * @returns {Found}
   */
  #found(ranks, chainRanks) {
    const { allRows, chains } = this.recording;
    return { rows: bestFirst(allRows, ranks), chains: bestFirst(chains.slowestFirst, chainRanks) };
  }

  /**
   * @param {string} query
   * @param {string[]} terms
   * @returns {{ ofText: Int32Array, ofPair: Int32Array }} The bits of what each matches.
   */
  #match(query, terms) {
    const { folded } = this;
    const { kind, key, value } = this.recording.rows.pairs;
    const phrase = unquoted(query);
    // The page shows control characters as escapes, and people copy those.
    const hasEscapes = query.includes('\\');
    const tests = terms.map(testFor);
    const ofText = new Int32Array(folded.length);
    for (let text = 1; text < folded.length; text++) {
      const shown = hasEscapes ? `${folded[text]}\n${printable(folded[text])}` : folded[text];
      let bits = 0;
      for (let i = 0; i < tests.length; i++) if (tests[i](shown)) bits |= 1 << i;
      if (bits === 0) continue;
      if (terms.length === 1 || shown.includes(phrase)) bits |= HAS_PHRASE;
      ofText[text] = folded[text] === phrase ? bits | IS_PHRASE : bits;
    }
    const ofPair = value.map((text) => ofText[text] & ~IS_PHRASE);
    terms.forEach((term, i) => {
      const [, wantedKey, wanted] = /^([^=]+)=(.*)$/.exec(term) ?? [];
      for (let pair = 0; wantedKey && pair < key.length; pair++) {
        if (kind[pair] > Field.FACT || folded[key[pair]] !== wantedKey) continue;
        if (wanted === '' || folded[value[pair]] === wanted) ofPair[pair] |= 1 << i;
      }
    });
    return { ofText, ofPair };
  }

  /**
   * A row must have every word. A chain can have them in different rows.
   *
   * @param {string} query
   * @param {Uint8Array} ranks Filled in, as is the next.
   * @param {Uint8Array} chainRanks
   */
  #rankByWords(query, ranks, chainRanks) {
    const { rows, chains, threads } = this.recording;
    const { name, type, chain, thread, fields, fieldsEnd } = rows;
    const terms = termsOf(query).slice(0, MAX_TERMS);
    if (terms.length === 0) return;
    const every = (1 << terms.length) - 1;
    const { ofText, ofPair } = this.#match(query, terms);
    const pid = Number(/^(?:pid\W*)?(\d+)$/.exec(query)?.[1]);
    const ofThread = Int32Array.from(threads, (some) => (some.process.pid === pid ? every : 0));
    const ofChain = chains.name.map((text) => ofText[text]);

    for (let row = 0, at = 0; row < rows.count; row++) {
      let bits = ofText[name[row]] | ofThread[thread[row]];
      while (at < fieldsEnd[row]) bits |= ofPair[fields[at++]];
      if (bits === 0 || type[row] >= Type.COUNTER) continue;
      const owner = chain[row];
      if (owner >= 0) ofChain[owner] |= bits;
      if ((bits & every) !== every) continue;
      ranks[row] = bits & IS_PHRASE ? Rank.EXACT : bits & HAS_PHRASE ? Rank.PHRASE : Rank.WORDS;
      if (owner >= 0 && chainRanks[owner] < ranks[row]) chainRanks[owner] = ranks[row];
    }
    for (let i = 0; i < chains.count; i++) {
      if ((ofChain[i] & every) === every) chainRanks[i] ||= Rank.SCATTERED;
    }
  }

  /**
   * @param {string} line As a terminal or a JSON logger printed it.
   * @param {number} row
   */
  #isIn(line, row) {
    const text = this.folded[this.recording.rows.name[row]];
    if (text === '' || text.length > line.length) return false;
    if (line.includes(text)) return true;
    if (!line.includes('\\')) return false;
    return line.includes(printable(text)) || line.includes(JSON.stringify(text).slice(1, -1));
  }

  /** @param {string} query A whole log line has more words than the message that was recorded. */
  #byLine(query) {
    const { rows, chains, messages } = this.recording;
    const ranks = new Uint8Array(rows.count);
    const chainRanks = new Uint8Array(chains.count);
    // If it names a chain, that one is not on the page, and another's line is not this one.
    const isLine = /: |":|\d:\d\d/.test(query) && !namesChain(query);
    const inside = keep(messages, (row) => isLine && this.#isIn(query, row));
    /** @param {number} row */
    const lengthOf = (row) => this.folded[rows.name[row]].length;
    const longest = inside.reduce((most, row) => Math.max(most, lengthOf(row)), 0);
    for (const row of inside) {
      if (lengthOf(row) === longest) ranks[row] = chainRanks[rows.chain[row]] = Rank.EXACT;
    }
    return this.#found(ranks, chainRanks);
  }
}

module.exports = { Search };
