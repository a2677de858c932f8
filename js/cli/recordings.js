'use strict';

const messages = require('./messages');

/** @param {any} reader */
function reportProblems(reader) {
  if (reader.handle) return messages.reportProblems(reader);
  /** @type {{ code: string, message: string }[]} */
  const problems = reader.problems();
  for (const { message } of problems) messages.say(message);
  return problems.every(({ code }) => /DUPLICATE|LIMIT/.test(code)) ? 0 : 1;
}

module.exports = { reportLosses: messages.reportLosses, reportProblems };
