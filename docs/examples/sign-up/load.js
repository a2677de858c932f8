'use strict';

// Signs up 200 users at once, at the gateway whose URL is its argument. One is an admin.

const { post } = require('./serve');

const USERS = 200;
const ADMIN = 137;

function signUpAll(gateway) {
  return Promise.all(
    Array.from({ length: USERS }, (_, index) =>
      post(`${gateway}/signup`, {
        name: `user${index}`,
        password: `password of user ${index}`,
        role: index === ADMIN ? 'admin' : 'member',
      }),
    ),
  );
}

if (require.main === module) signUpAll(process.argv[2]);

module.exports = { signUpAll };
