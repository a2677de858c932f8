'use strict';

const { Selection, filterOptions } = require('../filter');
const { writeOutput } = require('../output');
const { findRecordings, reportProblems } = require('../recordings');
const { readReport } = require('../report/read');
const { NO_MARKERS, nextCommands, sections } = require('../report/sections');
const { Terminal } = require('../report/terminal');

const ROWS = 10;

/**
 * @param {import('../report/read').Report} report
 * @param {Selection} selection
 * @param {number} limit
 */
function linesOf(report, { paths, label }, limit) {
  const terminal = new Terminal(process.stdout);
  const lines = [
    ...(label ? terminal.paragraph(`Only ${label}`, 'yellow') : []),
    ...Object.values(sections).flatMap((section) => section(report, terminal, limit)),
  ];
  if (report.events > 0) return [...lines, ...terminal.next(nextCommands(report, paths))];
  if (label) return lines;
  return [...lines, '', ...terminal.paragraph(`No events were recorded: ${NO_MARKERS}.`)];
}

/** @param {unknown} value */
function terminalSafeJson(value) {
  return JSON.stringify(value, null, 2).replace(
    /[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** @type {import('../main').Command} */
module.exports = {
  summary: 'Show what was slow, what failed and what never finished',
  usage: 'hitrace report [DIR...] [--all] [--json] [options]',
  options: {
    all: { type: 'boolean', short: 'a', help: 'Show every name, and up to 100 rows of each list' },
    json: { type: 'boolean', help: 'Write all of it as JSON' },
    ...filterOptions,
  },
  details: 'The recorded process can be running, stuck or dead.',

  async run({ values, positionals }) {
    const selection = new Selection(findRecordings(positionals), values);
    const reader = selection.open();
    try {
      const report = readReport(reader);
      const text = values.json
        ? terminalSafeJson(report)
        : linesOf(report, selection, values.all ? Infinity : ROWS).join('\n');
      await writeOutput([`${text}\n`]);
      const status = reportProblems(reader);
      if (report.events === 0 && selection.label) selection.reportEmpty();
      return status;
    } finally {
      reader.close();
    }
  },
};
