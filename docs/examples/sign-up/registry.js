'use strict';

// Runs in a forked child: gives each name a number.

const numbers = new Map();

process.on('message', ({ name }) => {
  if (!numbers.has(name)) numbers.set(name, numbers.size + 1);
  process.send({ name, number: numbers.get(name) });
});
