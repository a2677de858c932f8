'use strict';

// The resolve hook. It may run on Node's loader thread, so it loads no more of hitrace.

const path = require('node:path');
const { pathToFileURL } = require('node:url');

const FILES = new Map([
  ['@kit.PerformanceAnalysisKit', 'kit.js'],
  ['@ohos.base', 'base.js'],
  ['@ohos.bytrace', 'bytrace.js'],
  ['@ohos.hiAppEvent', 'legacy-app-event.js'],
  ['@ohos.hiTraceChain', 'chain.js'],
  ['@ohos.hiTraceMeter', 'meter.js'],
  ['@ohos.hilog', 'hilog.js'],
  ['@ohos.hiviewdfx.hiAppEvent', 'app-event.js'],
]);

/** @param {string} specifier */
function fileOf(specifier) {
  const name = FILES.get(specifier);
  return name === undefined ? undefined : path.join(__dirname, name);
}

/**
 * @param {string} specifier
 * @param {object} context
 * @param {(specifier: string, context: object) => unknown} nextResolve
 */
function resolve(specifier, context, nextResolve) {
  const file = fileOf(specifier);
  if (file === undefined) return nextResolve(specifier, context);
  return { url: pathToFileURL(file).href, format: 'commonjs', shortCircuit: true };
}

module.exports = { fileOf, resolve };
