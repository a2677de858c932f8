'use strict';

// Asks things of the core. The constants are those of native/core/js/request.h and
// native/common/format.h.

const { addon } = require('./binding');
const { numberOfName, numberOfStart } = require('./names');
const { words, REQUEST, NAME } = require('./shared');

const { perform, performWith } = addon;

const Action = Object.freeze({
  LOOK: 1,
  BEGIN_CHAIN: 2,
  END_CHAIN: 3,
  CREATE_SPAN: 4,
  TRACEPOINT: 5,
  OPEN_CHILD: 6,
  OPEN_RUN: 7,
  OPEN_IN: 8,
  CLOSE: 9,
  EXACT_COUNTER: 10,
  END: 16,
  BEGIN: 17,
  ASYNC_BEGIN: 18,
  ASYNC_END: 19,
  COUNTER: 20,
});

const Field = Object.freeze({ CATEGORY: 1, ARGS: 2, ERROR: 4, RENAME: 5, CANCELLED: 9 });

/**
 * Pairs of a Field or an attribute's name, and its value: a string or, for an
 * attribute, an integer. A pair whose value is undefined is left out. At most 16.
 *
 * @typedef {(string | number | undefined)[]} Fields
 */

/** @param {number} code An action, plus its flags << 8, plus its detail << 16. */
function request(code) {
  words[REQUEST] = code;
  words[NAME] = 0;
  perform();
}

/**
 * @param {number} code
 * @param {string} name
 */
function requestNamed(code, name) {
  const numbered = (code & 0xff) === Action.ASYNC_BEGIN ? numberOfStart(name) : numberOfName(name);
  words[REQUEST] = code;
  words[NAME] = numbered;
  if (numbered !== 0) perform();
  else performWith(name);
}

/**
 * @param {number} code
 * @param {string} name
 * @param {Fields} fields
 */
function requestWithFields(code, name, fields) {
  const numbered = numberOfName(name);
  words[REQUEST] = code;
  words[NAME] = numbered;
  performWith(numbered !== 0 ? undefined : name, ...fields);
}

module.exports = { Action, Field, request, requestNamed, requestWithFields };
