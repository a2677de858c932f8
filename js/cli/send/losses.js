'use strict';

const path = require('node:path');

const { counted, reportProblems, say } = require('../messages');

const REPORT_EVERY_MS = 10_000;

/** Says what a follower could not send, each loss once. */
class LiveLosses {
  /** @type {Record<string, number>} */
  #dropped = {};
  #said = { problems: 0, judgedEarly: 0, orphanEnds: 0 };
  #nextAt = 0;
  #status = 0;

  /**
   * @param {import('../../tools/send/spans').Spans} spans
   * @param {Record<string, number>} [missed] What earlier runs have reported.
   */
  constructor(spans, missed = {}) {
    this.spans = spans;
    this.missed = missed;
  }

  reportNowAndThen() {
    if (performance.now() >= this.#nextAt) this.report();
  }

  /** @returns {number} The exit status: 1 if some of the input was unreadable. */
  report() {
    this.#nextAt = performance.now() + REPORT_EVERY_MS;
    this.#reportFiles();
    const { judgedEarly, orphanEnds } = this.spans.counts();
    const problems = this.spans.reader.problems();
    const said = this.#said;
    this.#said = { problems: problems.length, judgedEarly, orphanEnds };
    this.#status |= reportProblems(this.spans.reader, said.problems);
    if (orphanEnds > said.orphanEnds) {
      say(`left out ${counted(orphanEnds - said.orphanEnds, 'slice')} whose begin was overwritten`);
    }
    if (judgedEarly > said.judgedEarly) {
      const chains = counted(judgedEarly - said.judgedEarly, 'undecided chain');
      say(`dropped the spans of ${chains} for lack of room; a shorter --idle needs less`);
    }
    return this.#status;
  }

  #reportFiles() {
    const [missedBefore, droppedBefore] = [this.missed, this.#dropped];
    [this.missed, this.#dropped] = [{}, {}];
    for (const { file, name, pid, missed, dropped } of this.spans.reader.files()) {
      const key = path.basename(file);
      const who = `${file}: ${name} (pid ${pid})`;
      const newlyMissed = missed - (missedBefore[key] ?? 0);
      const newlyDropped = dropped - (droppedBefore[key] ?? 0);
      if (newlyMissed > 0) say(`${who} overwrote ${counted(newlyMissed, 'unsent event')}`);
      if (newlyDropped > 0) {
        say(`${who} dropped ${counted(newlyDropped, 'event')} for lack of room`);
      }
      if (missed > 0) this.missed[key] = missed;
      if (dropped > 0) this.#dropped[key] = dropped;
    }
  }
}

module.exports = { LiveLosses };
