'use strict';

// A few busy seconds in the shop.

const BIG_CART = 10;
const SOLD_OUT_CART = 11;

const range = (count) => Array.from({ length: count }, (_, index) => index + 1);

/** Resolves to the number of requests. */
async function visit(shop) {
  let count = 0;
  async function ask(path, options) {
    count++;
    await (await fetch(shop + path, options)).arrayBuffer();
  }
  const headers = { 'content-type': 'application/json' };
  const checkOut = (cart) =>
    ask('/checkout', { method: 'POST', headers, body: JSON.stringify({ cart }) });

  async function browse(cart) {
    for (const product of range(14)) {
      await ask(`/products/${product}`);
      await ask(`/cart/${cart}`);
    }
    await checkOut(cart);
  }
  await Promise.all(range(3).map(browse));

  // Two customers look at their carts while a third pays for a big one.
  await Promise.all([ask('/cart/1'), ask('/cart/2'), checkOut(BIG_CART)]);

  // Four sales reports take every connection, and then customers arrive.
  const reports = range(4).map(() => ask('/sales'));
  await require('node:timers/promises').setTimeout(30);
  await Promise.all([...reports, ...range(5).map((product) => ask(`/products/${product}`))]);

  await checkOut(SOLD_OUT_CART);
  return count;
}

module.exports = { visit };
