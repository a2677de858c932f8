'use strict';

// hapi 20 and 21.

const { replace } = require('../patch');
const { incomingOf, noteError } = require('./request');

/** @param {{ prototype: object }} Request */
function patchRequests({ prototype }) {
  replace(
    prototype,
    '_lookup',
    (lookUp) =>
      function () {
        lookUp.call(this);
        // Its own routes, such as the one for "not found", match every path.
        if (this.route.method !== '_special') incomingOf(this.raw.req)?.setRoute(this.route.path);
      },
  );
  replace(
    prototype,
    '_setResponse',
    (setResponse) =>
      function (response) {
        if (response?.isBoom) noteError(this.raw.req, response);
        return setResponse.call(this, response);
      },
  );
  replace(
    prototype,
    '_execute',
    (execute) =>
      function () {
        return execute.call(this).finally(() => incomingOf(this.raw.req)?.finishHandling());
      },
  );
}

module.exports = { modules: { '@hapi/hapi/lib/request.js': patchRequests } };
