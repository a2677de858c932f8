'use strict';

// HITRACE_PROPAGATE: the hosts that get our headers.

const { warnOnce } = require('../../support/warn');

const NAME_OR_IPV4 = /^(\*\.)?[\w-]+(\.[\w-]+)*$/;
const IPV6 = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/;

/** @param {string} host */
const normalise = (host) => host.toLowerCase().replace(/^\[(.*)\]$|\.$/, '$1');

/**
 * @param {string} setting
 * @returns {(host: string) => boolean}
 */
function parseHosts(setting) {
  const entries = setting.split(',').map((entry) => normalise(entry.trim()));
  if (setting.trim() === '' || entries.includes('*')) return () => true;

  const patterns = entries.filter((entry) => {
    if (entry === '' || entry === 'off') return false;
    if (NAME_OR_IPV4.test(entry) || IPV6.test(entry)) return true;
    warnOnce(
      `HITRACE_PROPAGATE ${entry}`,
      `ignoring "${entry}" in HITRACE_PROPAGATE: expected a host with no scheme or port, ` +
        'such as api.internal, *.example.com or 10.0.0.7',
    );
    return false;
  });
  const names = new Set(patterns);
  const suffixes = patterns.filter((entry) => entry[0] === '*').map((entry) => entry.slice(1));
  return (host) => {
    const name = normalise(host);
    return names.has(name) || suffixes.some((suffix) => name.endsWith(suffix));
  };
}

module.exports = { mayPropagateTo: parseHosts(process.env.HITRACE_PROPAGATE ?? '') };
