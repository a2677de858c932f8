#!/usr/bin/env node
'use strict';

const { parseArgs } = require('node:util');

const { printable } = require('../reader/wording');
const { COMMANDS, loadCommand } = require('./command-list');
const { UsageError } = require('./errors');
const { commandHelp, mainHelp } = require('./help');
const { say } = require('./messages');
const { writeOutput } = require('./output');

/**
 * @typedef {object} Option
 * @property {'string' | 'boolean'} type
 * @property {string} help
 * @property {string} [short]
 * @property {string} [value] What help calls its value, such as FILE.
 * @property {boolean} [multiple]
 *
 * @typedef {object} Arguments
 * @property {Record<string, any>} values The options, by their long names.
 * @property {string[]} positionals
 * @property {string[]} args Everything after the command's name, as typed.
 *
 * @typedef {object} Command What a file in commands/ exports.
 * @property {string} summary One line for `hitrace --help`.
 * @property {string} usage Such as `hitrace export [DIR...] [options]`.
 * @property {string} [details] Ends the command's help.
 * @property {Record<string, Option>} options
 * @property {boolean} [takesCommand] Options end at the first positional.
 * @property {boolean} [parsesItself] It gets only `args`; `options` is for help.
 * @property {(args: Arguments) => Promise<number | void> | number | void} run Gives the exit
 *   status. It throws a UsageError for status 2, and an error with a `code` for status 1.
 */

/** @type {Option} */
const HELP = { type: 'boolean', short: 'h', help: 'Show this help' };

/** OpenHarmony's command has no subcommands: it starts with a flag or a tag. */
const isCapture = (/** @type {string[]} */ args) =>
  args[0].startsWith('-') ||
  args.some((arg) => /^(app|ohos|-t|--time|--trace_[a-z_]+)$/.test(arg));

/**
 * @param {Command} command
 * @param {string[]} args
 * @returns {Arguments}
 */
function parse(command, args) {
  if (command.parsesItself) {
    const help = args.includes('--help') || args.includes('-h');
    return { values: { help }, positionals: [], args };
  }
  /** @type {Record<string, Option>} */
  const options = { ...command.options, help: HELP };
  const { tokens } = parseArgs({ args, options, strict: false, tokens: true });
  const first = command.takesCommand ? tokens.find(({ kind }) => kind !== 'option') : undefined;
  const end = first?.index ?? args.length;
  for (const token of tokens) {
    if (token.kind === 'option' && token.index < end && !Object.hasOwn(options, token.name)) {
      throw new UsageError(`unknown option ${token.rawName}`);
    }
  }
  try {
    const own = parseArgs({ args: args.slice(0, end), options, allowPositionals: true });
    const rest = args.slice(first?.kind === 'option-terminator' ? end + 1 : end);
    return { values: own.values, positionals: [...own.positionals, ...rest], args };
  } catch (error) {
    throw new UsageError(/** @type {Error} */ (error).message);
  }
}

/**
 * @param {string} name
 * @param {string[]} args
 */
async function runCommand(name, args) {
  const command = loadCommand(name);
  try {
    const parsed = parse(command, args);
    if (!parsed.values.help) return await command.run(parsed);
    await writeOutput([commandHelp(command, HELP)]);
    return 0;
  } catch (error) {
    if (error instanceof UsageError) error.helpCommand = `hitrace ${name} --help`;
    throw error;
  }
}

/** @param {string[]} args */
async function dispatch(args) {
  const [first, ...rest] = args;
  if (first === undefined) {
    process.stderr.write(mainHelp());
    return 2;
  }
  if (COMMANDS.includes(first)) return runCommand(first, rest);
  if (first === 'help' && COMMANDS.includes(rest[0])) return runCommand(rest[0], ['--help']);
  if (['help', '--help', '-h'].includes(first)) {
    await writeOutput([mainHelp()]);
    return 0;
  }
  if (['--version', '-v', '-V'].includes(first)) {
    await writeOutput([`${require('../../package.json').version}\n`]);
    return 0;
  }
  if (isCapture(args)) return runCommand('capture', args);
  throw new UsageError(`unknown command "${first}"; the commands are ${COMMANDS.join(', ')}`);
}

/**
 * @param {any} error
 * @returns {number} The exit status.
 */
function explain(error) {
  // An error with no code is our own bug, and its stack belongs in the report.
  const text = error?.code ? error.message : (error?.stack ?? error);
  for (const line of String(text).split('\n')) say(line);
  if (!(error instanceof UsageError)) return 1;
  process.stderr.write(`Try '${printable(error.helpCommand)}'.\n`);
  return 2;
}

// With stderr closed there is nobody left to tell.
process.stderr.on('error', () => {});

dispatch(process.argv.slice(2))
  .catch(explain)
  .then((status) => {
    process.exitCode = status ?? 0;
  });
