'use strict';

const { Reader } = require('../../reader/reader');
const { counted } = require('../../reader/wording');
const { say } = require('../messages');
const { reportLosses, reportProblems } = require('../recordings');
const { readReport } = require('./read');
const { NO_MARKERS, nextCommands, sections, sizeOf } = require('./sections');
const { Terminal } = require('./terminal');

const ROWS = 3;

/**
 * @param {import('./read').Report} report
 * @param {string} dir
 */
function shortForm(report, dir) {
  const terminal = new Terminal(process.stderr);
  const { unfinished, failed, slowest, slices, counters } = sections;
  const main = report.slowest.count > 0 ? slowest : report.slices.length > 0 ? slices : counters;
  return [
    ...[unfinished, failed, main].flatMap((section) => section(report, terminal, ROWS)),
    ...terminal.next([['report', dir], ...nextCommands(report, [dir])]),
  ];
}

/**
 * Says on stderr what `hitrace record` caught, and what to run next.
 *
 * @param {string} dir
 */
function printSummary(dir) {
  // Following makes an empty directory no error.
  const reader = new Reader([dir], { follow: true });
  try {
    reader.refresh(true);
    const report = readReport(reader);
    if (report.files.length === 0) {
      say('nothing was recorded: no process loaded hitrace');
      say("Node.js must get NODE_OPTIONS, and C must be linked with 'hitrace config --libs'");
    } else if (report.events === 0) {
      const processes = counted(report.processes, 'process', 'processes');
      say(`no events were recorded, though ${processes} loaded hitrace`);
      say(NO_MARKERS);
    } else {
      say(`recorded ${sizeOf(report)} into ${dir}`);
    }
    reportLosses(reader);
    reportProblems(reader);
    if (report.events > 0) process.stderr.write(`${shortForm(report, dir).join('\n')}\n`);
  } finally {
    reader.close();
  }
}

module.exports = { printSummary };
