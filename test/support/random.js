'use strict';

/** Random choices that follow from `seed`, a 32-bit integer. */
function seededRandom(seed) {
  let state = seed;
  const below = (limit) => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) % limit;
  };
  return { below, pick: (items) => items[below(items.length)] };
}

module.exports = { seededRandom };
