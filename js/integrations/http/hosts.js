'use strict';

// HITRACE_PROPAGATE: the hosts that get our headers.

const { listSetting } = require('../../support/settings');
const { refuse } = require('./settings');

const EVERY_HOST = /^(\*|all|on|true|yes|1)$/;
const NO_HOST = /^(none|off|false|no|0)$/;
const NAME_OR_IPV4 = /^(\*\.)?[\w-]+(\.[\w-]+)*$/;
const IPV6 = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/;

/** @param {string} host */
const normalise = (host) => host.toLowerCase().replace(/^\[(.*)\]$|\.$/, '$1');

/**
 * @param {string[]} list
 * @returns {(host: string) => boolean}
 */
function parseHosts(list) {
  const entries = list.map(normalise);
  if (entries.length === 0 || entries.some((entry) => EVERY_HOST.test(entry))) return () => true;

  const patterns = entries.filter((entry) => {
    if (NO_HOST.test(entry)) return false;
    if (NAME_OR_IPV4.test(entry) || IPV6.test(entry)) return true;
    const examples = 'api.internal, *.example.com or 10.0.0.7';
    refuse('HITRACE_PROPAGATE', entry, `a host with no scheme or port, such as ${examples}`);
    return false;
  });
  const names = new Set(patterns);
  const suffixes = patterns.filter((entry) => entry[0] === '*').map((entry) => entry.slice(1));
  return (host) => {
    const name = normalise(host);
    return names.has(name) || suffixes.some((suffix) => name.endsWith(suffix));
  };
}

module.exports = { mayPropagateTo: parseHosts(listSetting('HITRACE_PROPAGATE')) };
