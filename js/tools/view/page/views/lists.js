'use strict';

// The views that are lists: all requests, all logs, and what a search found.

const { element } = require('../base/dom');
const { counted, printable } = require('../base/wording');
const { chainsNamed } = require('../data/pasted');
const { chainList } = require('../parts/chain-list');
const { rowList } = require('../parts/row-list');
const { flameLink } = require('./route');

/** These take only the room that they need, and leave the rest to their lines. */
const FEW_CHAINS = 5;

/** @type {import('../app').View} */
function showRequests(app, main) {
  const { list, pane } = chainList(app, app.recording.chains.slowestFirst, 'No requests here.');
  list.classList.add('first-stop');
  main.append(pane);
  return 'Requests';
}

/** @type {import('../app').View} */
function showLogs(app, main) {
  const empty = 'No log lines or events here.';
  const { list, pane } = rowList(app, app.recording.messages, { empty, hasPanel: true });
  list.classList.add('first-stop');
  main.append(pane);
  return 'Logs';
}

/** @type {import('../app').View} */
function showSearch(app, main) {
  const { address, recording } = app;
  const q = address.place.q ?? '';
  const found = app.search.find(q);
  if (found.chains.length + found.rows.length === 0) {
    const nothing = `Nothing on this page matches "${printable(q.trim())}". `;
    const help = 'Search takes an id, a log line, a route, a pid, key=value, words, or a "phrase".';
    main.append(element('p.empty', q.trim() && nothing, help));
    return 'Search';
  }
  const chains = chainList(app, found.chains, '');
  const rows = rowList(app, found.rows, { empty: '', hasPanel: false });
  // Enter opens a line with those words, but for an id or a slice's name the whole request.
  const isLine =
    recording.rows.isMessage(found.rows[0]) && chainsNamed(recording.chains, q).length === 0;
  (isLine || found.chains.length === 0 ? rows : chains).list.classList.add('first-stop');
  chains.pane.classList.toggle('few', found.chains.length <= FEW_CHAINS);
  const totals = [
    counted(found.chains.length, 'request'),
    counted(found.rows.length, 'line or slice', 'lines and slices'),
  ];
  const flame = found.chains.length > 0 && flameLink(recording, { q });
  main.append(
    element('div.toolbar', element('h2#found', totals.join(', ')), element('span.actions', flame)),
    ...(found.chains.length > 0 ? [chains.pane] : []),
    ...(found.rows.length > 0 ? [rows.pane] : []),
  );
  return 'Search';
}

module.exports = { showLogs, showRequests, showSearch };
