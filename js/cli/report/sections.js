'use strict';

// The parts of `hitrace report`. Each gives its lines, or none if it has nothing to say.

const wording = require('../../reader/wording');
const { formatShare } = require('./terminal');

const { counted, formatDuration, formatTime, grouped, lossesOf, titleOf } = wording;

/**
 * @typedef {import('./read').Report} Report
 * @typedef {import('./read').Chain} Chain
 * @typedef {import('./terminal').Terminal} Terminal
 * @typedef {(report: Report, terminal: Terminal, limit: number) => string[]} Section
 */

/**
 * @template Row
 * @typedef {import('./terminal').Column<Row>} Column
 */

const nameOf = (/** @type {{ name: string, path?: string }} */ row) => titleOf(row.name, row.path);

/** Why a slice is unfinished, by the state of its file. */
const CAUSES = new Map([
  ['killed', 'killed'],
  ['exited', 'exited'],
  ['snapshot', 'snapshot'],
  ['stopped', 'rec. stopped'],
  ['failed', 'rec. failed'],
]);

/** @type {Column<{ chainId?: string }>} */
const CHAIN = { title: 'CHAIN', text: ({ chainId }) => chainId ?? '', style: () => 'cyan' };

/** @type {Column<Chain>} */
const DURATION = { title: 'TIME', kind: 'number', text: (row) => formatDuration(row.durationNs) };

/** @type {Column<Chain>} */
const START = {
  title: 'BEGAN AT',
  kind: 'number',
  optional: true,
  text: ({ startNs }) => formatDuration(startNs),
  style: () => 'dim',
};

/**
 * @template Row
 * @param {Terminal} terminal
 * @param {string} title
 * @param {{ list: Row[], count?: number, limit: number, order: string }} rows
 * @param {Column<Row>[]} columns
 */
function listing(terminal, title, { list, count = list.length, limit, order }, columns) {
  if (count === 0) return [];
  const shown = list.slice(0, limit);
  const part = shown.length < count ? `${grouped(shown.length)} of ` : '';
  const note = `${part}${grouped(count)}${count > 1 ? `, ${order}` : ''}`;
  return [...terminal.heading(title, note), ...terminal.table(columns, shown)];
}

/** @param {Report} report */
function sizeOf({ events, processes, slowest }) {
  const chains = slowest.count > 0 ? ` in ${counted(slowest.count, 'chain')}` : '';
  return `${counted(events, 'event')}${chains} from ${counted(processes, 'process', 'processes')}`;
}

/** @type {Section} */
function overview(report, terminal) {
  const states = ['live', 'killed'].flatMap((wanted) => {
    const count = report.files.filter(({ state }) => state === wanted).length;
    return count > 0 ? `${count} ${wanted === 'live' ? 'still recording' : wanted}` : [];
  });
  const note = states.length > 0 ? ` (${states.join(', ')})` : '';
  const start = formatTime(Date.parse(report.startTime));
  return [
    ...terminal.paragraph(sizeOf(report) + note, 'bold'),
    ...terminal.paragraph(`${formatDuration(report.durationNs)} from ${start}`, 'dim'),
  ];
}

/** @type {Section} */
function unfinished(report, terminal, limit) {
  const rows = { ...report.unfinished, limit, order: 'likeliest cause first' };
  return listing(terminal, 'Unfinished work', rows, [
    CHAIN,
    {
      title: 'AGE',
      kind: 'number',
      // A killed process leaves no time of death, only that of its last event.
      text: (row) => (row.processState === 'killed' ? '≥ ' : '') + formatDuration(row.ageNs),
    },
    { title: 'SLICE', kind: 'prose', text: nameOf, style: () => 'yellow' },
    {
      title: 'STATE',
      optional: true,
      text: ({ outcome, processState }) => CAUSES.get(processState) ?? outcome,
    },
    { title: 'PID/TID', optional: true, text: ({ pid, tid }) => `${pid}/${tid}` },
    { title: 'PROCESS', kind: 'prose', optional: true, text: ({ process }) => process },
    { title: 'THREAD', optional: true, text: ({ thread }) => thread },
  ]);
}

/** @param {Chain} chain */
function stateOf({ outcome, failedSlice }) {
  if (outcome === 'ended') return failedSlice === undefined ? '' : 'failed';
  return outcome === 'lost' ? 'end lost' : outcome;
}

/** @type {Section} */
function slowest(report, terminal, limit) {
  return listing(terminal, 'Slowest chains', { ...report.slowest, limit, order: 'slowest first' }, [
    CHAIN,
    DURATION,
    {
      title: 'NAME',
      kind: 'prose',
      text: (row) => (row.name || row.slices ? nameOf(row) : '(no slices)'),
    },
    {
      title: 'STATE',
      optional: true,
      text: stateOf,
      style: (row) => (stateOf(row) === 'failed' ? 'red' : 'yellow'),
    },
    {
      title: 'MOST TIME IN',
      kind: 'prose',
      optional: true,
      text: ({ mostIn, mostInNs = 0, durationNs }) =>
        mostIn === undefined ? '' : `${formatShare(mostInNs, durationNs).padStart(4)} ${mostIn}`,
    },
    START,
  ]);
}

/** @type {Section} */
function failed(report, terminal, limit) {
  return listing(terminal, 'Failed chains', { ...report.failed, limit, order: 'latest first' }, [
    CHAIN,
    DURATION,
    { title: 'NAME', kind: 'prose', text: nameOf },
    {
      title: 'FIRST FAILURE',
      kind: 'prose',
      text: ({ name, failedSlice, error }) =>
        [failedSlice !== name && failedSlice, error].filter(Boolean).join(': ') || 'failed',
      style: () => 'red',
    },
    START,
  ]);
}

/** @type {Section} */
function slices(report, terminal, limit) {
  /** @type {(title: string, key: `${'total' | 'self' | 'p50' | 'p99' | 'max'}Ns`) =>
   *   Column<import('./read').SliceTotal>} */
  const time = (title, key) => ({ title, kind: 'number', text: (row) => formatDuration(row[key]) });
  const rows = { list: report.slices, limit: 2 * limit, order: 'most self time first' };
  return listing(terminal, 'Slices by name', rows, [
    { title: 'NAME', kind: 'prose', text: ({ name }) => titleOf(name ?? '(all other names)') },
    { title: 'COUNT', kind: 'number', text: ({ count }) => grouped(count) },
    time('TOTAL', 'totalNs'),
    time('SELF', 'selfNs'),
    { ...time('P50', 'p50Ns'), optional: true },
    { ...time('P99', 'p99Ns'), optional: true },
    { ...time('MAX', 'maxNs'), optional: true },
    {
      title: 'FAILED',
      kind: 'number',
      optional: true,
      text: (row) => (row.failed > 0 ? grouped(row.failed) : ''),
      style: () => 'red',
    },
  ]);
}

/** @type {Section} */
function counters(report, terminal, limit) {
  /** @type {(key: 'last' | 'min' | 'max') => Column<import('./read').Counter>} */
  const value = (key) => ({
    title: key.toUpperCase(),
    kind: 'number',
    optional: key !== 'last',
    text: ({ [key]: sample }) =>
      typeof sample === 'number' && !Number.isInteger(sample)
        ? `${Number(sample.toPrecision(7))}`
        : `${sample}`,
  });
  const rows = { list: report.counters, limit: 2 * limit, order: 'by name' };
  const lines = listing(terminal, 'Counters', rows, [
    { title: 'NAME', kind: 'prose', text: ({ name }) => name },
    value('last'),
    value('min'),
    value('max'),
    { title: 'SAMPLES', kind: 'number', optional: true, text: ({ count }) => grouped(count) },
    { title: 'PID', kind: 'number', optional: true, text: ({ pid }) => `${pid}` },
    { title: 'PROCESS', kind: 'prose', optional: true, text: ({ process }) => process },
  ]);
  if (report.otherCounterSamples === 0) return lines;
  const rest = `and ${counted(report.otherCounterSamples, 'sample')} of further counters`;
  return [...lines, ...terminal.paragraph(rest, 'dim', '  ')];
}

/** @type {Section} */
function losses(report, terminal, limit) {
  const byFile = report.files.flatMap((file) =>
    lossesOf(file).map((loss) => `${file.process} (pid ${file.pid}) ${loss}`),
  );
  const { dropped, overwritten, endsWithoutBegin, beginsWithoutEnd } = report.losses;
  const lines = [
    ...byFile.slice(0, limit),
    byFile.length > limit && `and ${counted(byFile.length - limit, 'more loss', 'more losses')}`,
    endsWithoutBegin > 0 && `${counted(endsWithoutBegin, 'end')} had no begin`,
    beginsWithoutEnd > 0 &&
      `${counted(beginsWithoutEnd, 'slice')} may have ended among the missing events`,
    dropped + overwritten > 0 && 'HITRACE_SIZE_KB gives a recording more room',
  ].flatMap((line) => (line ? terminal.paragraph(line, 'plain', '  ') : []));
  if (lines.length > 0) return [...terminal.heading('Lost'), ...lines];
  const note = report.problems.length > 0 ? 'what could not be read' : 'nothing';
  return terminal.heading('Lost', note);
}

/**
 * @param {Report} report
 * @param {string[]} paths
 * @returns {string[][]} Commands to run next, starting with the chain most worth a look.
 */
function nextCommands(report, paths) {
  const rows = [report.unfinished, report.failed, report.slowest].flatMap(({ list }) =>
    list.map(({ chainId }) => chainId),
  );
  const id = rows.find(Boolean);
  return [...(id ? [['chain', id, ...paths]] : []), ['view', ...paths]];
}

/** Why a recording can be empty. */
const NO_MARKERS =
  'the program may have no markers (try hiTraceMeter.trace), or only ones below HITRACE_LEVEL';

module.exports = {
  NO_MARKERS,
  nextCommands,
  sections: { overview, unfinished, failed, slowest, slices, counters, losses },
  sizeOf,
};
