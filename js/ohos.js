'use strict';

// `hitrace/ohos`: makes OpenHarmony's module names resolve, for `import` and for `require`.

const Module = /** @type {any} */ (require('node:module'));
const { pathToFileURL } = require('node:url');
const { fileOf, resolve } = require('./api/ohos/resolve');
const { perThread } = require('./support/per-thread');

perThread('ohos', () => {
  // `register` needs a thread of its own, and later releases of Node deprecate it.
  if (Module.registerHooks !== undefined) Module.registerHooks({ resolve });
  else Module.register(pathToFileURL(require.resolve('./api/ohos/resolve')));

  // The hooks miss `require` on some releases, and `require.resolve` on more.
  const resolveFilename = Module._resolveFilename;
  /** @type {(this: unknown, request: string, ...rest: unknown[]) => string} */
  Module._resolveFilename = function (request, ...rest) {
    return fileOf(request) ?? resolveFilename.call(this, request, ...rest);
  };
});
