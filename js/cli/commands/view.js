'use strict';

const path = require('node:path');
const { pathToFileURL } = require('node:url');

const { counted, grouped, lossesOf } = require('../../reader/wording');
const { dataBlock, pageStart } = require('../../tools/view/html');
const { Selection, filterOptions } = require('../filter');
const { say } = require('../messages');
const { writeOutput } = require('../output');
const { showProgress } = require('../progress');
const { findRecordings, reportLosses, reportProblems } = require('../recordings');

/** @typedef {import('../../reader/reader').Reader} Reader */

const MAX_EVENTS = 2_000_000;
const MAX_TEXT_MB = 128;
const LIMIT = `${counted(MAX_EVENTS, 'event')} and ${MAX_TEXT_MB} MB of text`;

/**
 * The first of two reads: it finds out what fits.
 *
 * @param {Selection} selection
 * @returns {unknown} The native job.
 */
function survey(selection) {
  const reader = selection.open({ skipParents: true });
  try {
    const job = reader.addon.startView(MAX_EVENTS, MAX_TEXT_MB * 1e6);
    while (reader.addon.surveyView(reader.handle, job)) showProgress('Reading', reader);
    if (reader.overview().eventsPassed === 0) selection.reportEmpty();
    return job;
  } finally {
    reader.close();
  }
}

/** @param {{ kept: number, omitted: number }} totals */
function describeOmission({ kept, omitted }) {
  return (
    `${grouped(omitted)} of ${counted(kept + omitted, 'event')} are left out, as ` +
    `a page holds ${LIMIT}. It keeps the slowest, failed and unfinished chains. ` +
    'To see others, use --chain, --from or --to.'
  );
}

/**
 * @param {Reader} reader
 * @returns {string[]} What the page cannot show, and why. It names no directory.
 */
function describeLosses(reader) {
  const notices = reader
    .files()
    .flatMap((file) => lossesOf(file).map((loss) => `${file.name} (pid ${file.pid}) ${loss}.`));
  const { orphanEnds } = reader.overview();
  if (orphanEnds > 0) notices.push(`Not drawn: ${counted(orphanEnds, 'end')} without a begin.`);
  const problems = reader.problems();
  return notices.concat(
    problems.map(({ file, message }) => message.replace(file, () => path.basename(file))),
  );
}

/**
 * @param {Reader} reader
 * @param {unknown} job
 * @param {{ title: string, filter: string }} about
 * @param {{ kept: number, omitted: number }} totals Filled in.
 */
function* pagePieces(reader, job, about, totals) {
  yield pageStart();
  for (let more = true; more;) {
    const piece = reader.addon.writeView(reader.handle, job);
    yield dataBlock('texts', piece.texts) + dataBlock('rows', piece.rows);
    showProgress('Writing', reader);
    ({ more, kept: totals.kept, omitted: totals.omitted } = piece);
  }
  /** @type {import('../../tools/view/summary').Summary} */
  const summary = {
    ...about,
    events: totals.kept,
    startedMs: reader.startMs(),
    notices: [...(totals.omitted > 0 ? [describeOmission(totals)] : []), ...describeLosses(reader)],
  };
  yield dataBlock('summary', JSON.stringify(summary));
}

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
    const job = survey(selection);
    const reader = selection.open();
    try {
      const totals = { kept: 0, omitted: 0 };
      const about = { title: names.join(', '), filter: selection.label };
      const pieces = pagePieces(reader, job, about, totals);
      if (!(await writeOutput(pieces, file))) return 0;
      reportLosses(reader);
      if (totals.omitted > 0) say(describeOmission(totals));
      const status = reportProblems(reader);
      if (file !== '-') say(`open ${pathToFileURL(file)}`);
      return status;
    } finally {
      reader.close();
    }
  },
};
