'use strict';

const { instant } = require('./wording');

/**
 * @param {number} from
 * @param {number} to
 * @param {number} most
 * @returns {{ time: number, label: string }[]} Round times between the two.
 */
function findTicks(from, to, most) {
  const least = Math.max(1, (to - from) / most);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, i) => {
    const time = (first + i) * step;
    return { time, label: instant(time, step, Math.max(-from, to)) };
  });
}

module.exports = { findTicks };
