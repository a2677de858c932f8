'use strict';

const assert = require('node:assert/strict');
const { describe } = require('node:test');
const { VERSIONS } = require('../support/libraries');
const { isPoolWait, testLibrary } = require('../support/library-runs');
const { useServer } = require('../support/servers');
const { needs } = require('../support/tools');

const FORMS = { current: ['required', 'imported', 'bundled'], older: ['required'] };

const ownCommand = (index) => (index % 2 ? 'strlen' : 'exists');
const named = (slices, wanted) => slices.find(({ name }) => name === wanted);

describe('on Redis', needs('libraries', 'redis-server'), () => {
  const server = useServer('redis-server');
  const args = () => [server.port];

  for (const version of [...VERSIONS, 'older']) {
    testLibrary({
      ...{ names: ['ioredis'], version, workload: 'ioredis.js', forms: FORMS[version], args },
      expected: (index, form) => [
        ...['set', 'get', 'nonsense!', ownCommand(index), 'multi', 'append', 'exec'],
        ...(index === 0 ? ['blpop!', ...(form === 'bundled' ? [] : ['echo', 'unhandled!'])] : []),
      ],
      check(run) {
        assert.deepEqual(named(run.slices, 'get').attributes, {
          'db.system.name': 'redis',
          'db.operation.name': 'GET',
          'db.namespace': '0',
          'server.address': '127.0.0.1',
          'server.port': server.port,
        });
        assert.match(named(run.slices, 'nonsense').error, /^ReplyError: ERR unknown command \?/);
      },
    });

    testLibrary({
      ...{ names: ['redis'], version, workload: 'redis.js', forms: FORMS[version], args },
      expected: (index) => [
        ...['set', 'nonsense!', 'multi', ownCommand(index)],
        ...(version === 'older' ? ['append', 'exec'] : []),
        ...(index === 0 ? ['blpop', 'client', 'client', 'echo'] : []),
      ],
      check(run, form) {
        const hasWaits = version !== 'older' && form !== 'bundled';
        assert.equal(run.ofRequest(49).some(isPoolWait), hasWaits);
      },
    });
  }

  for (const version of VERSIONS) {
    testLibrary({
      ...{ names: ['bullmq'], version, workload: 'bullmq.js', args },
      ignore: ({ attributes }) => attributes?.['db.system.name'] === 'redis',
      expected: () => [
        ...Array(3).fill('send emails'),
        ...['process emails', 'process emails!', 'process emails'],
      ],
      check(run) {
        const slices = run.ofRequest(9);
        const [send, job] = [named(slices, 'send emails'), named(slices, 'process emails')];
        assert.deepEqual([send.kind, job.kind], ['producer', 'consumer']);
        assert.equal(job.parentSliceId, send.sliceId);
        assert.equal(job.attributes['messaging.bullmq.job.name'], 'welcome');
        // The worker's own commands are nobody's.
        assert.equal(named(run.ofRequest(0), 'bzpopmin'), undefined);
      },
    });
  }
});
