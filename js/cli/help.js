'use strict';

const { COMMANDS, loadCommand } = require('./command-list');

/** @param {string[][]} rows A term and its explanation. */
function twoColumns(rows) {
  const width = Math.max(...rows.map(([term]) => term.length));
  return rows.map(([term, text]) => `  ${term.padEnd(width)}  ${text}\n`).join('');
}

function mainHelp() {
  const rows = COMMANDS.map((name) => [name, loadCommand(name).summary]);
  return `Usage: hitrace COMMAND [options]

Commands:
${twoColumns(rows)}
Start with 'hitrace record -- node app.js'.
'hitrace COMMAND --help' explains a command, and 'hitrace --version' prints the version.
`;
}

/**
 * @param {import('./main').Command} command
 * @param {import('./main').Option} help
 */
function commandHelp({ usage, summary, options, details }, help) {
  const rows = Object.entries({ ...options, help }).map(([name, option]) => {
    const short = option.short ? `-${option.short},` : '   ';
    const value = option.type === 'string' ? ` ${option.value ?? 'VALUE'}` : '';
    return [`${short} --${name}${value}`, option.help];
  });
  const ending = details ? `\n${details.trimEnd()}\n` : '';
  return `Usage: ${usage}\n\n${summary}\n\nOptions:\n${twoColumns(rows)}${ending}`;
}

module.exports = { mainHelp, commandHelp, twoColumns };
