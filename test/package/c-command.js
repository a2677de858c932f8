'use strict';

// The tests of bin/hitrace and of docs/how-to/c.md. c-library.test.js runs them on the installation
// that it has built, with no Node on the PATH.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { it } = require('node:test');
const { awkwardRecording } = require('../support/awkward');
const { copySources, root, run, scratchDir } = require('../support/packaging');
const { cli, exec, fixture, start } = require('../support/programs');
const { needs } = require('../support/tools');

const page = fs.readFileSync(path.join(root, 'docs/how-to/c.md'), 'utf8');

/** The code blocks in one language under a heading of the page. */
function blocksOf(heading, language) {
  const section = page.split(new RegExp(`^#+ ${heading}\n`, 'm'))[1].split(/^#+ [A-Z]/m)[0];
  return [...section.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm'))].map(
    (m) => m[1],
  );
}

/** Follows one of the page's recipes, and returns the folder that has `thumbs`. */
function buildThumbs(heading, env) {
  const cwd = scratchDir();
  fs.copyFileSync(path.join(root, 'docs/examples/c/thumbs.c'), path.join(cwd, 'thumbs.c'));
  for (const text of blocksOf(heading, 'cmake')) fs.writeFileSync(`${cwd}/CMakeLists.txt`, text);
  run('sh', ['-ec', blocksOf(heading, 'sh').join('')], { cwd, env });
  return cwd;
}

/** Records the server until `files` have been asked for. The last must end it. */
async function recordThumbs(cwd, files, env) {
  const [line] = blocksOf('Record', 'sh');
  const server = start('sh', ['-c', `ulimit -c 0; exec ${line.replace('8080', '0')}`], {
    cwd,
    env,
  });
  const [, port] = await server.printed(/port (\d+)\n/);
  for (const file of files) {
    await fetch(`http://127.0.0.1:${port}/${file}`).then((reply) => reply.text(), String);
  }
  return server.exited;
}

function testRecipes(env) {
  const linked = async (heading, more) => {
    const cwd = buildThumbs(heading, { ...env, ...more });
    assert.match(
      (await recordThumbs(cwd, ['broken.png'], env)).stderr,
      /recorded \d+ events in 1 chain/,
    );
  };
  it('builds the server with pkg-config', needs('pkg-config'), () => linked('With pkg-config'));
  it('builds the server with find_package', () => linked('With find_package'));
  it('builds the server with FetchContent', () => {
    const clone = copySources();
    const commit =
      'git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm all';
    run('sh', ['-c', commit], { cwd: clone });
    return linked('With FetchContent', { HITRACE_URL: clone, CMAKE_PREFIX_PATH: undefined });
  });

  it("explains the server's slow request and its crash, and writes the page", async () => {
    const cwd = buildThumbs('With the command', env);
    const ended = await recordThumbs(cwd, ['a.png', 'huge.png', 'b.png', 'broken.png'], env);
    assert.equal(ended.signal, 'SIGSEGV');
    const hitrace = (...args) => run('hitrace', args, { cwd, env });
    const report = hitrace('report', 'trace');
    const slowest =
      /^Slowest chains.*\n.*\n +(\w+) .* decode .*\n +file=huge\.png; decode: at thumbs\.c:\d+\n/m;
    const [, id] = slowest.exec(report) ?? assert.fail(report);
    assert.match(hitrace('chain', id, 'trace'), /^Where the time went\n +\d+ ms +\d+% +decode\n/m);
    const crash =
      /thumbs \(pid \d+\) died of SIGSEGV at .*\n +in GET .*file=broken\.png.*\n +in decode, [^]* at decode \(thumbs\.c:\d+\)\n/;
    assert.equal(crash.exec(report)?.index, 0, report);
    assert.match(ended.stderr, crash);
    assert.match(hitrace('view', 'trace'), /^<!doctype html>/);
  });
}

function testSameBytes(env) {
  /** Both run in a shell, so that a case can have a pipe. */
  async function assertSame(line, cwd, status) {
    const through = (...command) =>
      exec('bash', ['-o', 'pipefail', '-c', `"$@" ${line}`, 'bash', ...command], { cwd, env });
    const [inC, inNode] = await Promise.all([through('hitrace'), through(process.execPath, cli)]);
    assert.deepEqual(inC, inNode, line);
    assert.equal(inC.status, status, `${line}\n${inC.stderr}`);
    assert.notEqual(inC.stdout + inC.stderr, '', line);
  }

  const recordings = () => {
    const cwd = scratchDir();
    fs.cpSync(fixture('recordings', 'format-1'), `${cwd}/old`, { recursive: true });
    fs.cpSync(awkwardRecording(0xa92ab104a53adf0n), `${cwd}/odd`, { recursive: true });
    fs.cpSync(`${cwd}/old`, `${cwd}/cut`, { recursive: true });
    fs.truncateSync(`${cwd}/cut/${fs.readdirSync(`${cwd}/cut`)[0]}`, 5000);
    return cwd;
  };

  it('prints the same bytes as the npm command', async () => {
    const cwd = recordings();
    const lines = [
      'report old odd',
      'report old odd --json',
      'chain 3ce9 old',
      'chain a92 odd --json',
    ];
    lines.push(
      'diff old old',
      'export old --failed -f json',
      'view old',
      'record --help',
      '--version',
    );
    for (const line of lines) await assertSame(line, cwd, 0);
  });

  it('has the same words and status for a wrong flag, a bad file and a closed pipe', async () => {
    const cwd = recordings();
    const cases = {
      'report --jsno': 2,
      'report absent': 1,
      'report cut': 1,
      'view old | head -c 9': 0,
    };
    for (const [line, status] of Object.entries(cases)) await assertSame(line, cwd, status);
  });
}

function testCommand(env) {
  it('names the npm package for what needs Node', async () => {
    const sending = ['--otlp', 'http://127.0.0.1:1'];
    for (const args of [
      ['send', ...sending],
      ['record', ...sending, 'uname'],
      ['-t', '1', 'app'],
    ]) {
      const { status, stdout, stderr } = await exec('hitrace', args, { env });
      assert.deepEqual([status, stdout], [1, '']);
      assert.match(stderr, /needs Node\.js: .* npm package hitrace/);
    }
  });

  it('passes a signal on, and leaves ignored what nohup ignores', async () => {
    const program = `trap 'exit 9' TERM; kill -HUP $$; echo ready; read line`;
    const line = `trap '' HUP; exec hitrace record -o "$1" -- sh -c "$2"`;
    const recorder = start('sh', ['-c', line, 'sh', scratchDir(), program], { env });
    await recorder.printed(/ready/);
    recorder.child.kill('SIGTERM');
    assert.equal((await recorder.exited).status, 9);
  });
}

module.exports = { blocksOf, testCommand, testRecipes, testSameBytes };
