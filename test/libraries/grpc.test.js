'use strict';

const assert = require('node:assert/strict');
const { VERSIONS } = require('../support/libraries');
const { testLibrary } = require('../support/library-runs');

const [ASK, LIST, TALK] = ['Ask', 'List', 'Talk'].map((name) => `shop.Shop/${name}`);
const statusOf = ({ attributes }) => attributes?.['rpc.response.status_code'];

for (const version of VERSIONS) {
  testLibrary({
    ...{ names: ['@grpc/grpc-js'], version, workload: 'grpc.js' },
    // At a deadline, the server's own timer and the client's cancellation race.
    ignore: (slice) => slice.kind === 'server' && /CANCELLED|DEADLINE/.test(statusOf(slice)),
    expected: (index) => [
      ...[ASK, ASK, `${ASK}!`, `${ASK}!`, `${ASK}!`, ASK, LIST, LIST, TALK, TALK],
      ...(index === 0 ? [`${ASK}!`, TALK] : []),
    ],
    check(run) {
      assert.deepEqual(new Set(run.results.flat(2).filter((got) => got === false)), new Set());
      const withStatus = (index, status) =>
        ['client', 'server'].map((side) =>
          run.ofRequest(index).find((slice) => slice.kind === side && statusOf(slice) === status),
        );
      const [client, server] = withStatus(9, 'INTERNAL');
      assert.equal(server.parentSliceId, client.sliceId);
      assert.deepEqual([client.error, server.error], Array(2).fill('INTERNAL: no 100% stock'));
      assert.equal(client.attributes['rpc.method'], ASK);
      assert.equal(client.attributes['server.address'], '127.0.0.1');
      assert.ok(withStatus(0, 'CANCELLED')[0].cancelled);
      assert.ok(withStatus(0, 'DEADLINE_EXCEEDED')[0].failed);
    },
  });
}
