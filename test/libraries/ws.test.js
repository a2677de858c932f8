'use strict';

const assert = require('node:assert/strict');
const { VERSIONS } = require('../support/libraries');
const { testLibrary } = require('../support/library-runs');

for (const version of VERSIONS) {
  testLibrary({
    ...{ names: ['ws'], version, workload: 'ws.js' },
    // The first request's handshake.
    ignore: ({ attributes }) => attributes?.['http.request.method'] !== undefined,
    expected: () => [],
    check({ slices, stderr, chains, results }) {
      const messages = slices.filter(({ name }) => name === 'process websocket');
      const ids = messages.map(({ chainId }) => chainId.toString(16));
      assert.equal(new Set([...ids, ...chains]).size, 100);
      const seen = stderr.trim().split('\n').sort();
      assert.deepEqual(seen, ids.map((id) => `message ${id} ${id}`).sort());
      assert.ok(messages.every(({ kind, duration }) => kind === 'consumer' && duration > 15e6));
      assert.deepEqual(
        messages.flatMap(({ error }) => error ?? []),
        ['Error: bad message'],
      );
      assert.deepEqual(results.at(-1), ['bad message']);
    },
  });
}
