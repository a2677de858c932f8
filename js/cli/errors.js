'use strict';

/** The command line is wrong: exit status 2. */
class UsageError extends Error {
  code = 'ERR_HITRACE_USAGE';
}

/** The command could not do its job: exit status 1, with the message and no stack. */
class CommandError extends Error {
  code = 'ERR_HITRACE_COMMAND';
}

/**
 * @param {any} error From a system call.
 * @returns {string} Such as "no such file or directory".
 */
function causeOf(error) {
  return require('node:util').getSystemErrorMap().get(error.errno)?.[1] ?? error.message;
}

module.exports = { UsageError, CommandError, causeOf };
