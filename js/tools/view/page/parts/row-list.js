'use strict';

// A list of log lines, events and slices, with the details of the chosen one beside it.

const { link } = require('../base/address');
const { choices, withPanel } = require('../base/controls');
const { element } = require('../base/dom');
const { List } = require('../base/list');
const { counted } = require('../base/wording');
const { keep } = require('../data/columns');
const { Level, Type } = require('../data/rows');
const { Details, placeOf } = require('./details');

const ROW_PX = 24;

/**
 * @param {import('../data/recording').Recording} recording
 * @param {number} row
 * @param {boolean} isLink
 */
function renderRow(recording, row, isLink) {
  const { rows, chains } = recording;
  const chain = rows.chain[row];
  const cells = [
    element('span.muted', recording.clockAt(rows.start[row]).clock),
    element(`span.cut.${rows.toneOf(row)}`, rows.measureOf(row)),
    element('span.muted.cut', recording.threadOf(row).process.title),
    element('span.cut.name', rows.nameOf(row)),
    element('span.muted.cut', chain >= 0 && chains.titleOf(chain)),
  ];
  return isLink ? link('.entry', placeOf(recording, row), ...cells) : element('p.entry', ...cells);
}

/**
 * @param {import('../app').App} app
 * @param {Int32Array} all
 * @param {{ empty: string, hasPanel: boolean }} options With no panel, a click opens the row.
 */
function rowList(app, all, { empty, hasPanel }) {
  const { address, recording } = app;
  const { type, state } = recording.rows;
  const warnings = keep(all, (row) => type[row] === Type.LOG && state[row] >= Level.WARNING);
  const errors = keep(warnings, (row) => state[row] >= Level.ERROR);
  const { level } = address.place;
  const shown = level === 'error' ? errors : level === 'warning' ? warnings : all;
  const details = new Details(app, 'Choose a line to read all of it. Enter opens its request.');
  const list = new List(address, {
    id: 'entries',
    label: 'Log lines, events and slices',
    count: shown.length,
    rowPx: ROW_PX,
    render: (index) => renderRow(recording, shown[index], !hasPanel),
    empty: all.length === 0 ? empty : `None of these, but All has ${counted(all.length, 'line')}.`,
    onChoose(index) {
      address.note({ 'entries-at': index });
      if (hasPanel) details.show(shown[index]);
    },
  });
  const narrow = choices(
    address,
    'level',
    [
      ['all', 'All', all.length],
      ['warning', 'Warnings and errors', warnings.length],
      ['error', 'Errors', errors.length],
    ],
    'entries',
  );
  const headings = ['Time', hasPanel ? 'Level' : '', 'Process', 'What', 'Request'];
  const head = element('p.entry.head', ...headings.map((text) => element('span', text)));
  const pane = element('section.pane', narrow, head, list.element);
  if (!hasPanel) return { list: list.element, pane };

  const open = () => list.current >= 0 && address.go(placeOf(recording, shown[list.current]));
  list.element.ondblclick = open;
  list.element.addEventListener('keydown', ({ key }) => key === 'Enter' && open());
  details.show(shown[list.current] ?? -1);
  return { list: list.element, pane: withPanel(address, pane, details.element) };
}

module.exports = { rowList };
