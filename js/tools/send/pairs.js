'use strict';

/** @param {string} text Kept as it is if it is not percent-encoded. */
function percentDecode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/**
 * Reads `key=value,key=value`, as OpenTelemetry's variables have it.
 *
 * @param {string} [text]
 * @returns {[string, string][]} The key is empty for an entry that has none.
 */
function parsePairs(text = '') {
  const entries = text.split(',').filter((entry) => entry.trim() !== '');
  return entries.map((entry) => {
    const at = entry.indexOf('=');
    const key = entry.slice(0, Math.max(at, 0));
    return [percentDecode(key.trim()), percentDecode(entry.slice(at + 1).trim())];
  });
}

module.exports = { parsePairs, percentDecode };
