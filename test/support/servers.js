'use strict';

// Real database servers, each on a free local port and in a temporary folder.

const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const os = require('node:os');
const path = require('node:path');
const { after, before } = require('node:test');
const { tool } = require('./tools');

const NOBODY = 65534;

/** PostgreSQL and MariaDB refuse to run as root. */
const UNPRIVILEGED = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};

/** For each tool: its commands, of which the last is the server, and what that prints when up. */
const SERVERS = {
  postgres: {
    user: UNPRIVILEGED,
    ready: /ready to accept connections/,
    stopSignal: 'SIGQUIT',
    commands: (program, dir, port) => [
      [path.join(path.dirname(program), 'initdb'), '-U', 'test', '-A', 'trust', '--no-sync', dir],
      [program, '-D', dir, '-h', '127.0.0.1', '-p', port, '-k', '', '-F'],
    ],
  },
  mariadbd: {
    user: UNPRIVILEGED,
    ready: /ready for connections/,
    commands: (program, dir, port) => [
      ['mkdir', `${dir}/shop`],
      [
        ...[program, '--no-defaults', `--datadir=${dir}`, `--socket=${dir}/socket`],
        ...['--bind-address=127.0.0.1', `--port=${port}`, '--skip-name-resolve'],
        ...['--skip-grant-tables', '--innodb-log-file-size=4M', '--innodb-flush-method=nosync'],
      ],
    ],
  },
  'redis-server': {
    ready: /Ready to accept connections/,
    commands: (program, dir, port) => [
      [program, '--bind', '127.0.0.1', '--port', port, '--dir', dir, '--save', ''],
    ],
  },
  mongod: {
    ready: /Waiting for connections/,
    commands: (program, dir, port) => [
      [
        ...[program, '--dbpath', dir, '--bind_ip', '127.0.0.1', '--port', port, '--nounixsocket'],
        ...['--replSet=test', '--setParameter=enableTestCommands=1'],
        ...['--setParameter=diagnosticDataCollectionEnabled=false'],
      ],
    ],
  },
};

async function freePort() {
  const probe = net.createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** Resolves to the process once it has printed `ready`, or without that, once it has succeeded. */
function run([program, ...args], options, ready) {
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  let output = '';
  return new Promise((resolve, reject) => {
    const read = (text) => {
      if (output === undefined) return;
      if (!ready?.test((output += text))) return;
      output = undefined;
      resolve(child);
    };
    child.stdout.on('data', read);
    child.stderr.on('data', read);
    child.on('error', reject).on('close', (status) => {
      if (status === 0 && ready === undefined) resolve(child);
      else reject(new Error(`${program} ended with ${status}:\n${output}`));
    });
  });
}

/** Starts one of SERVERS, and gives its `port` and `stop`. */
async function startServer(name) {
  const { user = {}, ready, stopSignal = 'SIGKILL', commands } = SERVERS[name];
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), `hitrace-${name}-`));
  const remove = () => fs.rmSync(dir, { recursive: true, force: true });
  if (user.uid !== undefined) fs.chownSync(dir, user.uid, user.gid);
  const port = await freePort();
  const steps = commands(fs.realpathSync(tool(name)), dir, String(port));
  const options = { cwd: dir, env: { PATH: process.env.PATH, LC_ALL: 'C' }, ...user };
  try {
    for (const step of steps.slice(0, -1)) await run(step, options);
    const server = await run(steps.at(-1), options, ready);
    const closed = once(server, 'close');
    const kill = () => server.kill(stopSignal);
    process.once('exit', kill);
    const stop = async () => {
      kill();
      await closed;
      remove();
    };
    return { port, stop };
  } catch (error) {
    remove();
    throw error;
  }
}

/** Runs a server for the tests of a `describe`. The result has its `port` once they begin. */
function useServer(name) {
  const server = {};
  before(async () => Object.assign(server, await startServer(name)));
  after(() => server.stop?.());
  return server;
}

module.exports = { startServer, useServer };
