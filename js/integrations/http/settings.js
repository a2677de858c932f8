'use strict';

// HITRACE_IGNORE, HITRACE_FAIL_STATUS and HITRACE_PATHS.

const { isSwitchedOn, listSetting } = require('../../support/settings');
const { warnOnce } = require('../../support/warn');

/**
 * @param {string} variable
 * @param {string} entry
 * @param {string} expected
 * @returns {[]}
 */
function refuse(variable, entry, expected) {
  warnOnce(`${variable} ${entry}`, `ignoring "${entry}" in ${variable}: expected ${expected}`);
  return [];
}

/**
 * Not a regular expression, which a client could make backtrack.
 *
 * @param {string[]} parts A pattern, split at each `*`.
 * @param {string} path
 */
function matches(parts, path) {
  if (parts.length === 1) return path === parts[0] || path === `${parts[0]}/`;
  if (!path.startsWith(parts[0])) return false;
  let at = parts[0].length;
  for (const part of parts.slice(1, -1)) {
    at = path.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  const last = parts[parts.length - 1];
  return path.length - last.length >= at && path.endsWith(last);
}

const ignored = listSetting('HITRACE_IGNORE').flatMap((entry) => {
  if (/[?#|]|:\//.test(entry)) {
    return refuse('HITRACE_IGNORE', entry, 'paths with no query, as in /healthz,/static/*');
  }
  const path = /^[/*]/.test(entry) ? entry : `/${entry}`;
  return [path.replace(/(?<=.)\/$/, '').split('*')];
});

const failing = listSetting('HITRACE_FAIL_STATUS').flatMap((entry) => {
  const range = entry.replace(/^([1-5])xx$/i, (_, digit) => `${digit}00-${digit}99`);
  const [, first, last = first] = /^([1-9]\d\d)(?: *[-–] *([1-9]\d\d))?$/.exec(range) ?? [];
  if (first <= last) return [[Number(first), Number(last)]];
  return refuse('HITRACE_FAIL_STATUS', entry, 'a status or a range, such as 429, 500-599 or 5xx');
});

/** @param {string | undefined} path */
const isIgnored = (path) =>
  ignored.length > 0 && path !== undefined && ignored.some((parts) => matches(parts, path));

/**
 * @param {number} status
 * @param {number} firstFailure The least status that fails by default.
 */
function isFailure(status, firstFailure) {
  if (failing.length === 0) return status >= firstFailure;
  return failing.some(([first, last]) => status >= first && status <= last);
}

module.exports = { isFailure, isIgnored, recordsPaths: isSwitchedOn('HITRACE_PATHS'), refuse };
