'use strict';

// Works out where and how to send, from options and OpenTelemetry's variables.

const fs = require('node:fs');
const { validateHeaderName, validateHeaderValue } = require('node:http');

const { show } = require('../../support/warn');
const { SendError } = require('./errors');
const { parsePairs, percentDecode } = require('./pairs');
const { pathOf, setting } = require('./variables');

/**
 * @typedef {object} Destination
 * @property {'protobuf' | 'json' | 'zipkin'} encoding
 * @property {URL} url Without a user or password.
 * @property {string} label The URL for messages. It lacks the query, which can hold a key.
 * @property {Record<string, string>} headers
 * @property {string[]} secrets What a server's words must not repeat to us, longest first.
 * @property {boolean} gzip
 * @property {number} timeoutMs For one request.
 * @property {number} batchSpans
 * @property {{ ca?: Buffer, cert?: Buffer, key?: Buffer }} tls
 *
 * @typedef {import('./variables').Setting} Setting
 * @typedef {(message: string) => void} Warn
 * @typedef {{ otlp?: string, zipkin?: string, json?: boolean, gzip?: boolean }} Options
 */

const OTLP_PATH = '/v1/traces';
const ZIPKIN_PATH = '/api/v2/spans';
const PROTOCOLS = ['http/protobuf', 'http/json', 'grpc'];
const DEFAULT_TIMEOUT_MS = 10_000;
const DEFAULT_BATCH_SPANS = 2048;
const LARGEST_NUMBER = 2 ** 31 - 1;

/** @param {string} suffix */
function otlpSetting(suffix) {
  return setting(`OTEL_EXPORTER_OTLP_TRACES_${suffix}`) ?? setting(`OTEL_EXPORTER_OTLP_${suffix}`);
}

/**
 * OpenTelemetry's specification has a malformed value ignored, with a warning.
 *
 * @template T
 * @param {Setting} found
 * @param {string} expected
 * @param {T} fallback
 * @param {Warn} warn
 */
function ignore({ name, value }, expected, fallback, warn) {
  warn(`${name} must be ${expected}, not ${show(value)}; using ${fallback}`);
  return fallback;
}

/**
 * @param {Setting | undefined} found
 * @param {number} least
 * @param {number} fallback
 * @param {Warn} warn
 */
function wholeNumber(found, least, fallback, warn) {
  if (found === undefined) return fallback;
  if (/^\d+$/.test(found.value) && Number(found.value) >= least) {
    return Math.min(Number(found.value), LARGEST_NUMBER);
  }
  return ignore(found, `a whole number from ${least}`, fallback, warn);
}

/**
 * @param {Setting | undefined} found
 * @param {string[]} choices The first is the default.
 * @param {Warn} warn
 */
function oneOf(found, choices, warn) {
  const value = found?.value.toLowerCase() ?? choices[0];
  if (found === undefined || choices.includes(value)) return value;
  return ignore(found, choices.join(' or '), choices[0], warn);
}

/** @param {Setting | undefined} found */
function readPem(found) {
  if (found === undefined) return undefined;
  let pem;
  try {
    pem = fs.readFileSync(pathOf(found));
  } catch (error) {
    // The value is left out, in case it is the key itself and not its path.
    const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
    throw new SendError(`cannot read the file that ${found.name} names (${code ?? message})`);
  }
  if (!pem.includes('-----BEGIN ')) throw new SendError(`${found.name} must name a PEM file`);
  return pem;
}

/**
 * @param {Setting} found
 * @param {string} [defaultPath] For a URL that has no path.
 */
function parseUrl({ name, value }, defaultPath) {
  const url = URL.canParse(value) ? new URL(value) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw new SendError(`${name} takes a URL that starts with http:// or https://`);
  }
  if (url.pathname === '/' && defaultPath) url.pathname = defaultPath;
  return url;
}

/** @param {string | undefined} option */
function otlpUrl(option) {
  if (option !== undefined) return parseUrl({ name: '--otlp', value: option }, OTLP_PATH);
  const found = otlpSetting('ENDPOINT');
  if (found === undefined) {
    throw new SendError('say where to: --otlp URL, --zipkin URL or OTEL_EXPORTER_OTLP_ENDPOINT');
  }
  const url = parseUrl(found);
  if (!found.name.includes('TRACES')) url.pathname = url.pathname.replace(/\/?$/, OTLP_PATH);
  return url;
}

/**
 * @param {Setting | undefined} found
 * @param {Warn} warn
 */
function parseHeaders(found, warn) {
  const pairs = parsePairs(found?.value).flatMap(([name, value], index) => {
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    } catch {
      const entry = `entry ${index + 1} of ${found?.name}`;
      warn(`${entry} is not a valid name=value header; leaving it out`);
      return [];
    }
    return [[name.toLowerCase(), value]];
  });
  return /** @type {Record<string, string>} */ (Object.fromEntries(pairs));
}

/**
 * Moves the URL's user and password into a header.
 *
 * @param {URL} url
 * @param {Record<string, string>} headers
 */
function withCredentials(url, headers) {
  const login = [url.username, url.password].map(percentDecode);
  if (url.username || url.password) {
    headers.authorization ??= `Basic ${Buffer.from(login.join(':')).toString('base64')}`;
  }
  url.username = url.password = '';
  // A server can quote a token without the "Bearer" before it, or a query as it was sent.
  const values = [...Object.values(headers), ...login, ...url.searchParams.values()];
  const forms = values.flatMap((value) => [value, value.replace(/^\S+\s+/, '')]);
  const secrets = [...forms, url.search.slice(1)].filter(Boolean);
  secrets.sort((a, b) => b.length - a.length);
  return { url, label: url.origin + url.pathname, headers, secrets };
}

/**
 * @param {Setting | undefined} found
 * @param {Warn} warn
 */
function timeoutOf(found, warn) {
  // The specification has 0 for no limit.
  return wholeNumber(found, 0, DEFAULT_TIMEOUT_MS, warn) || LARGEST_NUMBER;
}

/**
 * @param {Options} options
 * @param {Warn} warn
 * @returns {Destination}
 * @throws {SendError}
 */
function findDestination({ otlp, zipkin, json = false, gzip = false }, warn) {
  const batchSize = setting('OTEL_BSP_MAX_EXPORT_BATCH_SIZE');
  const batchSpans = wholeNumber(batchSize, 1, DEFAULT_BATCH_SPANS, warn);
  if (zipkin !== undefined) {
    if (otlp !== undefined) throw new SendError('give --otlp or --zipkin, not both');
    // OTLP's variables are for another server, which is not to share its keys with this one.
    return {
      ...withCredentials(parseUrl({ name: '--zipkin', value: zipkin }, ZIPKIN_PATH), {}),
      encoding: 'zipkin',
      gzip,
      timeoutMs: timeoutOf(setting('OTEL_EXPORTER_ZIPKIN_TIMEOUT'), warn),
      batchSpans,
      tls: {},
    };
  }
  const protocol = json ? 'http/json' : oneOf(otlpSetting('PROTOCOL'), PROTOCOLS, warn);
  // A URL given here is for HTTP, whatever the app's own exporter has been told.
  if (protocol === 'grpc' && otlp === undefined) {
    const { name } = /** @type {Setting} */ (otlpSetting('PROTOCOL'));
    throw new SendError(`${name} must be http/protobuf or http/json, not "grpc"`);
  }
  return {
    ...withCredentials(otlpUrl(otlp), parseHeaders(otlpSetting('HEADERS'), warn)),
    encoding: protocol === 'http/json' ? 'json' : 'protobuf',
    gzip: gzip || oneOf(otlpSetting('COMPRESSION'), ['none', 'gzip'], warn) === 'gzip',
    timeoutMs: timeoutOf(otlpSetting('TIMEOUT'), warn),
    batchSpans,
    tls: {
      ca: readPem(otlpSetting('CERTIFICATE')),
      cert: readPem(otlpSetting('CLIENT_CERTIFICATE')),
      key: readPem(otlpSetting('CLIENT_KEY')),
    },
  };
}

module.exports = { findDestination };
