'use strict';

const { clearProgress, showProgress } = require('../progress');

/**
 * @typedef {import('../../reader/reader').Reader} Reader
 * @typedef {ReturnType<typeof readReport>} Report docs/reference/report.md describes it.
 *
 * @typedef {object} SliceTotal
 * @property {string | null} name
 * @property {number} count
 * @property {number} failed
 * @property {number} totalNs
 * @property {number} selfNs
 * @property {number} p50Ns
 * @property {number} p99Ns
 * @property {number} maxNs
 *
 * @typedef {object} Chain
 * @property {string} chainId
 * @property {string} name
 * @property {string} [path]
 * @property {number} startNs
 * @property {number} durationNs
 * @property {number} slices
 * @property {string} outcome
 * @property {string} [mostIn]
 * @property {number} [mostInNs]
 * @property {string} [failedSlice]
 * @property {string} [error]
 *
 * @typedef {{ process: string, pid: number, thread: string, tid: number }} Place
 * @typedef {Place & { name: string, path?: string, chainId?: string, startNs: number,
 *   ageNs: number, outcome: string, processState: string }} Unfinished
 * @typedef {{ name: string, process: string, pid: number, count: number }
 *   & Record<'min' | 'max' | 'last', number | string>} Counter
 */

/**
 * @template Row
 * @typedef {{ count: number, list: Row[] }} Ranking
 */

/**
 * @param {Reader} reader
 * @param {string} format One of native/reader/report/report.h.
 */
function readAll(reader, format) {
  const pieces = [];
  for (const piece of reader.export(format)) {
    pieces.push(piece);
    showProgress('Reading', reader);
  }
  clearProgress();
  return Buffer.concat(pieces).toString();
}

/** @param {Reader} reader */
function readReport(reader) {
  /**
   * @type {{ durationNs: number, events: number, lostEnds: number, otherCounterSamples: number,
   *   slices: SliceTotal[], counters: Counter[], slowest: Ranking<Chain>, failed: Ranking<Chain>,
   *   unfinished: Ranking<Unfinished> }}
   */
  const found = JSON.parse(readAll(reader, 'report'));
  const { orphanEnds } = reader.overview();
  const files = reader.files();
  const sumOf = (/** @type {'dropped' | 'overwritten'} */ key) =>
    files.reduce((sum, file) => sum + file[key], 0);
  return {
    startTime: new Date(reader.startMs()).toISOString(),
    durationNs: found.durationNs,
    events: found.events,
    processes: new Set(files.map(({ key }) => key)).size,
    slowest: found.slowest,
    failed: found.failed,
    unfinished: found.unfinished,
    slices: found.slices.sort((a, b) => b.selfNs - a.selfNs),
    counters: found.counters.sort((a, b) => a.name.localeCompare(b.name, 'en') || a.pid - b.pid),
    otherCounterSamples: found.otherCounterSamples,
    losses: {
      dropped: sumOf('dropped'),
      overwritten: sumOf('overwritten'),
      endsWithoutBegin: orphanEnds,
      beginsWithoutEnd: found.lostEnds,
    },
    files: files.map(({ file, name, script, pid, state, mode, dropped, overwritten, error }) => {
      const process = `${name} ${script}`.trim();
      return { file, process, pid, state, mode, dropped, overwritten, error };
    }),
    problems: reader.problems(),
  };
}

module.exports = { readAll, readReport };
