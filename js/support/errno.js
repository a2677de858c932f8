'use strict';

/**
 * @param {number} errno Negative, as the core gives it.
 * @returns {{ code: string, cause: string }} Such as ENOENT and "no such file or directory".
 */
function explainErrno(errno) {
  const known = require('node:util').getSystemErrorMap().get(errno);
  if (known !== undefined) return { code: known[0], cause: known[1] };
  // libuv has no name for some, such as EDQUOT.
  const names = Object.entries(require('node:os').constants.errno);
  const code = names.find(([, number]) => number === -errno)?.[0];
  return { code: code ?? 'EIO', cause: code ?? `error ${-errno}` };
}

module.exports = { explainErrno };
