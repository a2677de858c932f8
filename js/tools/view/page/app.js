'use strict';

// Shows the view that the address names, and works the controls that every view has.

const { Address } = require('./base/address');
const { byId, onKey } = require('./base/dom');
const { printable } = require('./base/wording');
const { Search } = require('./data/search');
const { Tracks } = require('./timeline/tracks');
const { showFlameGraph } = require('./views/flame');
const { showLogs, showRequests, showSearch } = require('./views/lists');
const { showOverview } = require('./views/overview');
const { showRequest } = require('./views/request');
const { showRoute } = require('./views/route');
const { showTimeline } = require('./views/timeline');

/** @typedef {(app: App, main: HTMLElement) => string} View Fills `main`, and returns its title. */

/** @type {Map<string, [show: View, tab: string]>} */
const VIEWS = new Map([
  ['overview', [showOverview, 'overview']],
  ['route', [showRoute, 'overview']],
  ['requests', [showRequests, 'requests']],
  ['request', [showRequest, 'requests']],
  ['logs', [showLogs, 'logs']],
  ['flame', [showFlameGraph, 'flame']],
  ['timeline', [showTimeline, 'timeline']],
  ['search', [showSearch, '']],
]);

/** @param {import('./base/address').Address['place']} place */
function viewOf({ view = '', chain, route, q }) {
  const implied = (chain && 'request') || (route && 'route') || (q && 'search') || 'overview';
  return VIEWS.has(view) ? view : implied;
}

class App {
  address = new Address(() => this.show());
  /** @type {((key: string) => boolean) | undefined} The view's own keys. */
  onKey;
  #input = /** @type {HTMLInputElement} */ (byId('search'));

  /** @param {import('./data/recording').Recording} recording */
  constructor(recording) {
    this.recording = recording;
    this.search = new Search(recording);
    this.tracks = new Tracks(recording);
    this.#listenToSearch();
    this.#listenToKeys();
    byId('copy').onclick = () => this.#copyLink();
    this.show();
  }

  show() {
    const { place } = this.address;
    const name = viewOf(place);
    const [show, tab] = /** @type {[View, string]} */ (VIEWS.get(name));
    const main = byId('view');
    const isTyping = name === 'search' && document.activeElement === this.#input;
    this.onKey = undefined;
    if (this.#input.value !== (place.q ?? '')) this.#input.value = place.q ?? '';
    byId('tooltip').hidden = true;
    for (const link of byId('tabs').querySelectorAll('a')) {
      link.ariaCurrent = link.dataset.tab === tab ? 'page' : null;
    }
    main.dataset.view = name;
    main.replaceChildren();
    const title = show(this, main);
    document.title = `${title} · ${printable(this.recording.summary.title)} · hitrace`;
    const first = /** @type {HTMLElement} */ (main.querySelector('.first-stop[tabindex]') ?? main);
    if (!isTyping && !(place.q === undefined && document.activeElement === this.#input)) {
      first.focus({ preventScroll: true });
    }
  }

  #listenToSearch() {
    const { address } = this;
    const input = this.#input;
    input.oninput = () => {
      const q = input.value;
      const fresh = Object.fromEntries(Object.keys(address.place).map((key) => [key, '']));
      if (viewOf(address.place) === 'search') address.change({ ...fresh, view: 'search', q });
      else address.go({ view: 'search', q });
    };
    onKey(input, (key) => {
      if (key !== 'Enter' && key !== 'ArrowDown') return false;
      const best = /** @type {HTMLElement | null} */ (document.querySelector('.first-stop'));
      best?.focus();
      best?.dispatchEvent(new KeyboardEvent('keydown', { key }));
      return true;
    });
  }

  #listenToKeys() {
    const tabs = [...byId('tabs').querySelectorAll('a')];
    onKey(document.documentElement, (key, { target }) => {
      const isTyping = target === this.#input;
      if (key === 'Escape') {
        if (byId('help').matches(':popover-open')) return false;
        this.#input.blur();
        if (!isTyping || viewOf(this.address.place) === 'search') this.address.back();
        return true;
      }
      if (isTyping) return false;
      if (key === '/') this.#input.select();
      else if (key === '?') byId('help').togglePopover();
      else if (key === 'c') this.#copyLink();
      else if (tabs[Number(key) - 1]) tabs[Number(key) - 1].click();
      else return this.onKey?.(key) ?? false;
      return true;
    });
  }

  async #copyLink() {
    this.address.write();
    const copy = byId('copy');
    try {
      await navigator.clipboard.writeText(location.href);
      copy.textContent = 'Copied';
    } catch {
      copy.textContent = 'Copy it from the address bar';
    }
    setTimeout(() => (copy.textContent = 'Copy link'), 2000);
  }
}

module.exports = { App };
