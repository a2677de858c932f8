'use strict';

// Runs `hitrace send`, and apps for it to follow.

const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { cli, hitrace, node, scratchPath, script, start, succeeds } = require('./programs');

const send = (dir, backend, args = [], env = {}) =>
  hitrace(['send', dir, '--otlp', backend.url, ...args], { env });

const PRELUDE = `
const { hiTraceChain: chain, hiTraceMeter: meter, ...hitrace } = require('hitrace');
const { setTimeout: sleep } = require('node:timers/promises');
const each = (count, fn) => { for (let i = 0; i < count; i++) fn(i); };
const fail = (name) => { try { chain.run(name, () => { throw new Error('no'); }); } catch {} };
`;

/** Records `source`, which can use the names in PRELUDE, and returns the directory. */
async function record(source, { env, nodeArgs = [] } = {}) {
  const dir = scratchPath('-recording');
  const program = script(`${PRELUDE}(async () => {${source}})();`);
  await succeeds(node([...nodeArgs, program], { env: { HITRACE_DIR: dir, ...env } }));
  return dir;
}

function killedAfter(t, running) {
  const kill = (signal = 'SIGKILL') => (running.child.kill(signal), running.exited);
  t.after(() => kill());
  return kill;
}

/** A recorded process whose `run(source)` resolves once it has run that. */
function startApp(t, dir, env) {
  const program = script(`${PRELUDE}process.on('message', async (source) => {
    await eval('(async () => {' + source + '})()');
    process.send('done');
  });`);
  const stdio = ['ignore', 'pipe', 'pipe', 'ipc'];
  const app = start(process.execPath, [program], { env: { HITRACE_DIR: dir, ...env }, stdio });
  const run = (source) => (app.child.send(source), once(app.child, 'message'));
  return { run, kill: killedAfter(t, app) };
}

/** `said()` is its stderr so far, and `checkpoint()` the text of its checkpoint. */
function startFollower(t, dir, backend, args = [], env = {}) {
  const state = `${dir}-state`;
  const words = [cli, 'send', dir, '--otlp', backend.url, '--follow', '--checkpoint', state];
  const follower = start(process.execPath, [...words, ...args], { env });
  let stderr = '';
  follower.child.stderr.on('data', (text) => (stderr += text));
  const checkpoint = () =>
    (fs.existsSync(state) ? fs.readdirSync(state) : [])
      .filter((name) => name.endsWith('.json'))
      .map((name) => fs.readFileSync(path.join(state, name), 'utf8'))
      .join('');
  return { ...follower, kill: killedAfter(t, follower), said: () => stderr, checkpoint };
}

const names = (spans) => spans.map(({ name }) => name).sort();

module.exports = { names, record, send, startApp, startFollower };
