'use strict';

const fs = require('node:fs');

const { titleOf } = require('../../reader/wording');
const { parseChainId } = require('../chain-id');
const { CommandError, UsageError } = require('../errors');
const { Selection } = require('../filter');
const { writeOutput } = require('../output');
const { findRecordings, reportLosses, reportProblems } = require('../recordings');
const { readAll } = require('../report/read');
const { Terminal } = require('../report/terminal');
const { arrange, isSlice, markCriticalPath } = require('../report/tree');
const { drawWaterfall } = require('../report/waterfall');

/**
 * A shell splits a pasted `[chain span parent]` into three words unless it is quoted.
 *
 * @param {string[]} words
 * @returns {[string, string[]]} The id and the paths.
 */
function splitId(words) {
  // The other commands take the recording first, so a user may well do that here.
  const final = words[words.length - 1];
  if (words.length > 1 && fs.existsSync(words[0]) && !fs.existsSync(final) && parseChainId(final)) {
    return [final, words.slice(0, -1)];
  }
  const last = words[0].startsWith('[') ? words.findIndex((word) => word.includes(']')) : 0;
  const count = Math.max(0, last) + 1;
  return [words.slice(0, count).join(' '), words.slice(count)];
}

/** @type {import('../main').Command} */
module.exports = {
  summary: "Show where one chain's time went, as a waterfall",
  usage: 'hitrace chain ID [DIR...]',
  options: {},
  details: `ID is a chain id or its first digits, a log line's [chain span parent], a
32-digit trace id or a traceparent. 'hitrace report' lists ids.`,

  async run({ positionals }) {
    if (positionals.length === 0) {
      throw new UsageError("name a chain; 'hitrace report' lists the slowest and the failed");
    }
    const [chain, dirs] = splitId(positionals);
    // A wrong id is to be named before any trouble with finding a recording.
    const paths = parseChainId(chain) === undefined ? dirs : findRecordings(dirs);
    const reader = new Selection(paths, { chain }).open();
    try {
      /** @type {any[]} */
      const rows = JSON.parse(`[${readAll(reader, 'waterfall')}]`);
      const { omitted } = rows.pop();
      if (rows.length > 0) {
        for (const row of rows.filter(isSlice)) {
          row.name = titleOf(row.name, row.args.attributes?.['url.path']);
        }
        const nodes = arrange(rows);
        markCriticalPath(nodes);
        const terminal = new Terminal(process.stdout);
        const id = rows[0].args.chainId;
        const lines = [
          ...drawWaterfall(nodes, { startMs: reader.startMs(), omitted }, terminal),
          ...terminal.next([['export', ...paths, '--chain', id, '-o', 'chain.pftrace']]),
        ];
        await writeOutput([`${lines.join('\n')}\n`]);
      }
      reportLosses(reader);
      const status = reportProblems(reader);
      if (rows.length > 0) return status;
      throw new CommandError(`${paths.join(', ')} has no slices or logs of chain ${chain}`);
    } finally {
      reader.close();
    }
  },
};
