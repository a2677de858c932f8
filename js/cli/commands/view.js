'use strict';

const path = require('node:path');
const { pathToFileURL } = require('node:url');

const { Selection, filterOptions } = require('../filter');
const { say } = require('../messages');
const { writeOutput } = require('../output');
const { findRecordings, reportLosses, reportProblems } = require('../recordings');

const LIMIT = '2,000,000 events and 128 MB of text';

/** @type {import('../main').Command} */
module.exports = {
  summary: 'Write a recording as one web page, with a timeline and its chains',
  usage: 'hitrace view [DIR...] [-o FILE] [options]',
  options: {
    output: {
      type: 'string',
      short: 'o',
      value: 'FILE',
      help: 'Write here (default: DIR.html, or stdout if that is not a terminal)',
    },
    ...filterOptions,
  },
  details: `The page works offline and fetches nothing. It holds ${LIMIT};
past that, it keeps the slowest, failed and unfinished chains.`,

  async run({ values, positionals }) {
    const paths = findRecordings(positionals);
    const names = paths.map((dir) => path.basename(path.resolve(dir), '.hitrace') || 'hitrace');
    const file = values.output ?? (process.stdout.isTTY ? `${names[0]}.html` : '-');
    const selection = new Selection(paths, values);
    const survey = selection.open();
    const reader = selection.open();
    try {
      const about = [names.join(', '), selection.label];
      const { html, omission } = reader.addon.writePage(survey.handle, reader.handle, ...about);
      if (survey.overview().eventsPassed === 0) selection.reportEmpty();
      if (!(await writeOutput([html], file))) return 0;
      reportLosses(reader);
      if (omission !== '') say(omission);
      const status = reportProblems(reader);
      if (file !== '-') say(`open ${pathToFileURL(file)}`);
      return status;
    } finally {
      survey.close();
      reader.close();
    }
  },
};
