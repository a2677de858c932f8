'use strict';

const { counted, formatDuration, printable } = require('../../../reader/wording');
const { App } = require('./app');
const { byId, element } = require('./dom');
const { Recording } = require('./recording');
const { loadRecording } = require('./rows');

/** @type {App | undefined} */
let app;

function followTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)');
  /** @param {boolean} dark */
  const apply = (dark) => {
    dataset.theme = dark ? 'dark' : 'light';
    app?.timeline.readTheme();
  };
  system.onchange = () => apply(system.matches);
  byId('theme').onclick = () => apply(dataset.theme !== 'dark');
  apply(system.matches);
}

/** @param {Recording} recording */
function showHeader({ summary, processes, threads, start, end }) {
  const title = printable(summary.title);
  document.title = `${title} · hitrace`;
  byId('title').textContent = title;
  byId('totals').textContent = [
    formatDuration(end - start),
    counted(summary.events, 'event'),
    counted(processes.size, 'process', 'processes'),
    counted(threads.size, 'thread'),
  ].join(' · ');
  for (const notice of summary.notices) byId('notices').append(element('li', printable(notice)));
  byId('notices').hidden = summary.notices.length === 0;
}

async function start() {
  followTheme();
  const { rows, summary } = await loadRecording();
  const recording = new Recording(rows, summary);
  showHeader(recording);
  document.querySelector('main')?.removeAttribute('hidden');
  app = new App(recording);
  byId('loading').hidden = true;
}

start().catch((error) => {
  byId('loading').textContent = `Cannot show this recording: ${error.message}`;
  throw error;
});
