'use strict';

// Keeps the timeline, the lists and the details on the same chain and selection.

const { ChainList } = require('./chain-list');
const { Details, tooltipOf } = require('./details');
const { byId, element } = require('./dom');
const { listen } = require('./gestures');
const { Journal } = require('./journal');
const { Search } = require('./search');
const { Timeline } = require('./timeline');

/** @typedef {import('./recording').Chain} Chain */

class App {
  /** @type {number[]} The rows on show. */
  #list = [];
  /** @type {((row: number) => boolean) | undefined} */
  #matchesSearch;

  /** @param {import('./recording').Recording} recording */
  constructor(recording) {
    /** @param {Chain | undefined} chain */
    const isolate = (chain) => this.#isolate(chain);
    /** @param {number} row */
    const reveal = (row) => {
      const chain = recording.chainOf(row);
      if (this.timeline.chain && chain !== this.timeline.chain) isolate(chain);
      this.#select(row);
      this.timeline.reveal(row);
    };
    this.recording = recording;
    this.timeline = new Timeline(recording);
    this.details = new Details(recording, { isolate, reveal });
    this.journal = new Journal(recording, reveal);
    const search = new Search(recording);
    this.chainList = new ChainList(recording, isolate, (query) => {
      const { chains, matches } = search.find(query);
      this.#matchesSearch = matches;
      if (!this.timeline.chain) this.#fillJournal();
      return chains;
    });
    listen(this.timeline, {
      select: (row) => this.#select(row),
      open: (row) => {
        const chain = recording.chainOf(row);
        if (chain && chain !== this.timeline.chain) isolate(chain);
        else this.timeline.zoomTo(row);
      },
      back: () => (this.timeline.chain ? isolate(undefined) : this.#select(-1)),
      describe: (row) => tooltipOf(recording.rows, row),
    });

    // The address names the chain, so it can be bookmarked and the back button works.
    const addressed = () =>
      location.hash ? recording.findChain(location.hash.slice(1)) : undefined;
    addEventListener('hashchange', () => {
      if (location.hash.slice(1) !== this.#addressOf(this.timeline.chain)) this.#show(addressed());
    });
    this.#show(addressed());
  }

  /** @param {Chain | undefined} chain */
  #addressOf(chain) {
    return chain ? this.recording.idOf(chain) : '';
  }

  /** @param {Chain | undefined} chain */
  #isolate(chain) {
    this.#show(chain);
    location.hash = this.#addressOf(chain);
  }

  /** @param {Chain | undefined} chain */
  #show(chain) {
    const { recording } = this;
    this.#list = recording.rowsOf(chain);
    byId('everything').hidden = chain === undefined;
    byId('scope').replaceChildren(
      element('span', chain ? recording.nameOf(chain) : 'Everything'),
      element('code.muted', this.#addressOf(chain)),
    );
    this.timeline.show(chain, this.#list);
    this.chainList.mark(chain);
    this.#fillJournal();
    this.#select(-1);
  }

  /** A chain is always listed whole. Otherwise the search applies. */
  #fillJournal() {
    const { chain } = this.timeline;
    const matches = chain ? undefined : this.#matchesSearch;
    this.journal.show(chain, matches ? this.#list.filter(matches) : this.#list);
  }

  /** @param {number} row Or -1 for none. */
  #select(row) {
    const { timeline, details } = this;
    timeline.selected = row;
    timeline.redraw();
    this.journal.mark(row);
    if (row >= 0) details.showRow(row, timeline.chain);
    else if (timeline.chain) details.showChain(timeline.chain, this.#list);
    else details.showRecording();
  }
}

module.exports = { App };
