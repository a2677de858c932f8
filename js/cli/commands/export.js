'use strict';

const path = require('node:path');

const { UsageError } = require('../errors');
const { Selection, filterOptions } = require('../filter');
const { twoColumns } = require('../help');
const { say } = require('../messages');
const { writeOutput } = require('../output');
const { showProgress } = require('../progress');
const { findRecordings, reportLosses, reportProblems } = require('../recordings');

/**
 * @typedef {object} Format
 * @property {string} name That of the native format.
 * @property {string} summary
 * @property {string[]} extensions An output file that ends in one chooses this format.
 * @property {boolean} [binary] It is never written to a terminal.
 * @property {boolean} [skipParents] It has no use for the parents of slices.
 */

/** @type {Format[]} The first is the default. */
const FORMATS = [
  {
    name: 'text',
    summary: "Markers as OpenHarmony's ftrace text",
    extensions: [],
    skipParents: true,
  },
  {
    name: 'json',
    summary: 'Chrome trace JSON, for Perfetto and Chrome DevTools',
    extensions: ['.json'],
  },
  {
    name: 'perfetto',
    summary: "Perfetto's protobuf, for ui.perfetto.dev",
    extensions: ['.pftrace', '.perfetto-trace', '.pb'],
    binary: true,
  },
  {
    name: 'log',
    summary: 'The log lines of all processes, in time order',
    extensions: ['.log'],
    skipParents: true,
  },
];

/** @param {{ format?: string, output?: string }} values */
function chooseFormat({ format: wanted, output = '-' }) {
  const extension = path.extname(output).toLowerCase();
  if (wanted === undefined) {
    if (extension === '.html') throw new UsageError("'hitrace view' writes the web page");
    return FORMATS.find(({ extensions }) => extensions.includes(extension)) ?? FORMATS[0];
  }
  const format = FORMATS.find(({ name }) => name === wanted);
  if (!format) {
    const names = FORMATS.map(({ name }) => name).join(', ');
    throw new UsageError(`unknown format "${wanted}"; use ${names}`);
  }
  if (format.binary && output === '-' && process.stdout.isTTY) {
    throw new UsageError(`the ${wanted} format is binary; add -o FILE`);
  }
  return format;
}

/** @type {import('../main').Command} */
module.exports = {
  summary: 'Write a recording in a format that other tools read',
  usage: 'hitrace export [DIR...] [--format FORMAT] [-o FILE] [options]',
  options: {
    format: {
      type: 'string',
      short: 'f',
      value: 'FORMAT',
      help: "One of those below (default: by FILE's extension, else text)",
    },
    output: { type: 'string', short: 'o', value: 'FILE', help: 'Write here, not to stdout' },
    ...filterOptions,
  },
  details: `Formats:\n${twoColumns(FORMATS.map(({ name, summary }) => [name, summary]))}`,

  async run({ values, positionals }) {
    const format = chooseFormat(values);
    const selection = new Selection(findRecordings(positionals), values);
    const reader = selection.open({ skipParents: format.skipParents });
    let size = 0;
    function* pieces() {
      for (const piece of reader.export(format.name)) {
        size += piece.length;
        yield piece;
        showProgress('Exporting', reader);
      }
    }
    try {
      if (!(await writeOutput(pieces(), values.output))) return 0;
      reportLosses(reader);
      const status = reportProblems(reader);
      if (reader.overview().eventsPassed === 0) selection.reportEmpty();
      else if (format.name === 'log' && size === 0) say('none of the events is a log line');
      return status;
    } finally {
      reader.close();
    }
  },
};
