'use strict';

/** @typedef {import('../data/rows').Rows} Rows */

/**
 * @param {Float64Array | Int32Array} sorted
 * @param {number} value
 * @param {number} from
 */
function firstAbove(sorted, value, from) {
  let low = from;
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] > value) high = middle;
    else low = middle + 1;
  }
  return low;
}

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
    while (
      (lane = lowest > 0 ? this.#find(1, 0, this.size, start, lowest) : this.#first(start)) < 0
    ) {
      this.#grow();
    }
    const { ends } = this;
    ends[this.size + lane] = end;
    for (let node = (this.size + lane) >> 1; node > 0; node >>= 1) {
      const earliest = Math.min(ends[2 * node], ends[2 * node + 1]);
      if (ends[node] === earliest) break;
      ends[node] = earliest;
    }
    return lane;
  }

  /** @param {number} time With no lowest lane, the way down never has to turn back. */
  #first(time) {
    const { ends, size } = this;
    if (ends[1] > time) return -1;
    let node = 1;
    while (node < size) node = ends[2 * node] > time ? 2 * node + 1 : 2 * node;
    return node - size;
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
 * @param {Int32Array} slices In time order.
 * @param {boolean} underParents Keeps each slice below its parent, at the cost of more lanes.
 * @returns {Int32Array} The lane of each.
 */
function packLanes(rows, slices, underParents) {
  const free = new FreeLanes();
  /** @type {Map<number, number>} */
  const laneOf = new Map();
  const lanes = new Int32Array(slices.length);
  for (let i = 0; i < slices.length; i++) {
    const row = slices[i];
    const parent = underParents ? rows.parentOf(row) : -1;
    const isInside = parent >= 0 && rows.end[parent] > rows.start[row];
    const lowest = isInside ? (laneOf.get(parent) ?? -1) + 1 : 0;
    lanes[i] = free.take(rows.start[row], rows.end[row], lowest);
    if (underParents) laneOf.set(row, lanes[i]);
  }
  return lanes;
}

/** Rows in time order, which can overlap, and a quick way to those at a time. */
class Lane {
  /** @type {Float64Array | undefined} */
  #reach;

  /**
   * @param {Rows} rows
   * @param {Int32Array} list
   */
  constructor(rows, list) {
    this.rows = rows;
    this.list = list;
  }

  /** The latest end up to each place in the list. */
  get reach() {
    if (this.#reach) return this.#reach;
    const { list } = this;
    const { end } = this.rows;
    const reach = (this.#reach = new Float64Array(list.length));
    for (let i = 0, latest = -Infinity; i < list.length; i++) {
      reach[i] = latest = Math.max(latest, end[list[i]]);
    }
    return reach;
  }

  /**
   * @param {number} time
   * @param {number} [from]
   * @returns {number} The first place from `from` on whose row lasts beyond `time`.
   */
  placeAfter(time, from = 0) {
    return firstAbove(this.reach, time, from);
  }

  /**
   * @param {number} row
   * @returns {number} -1 if it is not in this lane.
   */
  placeOf(row) {
    const at = firstAbove(this.list, row - 1, 0);
    return this.list[at] === row ? at : -1;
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

module.exports = { Lane, firstAbove, packLanes };
