'use strict';

/** Each is a file in commands/, in the order of use. */
const COMMANDS = ['record', 'report', 'chain', 'view', 'export', 'send', 'capture', 'config'];

/**
 * @param {string} name One of `COMMANDS`.
 * @returns {import('./main').Command}
 */
const loadCommand = (name) => require(`./commands/${name}`);

module.exports = { COMMANDS, loadCommand };
