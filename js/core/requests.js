'use strict';

// Asks things of the core. The constants are those of native/core/js/request_actions.h and
// native/common/format.h.

const { addon } = require('./binding');
const { takeChange } = require('./calls');
const { Field, Tag, clearFields, memory, putFields, putOneField } = require('../support/fields');
const { numberOfKey, numberOfName, numberOfStart } = require('./names');
const { words, number, NAME, OPERAND, REQUEST } = require('./shared');

const performInCore = addon.perform;
// The inert addon makes no function.
const performInCoreWith = addon.createPerformWith(memory) ?? performInCore;

function perform() {
  performInCore();
  takeChange();
}

/** @param {string} [name] */
function performWith(name) {
  if (name === undefined) performInCoreWith();
  else performInCoreWith(name);
  takeChange();
}

/** @param {string} name */
function performWithOnly(name) {
  clearFields();
  performWith(name);
}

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
  ANNOTATE: 11,
  OPEN_ASIDE: 12,
  SET_ATTRIBUTE: 13,
  END: 16,
  BEGIN: 17,
  ASYNC_BEGIN: 18,
  ASYNC_END: 19,
  COUNTER: 20,
});

/** @typedef {import('../support/fields').Fields} Fields */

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
  else performWithOnly(name);
}

/**
 * Makes a request with the fields that have been laid out.
 *
 * @param {number} code
 * @param {string} name
 */
function requestLaidOut(code, name) {
  const numbered = name === '' ? 0 : numberOfName(name);
  words[REQUEST] = code;
  words[NAME] = numbered;
  if (numbered !== 0 || name === '') performWith();
  else performWith(name);
}

/**
 * The same with no name, for a request that brings its own context and so never looks at the id.
 *
 * @param {number} code
 */
function requestAside(code) {
  words[REQUEST] = code;
  words[NAME] = 0;
  performInCoreWith();
}

/**
 * Sets the commonest kinds of attribute, with the key as a numbered name.
 *
 * @param {number} taskId The slice's.
 * @param {string} key
 * @param {unknown} value
 * @returns {boolean} False if they have to be laid out.
 */
function requestAttribute(taskId, key, value) {
  const numbered = numberOfKey(key);
  if (numbered === 0) return false;
  words[NAME] = numbered;
  number[0] = taskId;
  if (typeof value === 'string') {
    putOneField(Tag.STRING, value);
    words[REQUEST] = Action.SET_ATTRIBUTE | (Tag.STRING << 16);
    performInCoreWith();
    return true;
  }
  if (typeof value === 'boolean') {
    words[REQUEST] = Action.SET_ATTRIBUTE | (value ? 1 << 8 : 0) | (Tag.BOOL << 16);
  } else if (typeof value === 'number' && (value | 0) === value) {
    words[OPERAND] = value;
    words[REQUEST] = Action.SET_ATTRIBUTE | (Tag.INTEGER << 16);
  } else {
    return false;
  }
  performInCore();
  return true;
}

/**
 * @param {number} code
 * @param {string} name
 * @param {Fields} fields Few enough for one record.
 */
function requestWithFields(code, name, fields) {
  putFields(fields, 0);
  requestLaidOut(code, name);
}

module.exports = {
  Action,
  Field,
  request,
  requestAside,
  requestAttribute,
  requestLaidOut,
  requestNamed,
  requestWithFields,
};
