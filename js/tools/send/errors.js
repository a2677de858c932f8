'use strict';

/** Sending cannot start or go on. The message never has a header value or a password. */
class SendError extends Error {
  code = 'ERR_HITRACE_SEND';
}

module.exports = { SendError };
