'use strict';

// Stands in for the addon: the gate stays shut, and every function does nothing.

/** @type {Record<string | symbol, unknown>} */
const members = { shared: new ArrayBuffer(256), gate: new ArrayBuffer(4) };
const doNothing = () => undefined;

module.exports = new Proxy(members, { get: (_, name) => members[name] ?? doNothing });
