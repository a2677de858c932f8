'use strict';

// HITRACE_DISABLE.

const { listSetting } = require('../../support/settings');
const { warnOnce } = require('../../support/warn');
const { LIBRARIES } = require('./list');

/** These have no row in the list: the HTTP integration finds them through their requests. */
const FOUND_BY_HTTP = ['express', 'koa', 'next'];

/** @param {string} typed An integration's name, or that of one of its packages. */
function nameOf(typed) {
  const name = typed.toLowerCase().replace(/^@opentelemetry\/instrumentation-/, '');
  const isOfPackage = (/** @type {string} */ key) => LIBRARIES[key].packages?.[name] !== undefined;
  return Object.keys(LIBRARIES).find(isOfPackage) ?? name;
}

const disabled = new Set(listSetting('HITRACE_DISABLE').map(nameOf));

/** @param {string[]} otherNames Those of the app's OpenTelemetry instrumentations. */
function warnOfUnknownNames(otherNames) {
  const known = [...new Set([...Object.keys(LIBRARIES), ...FOUND_BY_HTTP, ...otherNames])].sort();
  const unknown = [...disabled].filter((name) => !known.includes(name));
  if (unknown.length === 0) return;
  const expected = `expected some of ${known.join(', ')}`;
  warnOnce('HITRACE_DISABLE', `ignoring ${unknown.join(', ')} in HITRACE_DISABLE: ${expected}`);
}

/**
 * Whether the spans of an OpenTelemetry tracer would repeat our own slices of a database.
 *
 * @param {unknown} scope The tracer's name.
 */
function repeatsOurSlices(scope) {
  const pattern = /^@opentelemetry\/instrumentation-(pg|mysql2|ioredis|redis|mongodb)(-4)?$/;
  const name = typeof scope === 'string' ? pattern.exec(scope)?.[1] : undefined;
  return name !== undefined && !disabled.has(name);
}

module.exports = { disabled, repeatsOurSlices, warnOfUnknownNames };
