'use strict';

const { recordedScript } = require('./programs');

/** Records the slice "parent", in which another process makes the slice "child". */
function recordParentAndChild() {
  const program = () => {
    require('hitrace').hiTraceChain.run('parent', () => {
      const source = `require('hitrace').hiTraceMeter.trace('child', () => {})`;
      require('node:child_process').execFileSync(process.execPath, ['-e', source]);
    });
  };
  const env = { NODE_OPTIONS: '--require hitrace/register' };
  return recordedScript(program, { env });
}

module.exports = { recordParentAndChild };
