'use strict';

// One chain: how it ended, where its time went, and its waterfall.

const { link } = require('../base/address');
const { withPanel } = require('../base/controls');
const { element } = require('../base/dom');
const { formatDuration, printable, share } = require('../base/wording');
const { Mark, Status } = require('../data/chains');
const { chainsNamed } = require('../data/pasted');
const { Outcome, Type } = require('../data/rows');
const { chainCauses } = require('../parts/causes');
const { badgesOf, chainLink, chainList } = require('../parts/chain-list');
const { Details, whyNoEnd } = require('../parts/details');
const { waterfall } = require('../parts/waterfall');
const { flameLink, routePlace } = require('./route');

/**
 * If the address names no one chain, says so in `main`.
 *
 * @param {import('../app').App} app
 * @param {HTMLElement} main
 * @returns {number} Or -1.
 */
function addressedChain(app, main) {
  const { chains, summary } = app.recording;
  const typed = app.address.place.chain ?? '';
  const named = chainsNamed(chains, /^[\da-f]{1,3}$/i.test(typed) ? `#${typed}` : typed);
  if (named.length === 1) return named[0];
  const id = printable(typed);
  const mayBeLeftOut = summary.filter !== '' || summary.notices.length > 0;
  const advice = mayBeLeftOut ? ` The recording may have it: try hitrace view --chain ${id}` : '';
  const several = `Several ids start with "${id}".`;
  main.append(
    element('p.empty', named.length > 0 ? several : `No chain here has the id "${id}".${advice}`),
  );
  if (named.length > 0) main.append(chainList(app, Int32Array.from(named), '').pane);
  return -1;
}

/**
 * @param {import('../data/recording').Recording} recording
 * @param {number} chain
 * @param {Details} details
 * @returns {import('../base/dom').Child[]} What went wrong, and what is missing.
 */
function remarksOn(recording, chain, details) {
  const { rows, chains, texts } = recording;
  const failed = chains.failedRow[chain];
  const isFailed = chains.status[chain] === Status.FAILED;
  const hasEnded = chains.outcome[chain] === Outcome.ENDED;
  const error = texts.shown(chains.error[chain]);
  const open = recording.leftOpenIn(chain);
  const follows = recording
    .rowsOf(chain)
    .find((row) => rows.type[row] === Type.FOLLOWS && rows.state[row] === 0);
  return [
    chains.status[chain] >= Status.RECOVERED &&
      element(
        isFailed ? 'p#failure.remark.failed' : 'p#failure.remark',
        isFailed ? 'Failed' : hasEnded ? 'Recovered from a failure' : 'Had a failure',
        failed >= 0 && element('span', ' in ', details.linkTo(failed)),
        error && element('b', `: ${error}`),
      ),
    open !== undefined &&
      element('p#left-open.remark', `${whyNoEnd(recording, open)}: `, details.linkTo(open)),
    chains.has(chain, Mark.PARTIAL) &&
      element('p.remark', 'Too large to show whole. Its duration and causes count all of it.'),
    follows !== undefined &&
      element('p.remark.plain', 'Began inside ', chainLink(chains, texts.raw[rows.name[follows]])),
  ];
}

/**
 * @param {import('../data/chains').Chains} chains
 * @param {number} chain
 * @param {number} node Of its tree.
 * @returns {import('../parts/details').Fact[]} Its time on the critical path, by kind of cause.
 */
function pathFacts(chains, chain, node) {
  /** @type {Map<string, number>} */
  const totals = new Map();
  for (const { kind, ns } of chains.stepsOf(node)) totals.set(kind, (totals.get(kind) ?? 0) + ns);
  const lines = [...totals]
    .sort(([, a], [, b]) => b - a)
    .map(([kind, ns]) =>
      element(
        'p',
        element(`span.kind.${kind}`, kind),
        `${formatDuration(ns)}, ${share(ns, chains.ns[chain])}`,
      ),
    );
  return lines.length > 0 ? [['Critical path', ...lines]] : [];
}

/** @type {import('../app').View} */
function showRequest(app, main) {
  const { address, recording } = app;
  const { rows, chains, texts } = recording;
  const chain = addressedChain(app, main);
  if (chain < 0) return 'No such request';
  const [id, name] = [chains.idOf(chain), chains.nameOf(chain)];
  const path = texts.shown(chains.path[chain]);
  const route = recording.routeOf(chain);
  const { clock } = recording.clockAt(chains.start[chain]);
  const details = new Details(app, 'Choose a slice or a log line.');

  const addressed = address.index('row', rows.count);
  const usual = chains.status[chain] === Status.FAILED ? chains.failedRow[chain] : -1;
  const fall = waterfall(
    app,
    chain,
    rows.chain[addressed] === chain ? addressed : usual,
    (row, node) => details.show(row, node === undefined ? [] : pathFacts(chains, chain, node)),
  );
  main.append(
    element(
      'div#request.toolbar',
      element(
        'h2.cut',
        element('span.name', name),
        !name.endsWith(path) && element('span.muted', ` ${path}`),
      ),
      element('b.length', chains.lengthOf(chain)),
      ...badgesOf(chains, chain),
      element('span.muted', clock),
      element('code.muted.id', id),
      element(
        'span.actions',
        route && link('', routePlace(route), `Route: median ${formatDuration(route.p50Ns)}`),
        flameLink(recording, { chain: id }),
        link('', { view: 'timeline', chain: id }, 'Timeline'),
      ),
    ),
    withPanel(
      address,
      element(
        'div.column',
        ...remarksOn(recording, chain, details),
        chainCauses(recording, chain),
        fall,
      ),
      details.element,
    ),
  );
  return chains.titleOf(chain);
}

module.exports = { addressedChain, showRequest };
