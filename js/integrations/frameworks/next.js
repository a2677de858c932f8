'use strict';

// Next.js keeps what it knows of a request under a registered symbol, so nothing is patched.

const META = Symbol.for('NextInternalRequestMeta');

/**
 * @param {any} request
 * @returns {unknown} As in '/shop/[id]'.
 */
const nextRouteOf = (request) => request[META]?.match?.definition?.pathname;

module.exports = { nextRouteOf };
