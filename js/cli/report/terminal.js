'use strict';

// Lines and tables that fit a terminal. Every text is escaped here.

const { printable } = require('../../reader/wording');
const { shellWord } = require('../messages');
const { fit, widthOf, wrap } = require('./columns');

const STYLES = { plain: 0, bold: 1, dim: 2, red: 31, yellow: 33, cyan: 36 };
const PIPE_WIDTH = 140;
const MIN_WIDTH = 40;
const MIN_TEXT_WIDTH = 18;
const GAP = '  ';

/** @typedef {keyof typeof STYLES} Style */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string} text A column in which it is always empty is left out.
 * @property {'number' | 'prose'} [kind] Numbers go to the right. Only prose is ever cut.
 * @property {boolean} [optional] Left out, last first, if the table is too wide.
 * @property {(row: Row) => Style} [style]
 */

class Terminal {
  /** @param {NodeJS.WriteStream} stream */
  constructor(stream) {
    const { COLUMNS, NO_COLOR, FORCE_COLOR, TERM } = process.env;
    const columns = stream.columns || Number.parseInt(COLUMNS ?? '', 10) || PIPE_WIDTH;
    this.width = Math.max(MIN_WIDTH, columns);
    const wanted = FORCE_COLOR ? !/^(0|false)$/.test(FORCE_COLOR) : stream.isTTY && TERM !== 'dumb';
    this.colors = wanted && !NO_COLOR;
  }

  /**
   * @param {string} text Already printable.
   * @param {Style} style
   */
  paint(text, style) {
    if (!this.colors || style === 'plain' || text.trim() === '') return text;
    return `\x1b[${STYLES[style]}m${text}\x1b[0m`;
  }

  /**
   * @param {string} text
   * @param {Style} [style]
   * @param {string} [indent]
   */
  paragraph(text, style = 'plain', indent = '') {
    const lines = wrap(printable(text), this.width - indent.length);
    return lines.map((line) => indent + this.paint(line, style));
  }

  /**
   * @param {string} title
   * @param {string} [note]
   */
  heading(title, note = '') {
    const rest = fit(note, this.width - title.length - GAP.length).trimEnd();
    return ['', `${this.paint(title, 'bold')}${GAP}${this.paint(rest, 'dim')}`.trimEnd()];
  }

  /**
   * Never cut or wrapped, so that they can be pasted.
   *
   * @param {string[][]} commands The words after `hitrace`.
   */
  next(commands) {
    const lines = commands.map((words) => printable(`hitrace ${words.map(shellWord).join(' ')}`));
    return [...this.heading('Next'), ...lines.map((line) => GAP + this.paint(line, 'cyan'))];
  }

  /**
   * @template Row
   * @param {Column<Row>[]} columns
   * @param {Row[]} rows
   * @returns {string[]}
   */
  table(columns, rows) {
    const shown = columns
      .map((column) => ({ ...column, cells: rows.map((row) => printable(column.text(row))) }))
      .filter(({ cells }) => cells.some(Boolean))
      .map((column) => {
        const width = Math.max(column.title.length, ...column.cells.map(widthOf));
        const least = column.kind === 'prose' ? Math.min(width, MIN_TEXT_WIDTH) : width;
        return { ...column, width, least };
      });
    const excess = (/** @type {'width' | 'least'} */ measure) =>
      shown.reduce((sum, column) => sum + GAP.length + column[measure], -this.width);
    while (excess('least') > 0 && shown.some(({ optional }) => optional)) {
      shown.splice(shown.map(({ optional }) => optional).lastIndexOf(true), 1);
    }
    const prose = shown.filter(({ kind }) => kind === 'prose');
    for (let left = excess('width'); left > 0; left--) {
      const [widest] = prose.sort((a, b) => b.width - a.width);
      if (widest?.width > 1) widest.width--;
    }

    /** @param {(column: (typeof shown)[0]) => [string, Style]} cellOf */
    const line = (cellOf) => {
      const cells = shown.map((column, index) => {
        const [text, style] = cellOf(column);
        const fitted = fit(text, column.width, column.kind === 'number');
        return GAP + this.paint(index === shown.length - 1 ? fitted.trimEnd() : fitted, style);
      });
      return cells.join('').trimEnd();
    };
    return [
      line(({ title }) => [title, 'dim']),
      ...rows.map((row, at) => line(({ cells, style }) => [cells[at], style?.(row) ?? 'plain'])),
    ];
  }
}

/**
 * @param {number} part
 * @param {number} whole
 */
function formatShare(part, whole) {
  return `${Math.round((100 * part) / Math.max(1, whole))}%`;
}

module.exports = { Terminal, formatShare };
