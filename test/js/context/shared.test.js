'use strict';

// Shared things belong to no request.

const assert = require('node:assert/strict');
const { it } = require('node:test');
const { MECHANISMS } = require('../../support/mechanisms');
const { exec, script, succeeds } = require('../../support/programs');

/** Opens one of each thing in a request, and says which chain each has during it and after it. */
async function main() {
  const [dgram, fs, http, net] = ['dgram', 'fs', 'http', 'net'].map((name) => require(name));
  const { once } = require('node:events');
  const { hiTraceChain: chain } = require('hitrace');
  const listen = async (server) => (await once(server.listen(0, '127.0.0.1'), 'listening'), server);
  const feed = await listen(net.createServer());
  const file = `${__filename}.${process.pid}`;
  fs.writeFileSync(file, '');

  let mine;
  const waiting = {};
  const next = (name) => new Promise((resolve) => (waiting[name] = resolve));
  // After an await, so that what descends from the callback counts too.
  const report = (name) => async () => {
    await null;
    waiting[name]?.({ [mine]: 'own', 0: 'none' }[chain.getId().chainId] ?? 'other');
  };
  const pushes = {};
  const pushAll = async () => {
    const seen = {};
    for (const [name, push] of Object.entries(pushes)) seen[name] = await (push(), next(name));
    return seen;
  };
  let release;
  const result = {};

  async function open() {
    mine = chain.getId().chainId;
    net.connect(feed.address().port, '127.0.0.1').on('data', report('socket'));
    const [peer] = await once(feed, 'connection');
    pushes.socket = () => peer.write('news');
    const udp = dgram.createSocket('udp4').on('message', report('udp')).bind(0, '127.0.0.1');
    await once(udp, 'listening');
    pushes.udp = () => udp.send('news', udp.address().port, '127.0.0.1');
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = report('port');
    pushes.port = () => chain.runWith(undefined, () => port2.postMessage('news'));
    fs.watch(file, report('watcher'));
    pushes.watcher = () => fs.appendFileSync(file, 'news');
    setInterval(report('interval'), 1);
    const again = () => (report('renewed')(), setTimeout(again, 1));
    again();
    const beat = setTimeout(() => (report('refreshed')(), beat.refresh()), 1);
    pushes.interval = pushes.renewed = pushes.refreshed = () => {};
    result.during = await pushAll();

    // Work that the request leaves behind.
    new Promise((resolve) => (release = resolve)).then(async () => {
      await fs.promises.stat(file);
      await require('node:timers/promises').setTimeout(1);
      setTimeout(() => fs.stat(file, report('left behind')), 1);
    });
  }

  if (process.argv[2] === 'run') {
    await chain.run('job', open);
  } else {
    const answer = (_, response) => open().then(() => response.end());
    const server = await listen(http.createServer(answer));
    await once(http.get(`http://127.0.0.1:${server.address().port}/`), 'response');
  }
  // The timer that was set while the request lasted is still its own.
  for (let ticks = 0; ticks < 3; ticks++) await Promise.all(['renewed', 'refreshed'].map(next));
  result.after = await pushAll();
  result.leftBehind = await (release(), next('left behind'));
  console.log(JSON.stringify(result));
  process.exit();
}

const each = (handles, timers) => ({
  ...{ socket: handles, udp: handles, port: handles, watcher: handles },
  ...{ interval: timers, renewed: timers, refreshed: timers },
});

for (const { title, node, env, options } of MECHANISMS) {
  const run = async (...args) => JSON.parse((await succeeds(exec(node(), args, { env }))).stdout);

  it(`what a request opened loses its chain once it is answered, ${title}`, options, async () => {
    const { during, after, leftBehind } = await run('-r', 'hitrace/register', script(main));
    // Under hitrace/register a message has its sender's id.
    assert.deepEqual(during, { ...each('own', 'own'), port: during.port });
    assert.deepEqual([after, leftBehind], [each('none', 'none'), 'own']);
  });

  it(`so does what a settled run opened, except its timers, ${title}`, options, async () => {
    assert.deepEqual(await run(script(main), 'run'), {
      during: each('own', 'own'),
      after: each('none', 'own'),
      leftBehind: 'own',
    });
  });
}
