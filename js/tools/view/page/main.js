'use strict';

const { App } = require('./app');
const { byId, element } = require('./base/dom');
const { followTheme } = require('./base/theme');
const { counted, formatDuration, printable } = require('./base/wording');
const { Recording } = require('./data/recording');

/** @type {App | undefined} */
let app;

/** @param {Recording} recording */
function showHeader(recording) {
  const { summary } = recording;
  const { date, clock, zone } = recording.clockAt(0);
  byId('title').textContent = printable(summary.title);
  byId('filter').textContent = printable(summary.filter);
  byId('started').textContent = `${date} ${clock.slice(0, 8)} ${zone}`;
  byId('totals').textContent = [
    formatDuration(summary.lengthNs),
    counted(summary.events, 'event'),
    counted(summary.processCount, 'process', 'processes'),
  ].join(' · ');
  byId('notices').append(...summary.notices.map(({ words }) => element('li', printable(words))));
  byId('notices').hidden = summary.notices.length === 0;
}

try {
  followTheme(() => app?.show());
  const recording = new Recording();
  showHeader(recording);
  byId('loading').hidden = true;
  byId('tabs').hidden = false;
  app = new App(recording);
} catch (error) {
  const cause = /** @type {Error} */ (error).message;
  document.body.replaceChildren(element('p#loading', `Cannot show this recording: ${cause}.`));
}
