'use strict';

const assert = require('node:assert/strict');
const { describe } = require('node:test');
const { VERSIONS } = require('../support/libraries');
const { isPoolWait, testLibrary } = require('../support/library-runs');
const { useServer } = require('../support/servers');
const { needs } = require('../support/tools');

const FORMS = { current: ['required', 'imported', 'bundled'], older: ['required'] };

describe('on MariaDB', needs('libraries', 'mariadbd'), () => {
  const server = useServer('mariadbd');

  for (const version of [...VERSIONS, 'older']) {
    testLibrary({
      ...{ names: ['mysql2'], version, workload: 'mysql2.js', forms: FORMS[version] },
      args: () => [server.port],
      expected: (index, form) => [
        ...Array(form === 'bundled' ? 3 : 4).fill('select users'),
        ...['select!', 'start', 'set!', 'rollback', 'insert users!'],
        ...(index % 10 === 0 ? ['kill!'] : []),
      ],
      check(run) {
        for (const index of run.chains.keys()) {
          for (const { name, attributes } of run.ofRequest(index)) {
            if (name !== 'select users') continue;
            assert.deepEqual(attributes, {
              'db.system.name': 'mysql',
              'db.query.text': `select name as r${index} from users where name = ?`,
              'db.namespace': 'shop',
              'server.address': '127.0.0.1',
              'server.port': server.port,
            });
          }
        }
        const slices = run.ofRequest(49);
        const insert = slices.find(({ name }) => name === 'insert users');
        assert.equal(insert.error, 'Error: Duplicate entry ?');
        assert.equal(insert.attributes['db.response.status_code'], '1062');
        assert.equal(slices.find(isPoolWait).attributes['hitrace.pool'], 'mysql shop');
      },
    });
  }
});
