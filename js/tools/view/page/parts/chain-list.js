'use strict';

// A list of chains, with buttons that narrow it, and the words that mark a chain.

const { link } = require('../base/address');
const { choices } = require('../base/controls');
const { bar, element } = require('../base/dom');
const { List } = require('../base/list');
const { counted, printable, share } = require('../base/wording');
const { Mark, Status } = require('../data/chains');
const { keep } = require('../data/columns');
const { Outcome } = require('../data/rows');

/** @typedef {import('../data/chains').Chains} Chains */

const ROW_PX = 28;

/**
 * @param {Chains} chains
 * @param {number} chain
 */
function badgesOf(chains, chain) {
  const [status, outcome] = [chains.status[chain], chains.outcome[chain]];
  return [
    chains.has(chain, Mark.STUCK) && element('span.badge.failed', 'stuck'),
    status === Status.FAILED && element('span.badge.failed', 'failed'),
    status === Status.RECOVERED && outcome === Outcome.ENDED && element('span.badge', 'recovered'),
    status === Status.CANCELLED && element('span.badge.plain', 'cancelled'),
    outcome === Outcome.RUNNING && element('span.badge', 'running'),
    outcome === Outcome.UNFINISHED && element('span.badge', 'unfinished'),
    outcome === Outcome.END_LOST && element('span.badge.plain', 'end lost'),
    chains.has(chain, Mark.LOGGED_ERROR) && element('span.badge.logged', 'error log'),
    chains.has(chain, Mark.PARTIAL) && element('span.badge.plain', 'partial'),
  ];
}

/**
 * @param {Chains} chains
 * @param {string} id
 * @param {string} [text] In place of its name and id.
 * @returns {HTMLElement} Plain text if the chain is not on this page.
 */
function chainLink(chains, id, text) {
  const chain = chains.find(id);
  if (chain < 0) return element('span.muted', `${id}, which is not on this page`);
  if (text) return link('', { chain: id }, text);
  return link('', { chain: id }, `${chains.titleOf(chain)} `, element('code', id));
}

/**
 * @param {Chains} chains
 * @param {number} chain
 * @returns {string} Such as "93% select items, 80 times".
 */
function largestCause(chains, chain) {
  const [cause] = chains.causesOf(chain);
  if (cause === undefined) return '';
  const repeats = cause.count > 1 ? `, ${counted(cause.count, 'time')}` : '';
  return `${share(cause.ns, chains.ns[chain])} ${printable(cause.words)}${repeats}`;
}

/**
 * @param {import('../data/recording').Recording} recording
 * @param {number} chain
 * @param {number} longest
 */
function renderChain(recording, chain, longest) {
  const { chains, texts } = recording;
  const [name, path] = [chains.nameOf(chain), texts.shown(chains.path[chain])];
  const error = texts.shown(chains.error[chain]);
  return link(
    '.chain',
    { chain: chains.idOf(chain) },
    element('span.muted', recording.clockAt(chains.start[chain]).clock),
    element('b.length', chains.lengthOf(chain)),
    element('span.meter', bar('i', 0, chains.ns[chain] / (longest || 1))),
    element(
      'span.cut',
      element('span.name', name),
      !name.endsWith(path) && element('span.muted.path', ` ${path}`),
    ),
    element(
      'span.cut',
      ...badgesOf(chains, chain),
      element(error ? 'span.why' : 'span.why.muted', error || largestCause(chains, chain)),
    ),
    element('code.muted', chains.idOf(chain)),
  );
}

/**
 * @param {import('../app').App} app
 * @param {Int32Array} all In the order to show them, though trouble is listed worst first.
 * @param {string} empty
 */
function chainList({ address, recording }, all, empty) {
  const { chains } = recording;
  const isListed = new Uint8Array(chains.count);
  for (let i = 0; i < all.length; i++) isListed[all[i]] = 1;
  const troubled = keep(chains.worstFirst, (chain) => isListed[chain] === 1);
  const lists = new Map([
    ['failed', keep(troubled, (chain) => chains.status[chain] === Status.FAILED)],
    ['recovered', keep(troubled, (chain) => chains.status[chain] === Status.RECOVERED)],
    ['unfinished', keep(troubled, (chain) => chains.isOpen(chain))],
    ['logged', keep(all, (chain) => chains.has(chain, Mark.LOGGED_ERROR))],
  ]);
  const shown = lists.get(address.place.show ?? '') ?? all;
  let longest = 0;
  for (let i = 0; i < shown.length; i++) longest = Math.max(longest, chains.ns[shown[i]]);
  const list = new List(address, {
    id: 'chains',
    label: 'Requests',
    count: shown.length,
    rowPx: ROW_PX,
    render: (index) => renderChain(recording, shown[index], longest),
    empty:
      all.length === 0 ? empty : `None of these, but All has ${counted(all.length, 'request')}.`,
  });
  const narrow = choices(
    address,
    'show',
    [
      ['all', 'All', all.length],
      ['failed', 'Failed', lists.get('failed')?.length],
      ['recovered', 'Recovered', lists.get('recovered')?.length],
      ['unfinished', 'Unfinished', lists.get('unfinished')?.length],
      ['logged', 'Logged an error', lists.get('logged')?.length],
    ],
    'chains',
  );
  const headings = ['Start', 'Duration', '', 'Request', 'Error, or largest cause', 'Chain'];
  const head = element('p.chain.head', ...headings.map((text) => element('span', text)));
  return { list: list.element, pane: element('section.pane', narrow, head, list.element) };
}

module.exports = { badgesOf, chainLink, chainList };
