'use strict';

// The web frameworks, by their names in HITRACE_DISABLE. Express, Koa and Next.js are not here:
// http/server.js finds those through their apps and requests.

/** @type {Record<string, import('../libraries/list').Library>} */
const FRAMEWORKS = {
  fastify: { load: () => require('./fastify'), channels: ['fastify.initialization'] },
  hapi: { load: () => require('./hapi'), packages: { '@hapi/hapi': [20, 21] } },
  hono: {
    load: () => require('./hono'),
    packages: { hono: [4, 5] },
    esModules: ['smart', 'pattern'].map((kind) => ({
      package: 'hono',
      file: `dist/router/${kind}-router/router.js`,
      majors: [4, 5],
    })),
  },
};

module.exports = { FRAMEWORKS };
