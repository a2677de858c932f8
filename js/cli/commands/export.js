'use strict';

const path = require('node:path');

const { CommandError, UsageError } = require('../errors');
const { filterOptions, openFiltered } = require('../filter');
const { twoColumns } = require('../help');
const { say } = require('../messages');
const { listModules, loadModule } = require('../modules');
const { writeOutput } = require('../output');
const { showProgress } = require('../progress');
const { findRecordings, reportLosses, reportProblems } = require('../recordings');

/**
 * @typedef {import('../../reader/reader').Reader} Reader
 *
 * @typedef {object} Format What a file in formats/ exports.
 * @property {string} summary
 * @property {string[]} extensions An output file that ends in one chooses this format.
 * @property {boolean} [binary] It is never written to a terminal.
 * @property {boolean} [skipParents] It has no use for the parents of slices.
 * @property {(reader: Reader) => Iterable<Uint8Array | string>} pieces
 */

/** @type {Map<string, Format>} */
const formats = new Map(listModules('formats').map((name) => [name, loadModule('formats', name)]));

/** @param {{ format?: string, output?: string }} values */
function chooseFormat({ format: name, output = '-' }) {
  const implied = [...formats].find(([, { extensions }]) =>
    extensions.includes(path.extname(output)),
  );
  const format = formats.get(name ?? implied?.[0] ?? 'text');
  if (!format) {
    throw new UsageError(`unknown format "${name}"; use ${[...formats.keys()].join(', ')}`);
  }
  if (format.binary && output === '-' && process.stdout.isTTY) {
    throw new UsageError(`the ${name} format is binary; add -o FILE`);
  }
  return format;
}

/**
 * @param {Format} format
 * @param {Reader} reader
 */
function* withProgress(format, reader) {
  for (const piece of format.pieces(reader)) {
    yield piece;
    showProgress('Exporting', reader);
  }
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
  details: `Formats:\n${twoColumns([...formats].map(([name, { summary }]) => [name, summary]))}`,

  async run({ values, positionals }) {
    const format = chooseFormat(values);
    const paths = findRecordings(positionals);
    const reader = openFiltered(paths, values, { skipParents: format.skipParents });
    try {
      if (!(await writeOutput(withProgress(format, reader), values.output))) return 0;
      reportLosses(reader);
      const status = reportProblems(reader);
      if (reader.overview().eventsPassed > 0) return status;

      const ranged = values.from !== undefined || values.to !== undefined;
      const nothing = `${paths.join(', ')} has no events${ranged ? ' in that time range' : ''}`;
      if (values.chain !== undefined) throw new CommandError(`${nothing} of chain ${values.chain}`);
      say(nothing);
      return status;
    } finally {
      reader.close();
    }
  },
};
