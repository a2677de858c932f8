'use strict';

// Makes accounts, with a pool of workers, a child process and a native addon.

const { fork } = require('node:child_process');
const bcrypt = require('bcrypt');
const { Piscina } = require('piscina');
const { serve } = require('./serve');

const filename = require.resolve('./avatar');
const avatars = new Piscina({ filename, minThreads: 2, maxThreads: 2 });
const registry = fork(require.resolve('./registry'));

const waiting = new Map();
registry.on('message', ({ name, number }) => {
  waiting.get(name)(number);
  waiting.delete(name);
});

function register(name) {
  registry.send({ name });
  return new Promise((resolve) => waiting.set(name, resolve));
}

async function makeAccount({ name, password, role }) {
  const avatar = await avatars.run(name);
  const number = await register(name);
  // The cost is an exponent: an admin's hash takes 1,024 times as long.
  const hash = await bcrypt.hash(password, bcrypt.genSaltSync(role === 'admin' ? 14 : 4));
  return { number, avatar, cost: bcrypt.getRounds(hash) };
}

serve(makeAccount, () => {
  registry.disconnect();
  avatars.close();
});
