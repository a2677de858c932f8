'use strict';

const { version } = require('../../../package.json');
const { parsePairs } = require('./pairs');
const { setting } = require('./variables');

/**
 * @typedef {object} TracedProcess
 * @property {number} pid
 * @property {bigint} key
 * @property {string} name
 * @property {string} host
 * @property {boolean} isNode
 * @property {string} service Its OTEL_SERVICE_NAME.
 * @property {string} resourceAttributes Its OTEL_RESOURCE_ATTRIBUTES.
 */

/**
 * The traced process's variables override the sender's, which override our defaults.
 *
 * @param {TracedProcess} traced
 * @returns {(string | number)[]} Keys and values in turn, starting with service.name.
 */
function describeResource(traced) {
  /** @type {[string, string | number | undefined][]} */
  const pairs = [
    ['service.name', `unknown_service:${traced.name}`],
    ['service.instance.id', traced.key.toString(16).padStart(16, '0')],
    ['host.name', traced.host],
    ['process.pid', traced.pid],
    ['process.executable.name', traced.name],
    ['telemetry.sdk.language', traced.isNode ? 'nodejs' : 'cpp'],
    ['telemetry.sdk.name', 'hitrace'],
    ['telemetry.sdk.version', version],
    ...parsePairs(setting('OTEL_RESOURCE_ATTRIBUTES')?.value),
    ['service.name', setting('OTEL_SERVICE_NAME')?.value],
    ...parsePairs(traced.resourceAttributes),
    ['service.name', traced.service],
  ];
  const set = pairs.filter(([key, value = '']) => key !== '' && value !== '');
  return /** @type {(string | number)[]} */ ([...new Map(set)].flat());
}

module.exports = { describeResource };
