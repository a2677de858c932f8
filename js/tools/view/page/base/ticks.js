'use strict';

const { instant, localTime } = require('./wording');

const [MS, SECOND, MINUTE, DAY] = [1e6, 1e9, 60e9, 86400e9];
/** The steps that are round on a clock, past those that are round in seconds. */
const CLOCK_STEPS = [10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200];

/** @param {number} least */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} step
 */
function multiples(from, to, step) {
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, i) => (first + i) * step);
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} most
 * @returns {{ time: number, label: string }[]} Round times between the two.
 */
function findTicks(from, to, most) {
  const step = roundStep(Math.max(1, (to - from) / most));
  return multiples(from, to, step).map((time) => ({
    time,
    label: instant(time, step, Math.max(-from, to)),
  }));
}

/**
 * The same on the clock, as in "14:05:30", which is how alerts and logs give a time.
 *
 * @param {number} startedMs The Unix time of time 0.
 * @param {number} from
 * @param {number} to
 * @param {number} most
 */
function findClockTicks(startedMs, from, to, most) {
  const least = Math.max(1, (to - from) / most);
  const seconds = CLOCK_STEPS.find((some) => some * SECOND >= least);
  const long = seconds ? seconds * SECOND : roundStep(Math.max(1, least / DAY)) * DAY;
  const step = least > 5 * SECOND ? long : roundStep(least);
  const eastMs = -new Date(startedMs + from / MS).getTimezoneOffset() * 60_000;
  const sinceMidnight = Math.round(((startedMs + eastMs) % (DAY / MS)) * MS);
  return multiples(from + sinceMidnight, to + sinceMidnight, step).map((round) => {
    const time = round - sinceMidnight;
    // Half a second in, so that no rounding can give the second before.
    const { date, clock } = localTime(startedMs + (time - (round % SECOND) + SECOND / 2) / MS);
    if (step >= DAY) return { time, label: date };
    if (step >= SECOND) return { time, label: clock.slice(0, step >= MINUTE ? 5 : 8) };
    const digits = String(round % SECOND).padStart(9, '0');
    const fraction = digits.slice(0, 9 - Math.floor(Math.log10(step)));
    return { time, label: `${clock.slice(step < MS ? 5 : 0, 8)}.${fraction}` };
  });
}

module.exports = { findClockTicks, findTicks };
