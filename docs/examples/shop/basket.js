'use strict';

const VOUCHER_CENTS = 5000;

/**
 * A voucher pays for any items that cost no more than it is worth. To find the best, this tries
 * every choice, so each further item doubles its time.
 */
function priceBasket(prices) {
  let best = 0;
  for (let choice = 0; choice < 2 ** prices.length; choice++) {
    let cents = 0;
    for (let item = 0; item < prices.length && cents <= VOUCHER_CENTS; item++) {
      cents += ((choice >> item) & 1) * prices[item];
    }
    if (cents <= VOUCHER_CENTS && cents > best) best = cents;
  }
  return prices.reduce((sum, price) => sum + price, 0) - best;
}

module.exports = { priceBasket };
