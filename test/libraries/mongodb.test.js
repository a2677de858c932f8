'use strict';

const assert = require('node:assert/strict');
const { before, describe } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { VERSIONS, packageDir } = require('../support/libraries');
const { isPoolWait, testLibrary } = require('../support/library-runs');
const { useServer } = require('../support/servers');
const { needs } = require('../support/tools');

describe('on MongoDB', needs('libraries', 'mongod'), () => {
  const server = useServer('mongod');
  const args = () => [server.port];

  // Transactions need a replica set.
  before(async () => {
    const { MongoClient } = require(packageDir('mongodb', 'previous'));
    const host = `127.0.0.1:${server.port}`;
    const client = new MongoClient(`mongodb://${host}/?directConnection=true`);
    const admin = client.db('admin');
    const members = [{ _id: 0, host }];
    // Or each commit waits for the disk.
    const replSetInitiate = { _id: 'test', members, writeConcernMajorityJournalDefault: false };
    await admin.command({ replSetInitiate });
    while (!(await admin.command({ hello: 1 })).isWritablePrimary) await sleep(50);
    await client.close();
  });

  for (const version of VERSIONS) {
    testLibrary({
      ...{ names: ['mongodb'], version, workload: 'mongodb.js', args },
      expected: (index) => [
        ...[`find r${index}`, 'find users', 'getMore users', 'find users!', 'aggregate users'],
        ...['commitTransaction', 'insert users!'],
        ...(index === 0 ? ['configureFailPoint', 'configureFailPoint'] : []),
        ...(index === 0 ? ['distinct users!', 'distinct users!', 'distinct users'] : []),
      ],
      check(run) {
        const slices = run.ofRequest(49);
        assert.deepEqual(slices.find(({ name }) => name === 'insert users').attributes, {
          'db.system.name': 'mongodb',
          'db.operation.name': 'insert',
          'db.namespace': 'shop',
          'db.collection.name': 'users',
          'server.address': '127.0.0.1',
          'server.port': server.port,
          'error.type': '11000',
          'db.response.status_code': '11000',
        });
        assert.ok(slices.some(isPoolWait));
      },
    });

    testLibrary({
      ...{ names: ['mongoose'], version, workload: 'mongoose.js', args },
      forms: ['required', 'imported', ...(version === 'current' ? ['bundled'] : [])],
      expected: (index) => [`find m${index}`, `aggregate m${index}`],
    });
  }
});
