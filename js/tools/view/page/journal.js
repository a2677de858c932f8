'use strict';

// The list under the timeline: log lines and app events, or slices.

const { measureOf } = require('./details');
const { button, byId, element, fillList, markCurrent, showChoices } = require('./dom');
const { instant } = require('./instant');

class Journal {
  #list = byId('entries');
  /** @type {string | undefined} Until the user chooses, whichever has something. */
  #chosenTab;
  #current = -1;

  /**
   * @param {import('./recording').Recording} recording
   * @param {(row: number) => void} onChoose
   */
  constructor(recording, onChoose) {
    this.recording = recording;
    this.onChoose = onChoose;
  }

  /**
   * @param {import('./recording').Chain | undefined} chain
   * @param {number[]} list Its rows in time order, or any others.
   */
  show(chain, list) {
    const { rows } = this.recording;
    const messages = list.filter((row) => rows.isMessage(row));
    const slices = list.filter((row) => rows.isSlice(row));
    const tab = this.#chosenTab ?? (messages.length > 0 ? 'messages' : 'slices');
    showChoices('tabs', { messages: messages.length, slices: slices.length }, tab, (chosen) => {
      this.#chosenTab = chosen;
      this.show(chain, list);
    });
    byId('measure-heading').textContent = tab === 'messages' ? 'Level' : 'Duration';
    const { start, end } = chain ?? { start: 0, end: this.recording.end };
    const unit = end - start < 10e9 ? 1e6 : 1e9;
    fillList(
      this.#list,
      tab === 'messages' ? messages : slices,
      (row) => this.#render(row, instant(rows.start[row] - start, 1e3, unit)),
      `${tab === 'messages' ? 'No log lines or app events' : 'No slices'} here.`,
    );
  }

  /** @param {number} row */
  mark(row) {
    this.#current = row;
    markCurrent(this.#list, String(row));
  }

  /**
   * @param {number} row
   * @param {string} time
   */
  #render(row, time) {
    const { rows } = this.recording;
    const sliceTone = (rows.isFailed(row) && 'failed') || (rows.lacksEnd(row) && 'warning') || '';
    const tone = rows.isSlice(row) ? sliceTone : rows.toneOf(row);
    const parameters = tone === 'event' && rows.fieldOf(row, 'Parameters');
    const item = button(
      'entry',
      () => this.onChoose(row),
      element('span.muted.cut', time),
      element(`span.cut.${tone}`, measureOf(rows, row)),
      element('span.muted.cut', this.recording.threadOf(row).process.name),
      element(
        'span.cut',
        element('span.name', rows.nameOf(row)),
        ...(parameters ? [element('span.muted', ` ${parameters}`)] : []),
      ),
    );
    item.dataset.key = String(row);
    item.ariaCurrent = String(row === this.#current);
    return item;
  }
}

module.exports = { Journal };
