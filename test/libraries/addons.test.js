'use strict';

// Real native packages, unmodified.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, it } = require('node:test');
const { packageDir } = require('../support/libraries');
const { MECHANISMS } = require('../support/mechanisms');
const { run } = require('../support/packaging');
const { recorded, recordedScript, scratchPath, script } = require('../support/programs');
const { needs } = require('../support/tools');
const { REGISTER } = require('../support/traced-addons');

const NAN_WORKER = `#include <nan.h>

class Job : public Nan::AsyncWorker {
 public:
  explicit Job(Nan::Callback *callback) : AsyncWorker(callback, "job") {}
  void Execute() override {}
};

NAN_METHOD(Later) {
  Nan::AsyncQueueWorker(new Job(new Nan::Callback(info[0].As<v8::Function>())));
}

NAN_MODULE_INIT(Init) { Nan::SetMethod(target, "later", Later); }

NAN_MODULE_WORKER_ENABLED(worker, Init)
`;

describe('native packages', needs('libraries'), () => {
  for (const { title, node, env, options } of MECHANISMS) {
    it(`a NAN worker calls back in its caller’s chain, ${title}`, options, async () => {
      const include = path.join(fs.realpathSync(node()), '../../include');
      const addon = scratchPath('.node');
      const dirs = [`${include}/node`, include, packageDir('nan')].map((dir) => `-I${dir}`);
      const source = script(NAN_WORKER, '.cc');
      run('c++', ['-std=c++20', '-w', '-shared', '-fPIC', ...dirs, source, '-o', addon]);
      const main = () => {
        const { hiTraceChain: chain } = require('hitrace');
        const { later } = require(process.argv[2]);
        const check = () => {
          const { chainId } = chain.getId();
          later(() => console.log(chain.getId().chainId === chainId));
        };
        [1, 2, 3].forEach(() => chain.run('request', check));
        check();
      };
      const { stdout } = await recorded(node(), [script(main), addon], { env });
      assert.equal(stdout, 'true\n'.repeat(4));
    });
  }

  it('@swc/core, which unpacks its addon under a hash, is named after its package', async () => {
    const main = () => require(process.argv[2]).transform('let a = 1');
    const args = [packageDir('@swc/core')];
    const { events } = await recordedScript(main, { nodeArgs: REGISTER, args });
    const waits = events.map(({ name }) => name).filter((name) => name.endsWith(' (waiting)'));
    assert.match(waits[0], /^@swc\/core-linux-[\w-]+ /);
  });
});
