'use strict';

const { counted, formatDuration } = require('../../../reader/wording');
const { button, byId, element, fillList, markCurrent, showChoices } = require('./dom');

/** @typedef {import('./recording').Chain} Chain */

/** Past this many rows a search takes long enough to wait for a pause in the typing. */
const INSTANT_SEARCH_ROWS = 50000;
const TYPING_PAUSE_MS = 200;

/** @param {Chain} chain */
function badgesOf({ failed, unfinished, thinned }) {
  return [
    ...(failed ? [element('span.badge.failed', 'failed')] : []),
    ...(unfinished ? [element('span.badge', 'unfinished')] : []),
    ...(thinned ? [element('span.badge', 'partial')] : []),
  ];
}

/** @param {Chain} chain */
const lengthOf = ({ start, end, unfinished }) =>
  `${unfinished ? '≥ ' : ''}${formatDuration(end - start)}`;

class ChainList {
  #list = byId('chains');
  #input = /** @type {HTMLInputElement} */ (byId('search'));
  #filter = 'all';
  #current = 0;

  /**
   * @param {import('./recording').Recording} recording
   * @param {(chain: Chain | undefined) => void} onChoose
   * @param {(query: string) => Chain[]} onSearch
   */
  constructor(recording, onChoose, onSearch) {
    this.recording = recording;
    this.onChoose = onChoose;
    this.onSearch = onSearch;
    let timer = 0;
    this.#input.oninput = () => {
      clearTimeout(timer);
      if (recording.rows.count <= INSTANT_SEARCH_ROWS) this.#update();
      else timer = setTimeout(() => this.#update(), TYPING_PAUSE_MS);
    };
    this.#input.onkeydown = ({ key }) => {
      if (key === 'Escape' && this.#input.value === '') this.#input.blur();
      if (key !== 'Enter' && key !== 'ArrowDown') return true;
      clearTimeout(timer);
      this.#update();
      const first = this.#list.querySelector('button');
      first?.focus();
      if (key === 'Enter' && first?.ariaCurrent !== 'true') first?.click();
      return false;
    };
    this.#update();
  }

  /** @param {Chain | undefined} chain */
  mark(chain) {
    this.#current = chain?.id ?? 0;
    markCurrent(this.#list, String(this.#current));
  }

  #update() {
    const all = this.onSearch(this.#input.value);
    const failed = all.filter((chain) => chain.failed);
    const unfinished = all.filter((chain) => chain.unfinished);
    const counts = { all: all.length, failed: failed.length, unfinished: unfinished.length };
    showChoices('filters', counts, this.#filter, (filter) => {
      this.#filter = filter;
      this.#update();
    });
    const chains = { failed, unfinished }[this.#filter] ?? all;
    byId('chain-count').textContent = counted(chains.length, 'chain');
    const empty =
      this.recording.chains.length > 0
        ? 'No chain matches.'
        : 'No chains here. hiTraceChain.run() starts one, as do requests under hitrace record.';
    fillList(this.#list, chains, (chain) => this.#render(chain, chains[0]), empty);
  }

  /**
   * @param {Chain} chain
   * @param {Chain} slowest
   */
  #render(chain, slowest) {
    const { recording } = this;
    const bar = element('i');
    bar.style.width = `${(100 * (chain.end - chain.start)) / (slowest.end - slowest.start || 1)}%`;
    const tone = (chain.failed && 'failed') || (chain.unfinished && 'unfinished') || '';
    const item = button(
      'chain',
      () => this.onChoose(chain.id === this.#current ? undefined : chain),
      element('span', element('span.cut.name', recording.nameOf(chain)), ...badgesOf(chain)),
      element('b', lengthOf(chain)),
      element('span', element('code.muted.cut', recording.idOf(chain))),
      element(`span.meter.${tone}`, bar),
    );
    item.dataset.key = String(chain.id);
    item.ariaCurrent = String(chain.id === this.#current);
    return item;
  }
}

module.exports = { ChainList, badgesOf, lengthOf };
