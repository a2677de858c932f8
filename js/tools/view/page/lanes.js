'use strict';

/** @typedef {import('./rows').Rows} Rows */

/** Finds the first free lane in logarithmic time: a tree of the earliest end under each node. */
class FreeLanes {
  size = 1;
  ends = new Float64Array(2).fill(-Infinity);

  /**
   * @param {number} start
   * @param {number} end
   * @param {number} lowest
   * @returns {number} The lane, from `lowest` on, that the stretch now has.
   */
  take(start, end, lowest) {
    let lane;
    while ((lane = this.#find(1, 0, this.size, start, lowest)) < 0) this.#grow();
    const { ends } = this;
    ends[this.size + lane] = end;
    for (let node = (this.size + lane) >> 1; node > 0; node >>= 1) {
      ends[node] = Math.min(ends[2 * node], ends[2 * node + 1]);
    }
    return lane;
  }

  /**
   * @param {number} node
   * @param {number} first
   * @param {number} count
   * @param {number} time
   * @param {number} lowest
   * @returns {number}
   */
  #find(node, first, count, time, lowest) {
    if (first + count <= lowest || this.ends[node] > time) return -1;
    if (count === 1) return first;
    const half = count >> 1;
    const left = this.#find(2 * node, first, half, time, lowest);
    return left >= 0 ? left : this.#find(2 * node + 1, first + half, half, time, lowest);
  }

  #grow() {
    const ends = new Float64Array(4 * this.size).fill(-Infinity);
    for (let width = 1; width <= this.size; width *= 2) {
      ends.set(this.ends.subarray(width, 2 * width), 2 * width);
    }
    this.ends = ends;
    this.size *= 2;
  }
}

/**
 * Puts each slice in the first lane that is free. Slices that nest come out as a stack.
 *
 * @param {Rows} rows
 * @param {number[]} slices In time order.
 * @param {boolean} underParents Keeps each slice below its parent, at the cost of more lanes.
 * @returns {number[][]}
 */
function packLanes(rows, slices, underParents) {
  const free = new FreeLanes();
  /** @type {Map<number, number>} */
  const laneOf = new Map();
  /** @type {number[][]} */
  const lanes = [];
  for (const row of slices) {
    const parent = underParents ? rows.parentOf(row) : -1;
    const isInside = parent >= 0 && rows.end[parent] > rows.start[row];
    const lowest = isInside ? (laneOf.get(parent) ?? -1) + 1 : 0;
    const lane = free.take(rows.start[row], rows.end[row], lowest);
    if (underParents) laneOf.set(row, lane);
    (lanes[lane] ??= []).push(row);
  }
  return lanes;
}

/** Rows in time order, which can overlap, and a quick way to those at a time. */
class Lane {
  /**
   * @param {Rows} rows
   * @param {number[]} list
   */
  constructor(rows, list) {
    this.rows = rows;
    this.list = list;
    /** The latest end up to each place in the list. */
    this.reach = new Float64Array(list.length);
    for (let i = 0, reach = -Infinity; i < list.length; i++) {
      this.reach[i] = reach = Math.max(reach, rows.endOf(list[i]));
    }
  }

  /**
   * @param {number} time
   * @param {number} [from]
   * @returns {number} The first place from `from` on whose row lasts beyond `time`.
   */
  placeAfter(time, from = 0) {
    let [low, high] = [from, this.reach.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.reach[middle] > time) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  /** @param {number} row */
  has(row) {
    const { list, rows } = this;
    let at = this.placeAfter(rows.endOf(row) - 1);
    while (list[at] !== row && rows.start[list[at]] <= rows.start[row]) at++;
    return list[at] === row;
  }

  /**
   * @param {number} time
   * @param {number} slack
   * @returns {number} The row at `time`, else the nearest within `slack` of it, else -1.
   */
  nearest(time, slack) {
    const at = this.placeAfter(time);
    const before = at > 0 ? time - this.reach[at - 1] : Infinity;
    const after = at < this.list.length ? this.rows.start[this.list[at]] - time : Infinity;
    if (Math.min(before, after) > slack) return -1;
    return this.list[after <= before ? at : at - 1];
  }
}

module.exports = { Lane, packLanes };
