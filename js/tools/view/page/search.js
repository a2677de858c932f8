'use strict';

// Finds chains and rows by an id, or by words in any name, log line or field.

/**
 * @typedef {import('./recording').Recording} Recording
 * @typedef {import('./recording').Chain} Chain
 */

const CHAIN_DIGITS = 15;

/**
 * @param {string} query Lower case.
 * @returns {string | undefined} The start of the chain id in a pasted id, log line or traceparent.
 */
function pastedId(query) {
  const traceId = /\b[\da-f]{32}\b/.exec(query)?.[0];
  const pasted = /\[([\da-f]{15})[ ,\]]/.exec(query) ?? /^(?:0x|\[)?([\da-f]{1,15})$/.exec(query);
  return traceId?.slice(-CHAIN_DIGITS) ?? pasted?.[1];
}

class Search {
  /** @param {Recording} recording */
  constructor(recording) {
    this.recording = recording;
    /** @type {(string | undefined)[]} */
    this.folded = new Array(recording.rows.texts.count);
  }

  /**
   * @param {string} word
   * @returns {(row: number) => boolean}
   */
  #testFor(word) {
    const { texts, name, fields } = this.recording.rows;
    const [UNSEEN, HAS, LACKS] = [0, 1, 2];
    const verdicts = new Uint8Array(texts.count);
    /**
     * @param {number} text
     * @param {boolean} isFields
     */
    const has = (text, isFields) => {
      if (verdicts[text] === UNSEEN) {
        if (this.folded[text] === undefined) {
          const values = isFields
            ? texts.fields(text).map(([, value]) => value)
            : [texts.shown(text)];
          this.folded[text] = values.join('\n').toLowerCase();
        }
        verdicts[text] = this.folded[text].includes(word) ? HAS : LACKS;
      }
      return verdicts[text] === HAS;
    };
    return (row) => has(name[row], false) || has(fields[row], true);
  }

  /**
   * A row must have every word. A chain can have them in different rows.
   *
   * @param {string} text
   * @returns {{ chains: Chain[], matches?: (row: number) => boolean }} Slowest first.
   */
  find(text) {
    const { recording } = this;
    const { chain: chainOf, count, texts } = recording.rows;
    const query = text.trim().toLowerCase();
    if (query === '') return { chains: recording.chains };

    const id = pastedId(query);
    const hasId = new Uint8Array(texts.count);
    if (id !== undefined) {
      for (const chain of recording.chains) hasId[chain.id] = +recording.idOf(chain).startsWith(id);
    }
    const tests = [...new Set(query.split(/\s+/))].map((word) => this.#testFor(word));
    const wordsFound = new Uint32Array(texts.count);
    tests.forEach((test, index) => {
      for (let row = 0; row < count; row++) {
        if (wordsFound[chainOf[row]] === index && test(row)) wordsFound[chainOf[row]]++;
      }
    });
    return {
      chains: recording.chains.filter(
        (chain) => hasId[chain.id] || wordsFound[chain.id] === tests.length,
      ),
      matches: (row) => hasId[chainOf[row]] === 1 || tests.every((test) => test(row)),
    };
  }
}

module.exports = { Search };
