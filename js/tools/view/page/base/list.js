'use strict';

// A list of any length that is one stop for the Tab key. Only the rows in sight have elements.

const { element, having, onKey } = require('./dom');

/** Browsers cut an element off at some height. Past this one, a pixel scrolls further. */
const MAX_SHEET_PX = 8e6;

/**
 * @typedef {object} Options
 * @property {string} id Also names its position in the address.
 * @property {string} label
 * @property {number} count
 * @property {number} rowPx
 * @property {(index: number) => HTMLElement} render A link is followed on Enter.
 * @property {import('./dom').Child} [empty]
 * @property {number} [current]
 * @property {(index: number) => void} [onChoose] Without it, the address holds the current row.
 */

class List {
  #sheet = element('div.sheet');
  /** @type {Map<number, HTMLElement>} */
  #shown = new Map();
  #options;

  /**
   * @param {import('./address').Address} address
   * @param {Options} options
   */
  constructor(address, options) {
    const { id, label, count, rowPx } = options;
    const [topKey, currentKey] = [`${id}-top`, `${id}-at`];
    this.#options = options;
    this.current = options.current ?? address.index(currentKey, count);
    this.onChoose = options.onChoose ?? ((index) => address.note({ [currentKey]: index }));
    const list = (this.element = element(`div#${id}.list`, this.#sheet));
    if (count === 0) {
      list.append(element('p.empty', options.empty));
      return;
    }
    having(list, { role: 'listbox', 'aria-label': label, tabindex: 0 });
    this.#sheet.style.height = `${Math.min(count * rowPx, MAX_SHEET_PX)}px`;
    let isPlaced = false;
    const observer = new ResizeObserver(() => {
      if (!list.isConnected) return observer.disconnect();
      if (!isPlaced && address.place[topKey]) this.#top = address.number(topKey, 0);
      else if (!isPlaced) this.#reveal();
      isPlaced = true;
      this.#paint();
    });
    observer.observe(list);
    list.onscroll = () => {
      if (!list.isConnected) return;
      this.#paint();
      address.note({ [topKey]: Math.round(this.#top) });
    };
    onKey(list, (key) => this.#press(key));
  }

  get #scale() {
    const { count, rowPx } = this.#options;
    const { clientHeight } = this.element;
    return Math.max(1, (count * rowPx - clientHeight) / (MAX_SHEET_PX - clientHeight));
  }

  get #top() {
    return this.element.scrollTop * this.#scale;
  }

  set #top(px) {
    this.element.scrollTop = px / this.#scale;
  }

  #reveal() {
    const { rowPx } = this.#options;
    const y = Math.max(0, this.current) * rowPx;
    this.#top = Math.max(y + rowPx - this.element.clientHeight, Math.min(this.#top, y));
  }

  /** @param {number} index */
  choose(index) {
    this.current = index;
    this.#reveal();
    this.#paint();
    this.onChoose(index);
  }

  /** @param {string} key */
  #press(key) {
    const { count, rowPx } = this.#options;
    const page = Math.max(1, Math.floor(this.element.clientHeight / rowPx) - 1);
    const ends = { Home: -count, End: count, Enter: 0 };
    const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, ...ends }[key];
    if (step === undefined) return false;
    this.choose(Math.max(0, Math.min(count - 1, this.current + step)));
    if (key === 'Enter') this.#shown.get(this.current)?.click();
    return true;
  }

  /** @param {number} index */
  #add(index) {
    const { id, count, rowPx, render } = this.#options;
    const place = { 'aria-posinset': index + 1, 'aria-setsize': count };
    const row = having(render(index), { id: `${id}-${index}`, role: 'option', ...place });
    if (row instanceof HTMLAnchorElement) row.tabIndex = -1;
    row.style.height = `${rowPx}px`;
    row.onclick = () => this.choose(index);
    const next = [...this.#shown.keys()].filter((other) => other > index);
    this.#sheet.insertBefore(row, this.#shown.get(Math.min(...next)) ?? null);
    this.#shown.set(index, row);
    return row;
  }

  #paint() {
    const { id, count, rowPx } = this.#options;
    const { clientHeight, scrollTop } = this.element;
    const top = this.#top;
    const first = Math.max(0, Math.floor(top / rowPx) - 1);
    const end = Math.min(count, Math.ceil((top + clientHeight) / rowPx) + 1);
    for (const [index, row] of this.#shown) {
      if (index >= first && index < end) continue;
      row.remove();
      this.#shown.delete(index);
    }
    for (let index = first; index < end; index++) {
      const row = this.#shown.get(index) ?? this.#add(index);
      row.style.top = `${scrollTop + index * rowPx - top}px`;
      row.setAttribute('aria-selected', String(index === this.current));
    }
    if (this.current >= 0)
      having(this.element, { 'aria-activedescendant': `${id}-${this.current}` });
  }
}

module.exports = { List };
