'use strict';

// The address holds the whole view, as in "#view=requests&show=failed&top=40". Every view is drawn
// from it alone, so Back, reload and a copied link all give what was on the screen.

const { byId, element, having } = require('./dom');

/** @typedef {Record<string, string | number | undefined>} Place Empty values are left out. */

/** Browsers refuse a page that rewrites its address more often. */
const WRITE_PAUSE_MS = 350;
const FOCUSABLE = ':is(a, button, summary, [tabindex="0"]):not([tabindex="-1"])';

/** @param {Place} place */
function hrefOf(place) {
  const given = Object.entries(place).filter(([, value]) => value !== undefined && value !== '');
  return `#${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}`;
}

/**
 * @param {string} hash Anything with no `=` names a chain.
 * @returns {Record<string, string | undefined>}
 */
function placeOf(hash) {
  const text = hash.replace(/^#/, '');
  const query = text === '' || text.includes('=') ? text : `chain=${text}`;
  return Object.fromEntries(new URLSearchParams(query));
}

/**
 * @param {string} selector After "a".
 * @param {Place} place
 * @param {...import('./dom').Child} children
 */
function link(selector, place, ...children) {
  return having(element(`a${selector}`, ...children), { href: hrefOf(place) });
}

const focusables = () =>
  /** @type {HTMLElement[]} */ ([...byId('view').querySelectorAll(FOCUSABLE)]);
const focusIndex = () => focusables().findIndex((some) => some.contains(document.activeElement));

class Address {
  place = placeOf(location.hash);
  #timer = 0;
  #isStale = false;
  #show;

  /** @param {() => void} show Draws the view of `place`. */
  constructor(show) {
    this.#show = show;
    history.scrollRestoration = 'manual';
    addEventListener('popstate', () => {
      this.#isStale = false;
      this.place = placeOf(location.hash);
      this.#redraw(history.state?.focus);
    });

    // The second click of a double click would land on whatever the first one opened.
    let leftAt = -Infinity;
    /** @param {MouseEvent} event */
    const ignoreRepeat = (event) => {
      if (event.detail < 2 || event.timeStamp - leftAt > 1000) return;
      event.preventDefault();
      event.stopPropagation();
    };
    for (const type of /** @type {const} */ (['mousedown', 'click', 'dblclick'])) {
      addEventListener(type, ignoreRepeat, { capture: true });
    }
    addEventListener('click', (event) => {
      const target = /** @type {Element} */ (event.target).closest('a');
      const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
      leftAt = target ? event.timeStamp : -Infinity;
      if (target === null || !isPlain) return;
      event.preventDefault();
      this.go(placeOf(target.hash));
    });
  }

  /** @param {number} [focus] Among the view's controls. */
  #redraw(focus = -1) {
    this.#show();
    if (document.activeElement?.id !== 'search')
      focusables()[focus]?.focus({ preventScroll: true });
  }

  /** @param {Place} place A new entry of the history. */
  go(place) {
    const href = hrefOf(place);
    if (href === hrefOf(this.place)) return;
    history.replaceState({ ...history.state, focus: focusIndex() }, '', hrefOf(this.place));
    history.pushState({ hasEarlier: true }, '', href);
    this.#isStale = false;
    this.place = placeOf(href);
    this.#redraw();
  }

  /** @param {Place} changes To this view, which is drawn again. */
  change(changes) {
    this.note(changes);
    this.#redraw(focusIndex());
  }

  /** @param {Place} changes What the view already shows. */
  note(changes) {
    this.place = placeOf(hrefOf({ ...this.place, ...changes }));
    this.#isStale = true;
    if (this.#timer === 0) this.#writeAndPause();
  }

  #writeAndPause() {
    this.#timer = this.#isStale ? setTimeout(() => this.#writeAndPause(), WRITE_PAUSE_MS) : 0;
    this.write();
  }

  /** Brings the browser's address up to date at once. */
  write() {
    if (this.#isStale) history.replaceState(history.state, '', hrefOf(this.place));
    this.#isStale = false;
  }

  /** Never leaves the page, and adds nothing to the history. */
  back() {
    this.write();
    if (history.state?.hasEarlier) return history.back();
    history.replaceState(null, '', '#');
    this.place = {};
    this.#redraw();
  }

  /**
   * @param {string} key
   * @param {number} otherwise
   */
  number(key, otherwise) {
    const value = Number(this.place[key]);
    return Number.isFinite(value) ? value : otherwise;
  }

  /**
   * @param {string} key
   * @param {number} count
   * @returns {number} A whole number below `count`, or -1.
   */
  index(key, count) {
    const value = this.number(key, -1);
    return Number.isInteger(value) && value >= 0 && value < count ? value : -1;
  }

  /**
   * @param {HTMLElement} scroller Already in the document.
   * @param {string} key
   */
  keepScroll(scroller, key) {
    if (this.place[key]) scroller.scrollTop = this.number(key, 0);
    scroller.addEventListener('scroll', () => {
      if (scroller.isConnected) this.note({ [key]: Math.round(scroller.scrollTop) || undefined });
    });
  }
}

module.exports = { Address, link };
