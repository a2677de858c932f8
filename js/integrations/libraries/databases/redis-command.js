'use strict';

// What ioredis and node-redis share.

const { capture } = require('../../../context/current');
const { DatabaseCall, isRecording, openCommand } = require('./database');

/** What stands in a command's place can be anything, such as a whole line with its arguments. */
const COMMAND_NAME = /^[\w.]{1,32}/;

class RedisCall extends DatabaseCall {
  /** @type {DatabaseCall['close']} */
  close(slice, error) {
    // Clients answer this by sending the script.
    const lacksScript = /** @type {any} */ (error)?.message?.startsWith?.('NOSCRIPT');
    super.close(slice, lacksScript ? undefined : error);
  }
}

/** Outside a chain, commands are mostly handshakes and polls that block. */
const isWanted = () => isRecording() && capture().isValid;

/**
 * @param {unknown} command
 * @param {import('./database').Server} server
 */
function beginCommand(command, server) {
  const name = COMMAND_NAME.exec(String(command))?.[0].toLowerCase() ?? 'redis';
  return new RedisCall(openCommand('redis', server, name, 'db.operation.name', name.toUpperCase()));
}

/** @param {any} message From a diagnostics channel. */
function beginPublished({ command, database, serverAddress, serverPort }) {
  if (!isWanted()) return undefined;
  return beginCommand(command, { database, host: serverAddress, port: serverPort });
}

module.exports = { beginCommand, beginPublished, isWanted };
