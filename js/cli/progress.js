'use strict';

// One line of progress on a terminal. Quick commands never show it.

const QUIET_MS = 500;
const REDRAW_MS = 100;
const ERASE_LINE = '\r\x1b[K';

let nextDrawAt = performance.now() + QUIET_MS;
let shown = false;

/**
 * Cheap enough to call after every piece of work.
 *
 * @param {string} label Such as "Exporting".
 * @param {{ overview(): { eventsRead: number, eventsTotal: number } }} reader
 */
function showProgress(label, reader) {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') return;
  if (performance.now() < nextDrawAt) return;
  nextDrawAt = performance.now() + REDRAW_MS;
  const { eventsRead, eventsTotal } = reader.overview();
  const percent = Math.min(100, Math.floor((100 * eventsRead) / Math.max(1, eventsTotal)));
  process.stderr.write(`${ERASE_LINE}${label} ${percent}%`);
  shown = true;
}

function clearProgress() {
  if (shown) process.stderr.write(ERASE_LINE);
  shown = false;
}

module.exports = { showProgress, clearProgress };
