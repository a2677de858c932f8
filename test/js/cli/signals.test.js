'use strict';

// A program under `hitrace record` gets each signal once, and its fate is the command's.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { before, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const {
  cli,
  exec,
  hitrace,
  scratchPath,
  script,
  start,
  succeeds,
} = require('../../support/programs');

/** Prints the number of each signal. The last real-time one, which is delivered last, ends it. */
const COUNTER = `
  #include <signal.h>
  #include <stdio.h>
  #include <unistd.h>
  static void note(int number) {
    if (number == SIGRTMAX) _exit(9);
    dprintf(1, "got %d\\n", number);
  }
  int main(int argc, char **argv) {
    if (argc > 1) setsid();
    struct sigaction action = {.sa_handler = note};
    sigfillset(&action.sa_mask);
    for (int number = 1; number <= SIGRTMAX; number++) sigaction(number, &action, 0);
    dprintf(1, "ready\\n");
    for (;;) pause();
  }`;
const [SIGINT, SIGUSR1, SIGTERM, SIGRTMAX] = [2, 10, 15, 64];
const counter = scratchPath('-counter');
const record = (...command) => ['record', '-o', scratchPath(), '--', ...command];

before(() => succeeds(exec('cc', [script(COUNTER, '.c'), '-o', counter])));

function childrenOf(pid) {
  const listed = (task) => fs.readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8');
  return fs.readdirSync(`/proc/${pid}/task`).flatMap((task) => listed(task).match(/\d+/g) ?? []);
}

/** Starts the counter under `record`, in a group of its own, and gives what it got. */
async function signalsGot(send, ...args) {
  const recorder = start(process.execPath, [cli, ...record(counter, ...args)], { detached: true });
  const { pid } = recorder.child;
  await recorder.printed(/ready/);
  while (childrenOf(pid).length < 2) await sleep(5);
  await send(pid, recorder.printed);
  process.kill(pid, SIGRTMAX);
  const { status, stdout } = await recorder.exited;
  assert.equal(status, 9);
  return stdout.match(/\d+/g).map(Number);
}

test('a signal to the recorder, to its group or to each process arrives once', async () => {
  const got = await signalsGot(async (pid, printed) => {
    process.kill(pid, SIGUSR1);
    await printed(/got 10/);
    process.kill(-pid, SIGTERM);
    await printed(/got 15/);
    // As systemd stops a unit. The recorder comes last, so that a busy machine cannot part them.
    for (const each of [...childrenOf(pid), pid]) process.kill(Number(each), SIGINT);
    await printed(/got 2/);
  });
  assert.deepEqual(got, [SIGUSR1, SIGTERM, SIGINT]);
});

test('a signal to the recorder is passed on after the same one went to the group', async () => {
  const got = await signalsGot(async (pid, printed) => {
    process.kill(-pid, SIGTERM);
    // Passed on only after the recorder has dealt with the one before.
    process.kill(pid, SIGUSR1);
    await printed(/got 10/);
    await sleep(100);
    process.kill(pid, SIGTERM);
    await printed(/got 15[^]*got 15/);
  });
  assert.deepEqual(got.sort(), [SIGUSR1, SIGTERM, SIGTERM]);
});

test("a program that has left the group still gets the group's signal", async () => {
  const send = (pid, printed) => process.kill(-pid, SIGTERM) && printed(/got 15/);
  assert.deepEqual(await signalsGot(send, 'setsid'), [SIGTERM]);
});

test('the processes of the command are chosen by name as the program alone would be', async () => {
  await signalsGot(async (pid, printed) => {
    const read = (name) =>
      childrenOf(pid).map((id) => fs.readFileSync(`/proc/${id}/${name}`, 'utf8'));
    while (!read('cmdline')[1].startsWith('[signals]')) await sleep(5);
    assert.equal(new Set(read('comm')).size, 1);
    const lines = read('cmdline').map((line) => line.replace(/\0+$/, ''));
    assert.deepEqual(lines, [counter, `[signals]\0${counter}`]);
    process.kill(pid, SIGTERM);
    await printed(/got 15/);
  });
});

test('Ctrl-C in a terminal arrives once, and the program reads that terminal', async () => {
  const inTerminal = `import os, pty, sys
pid, fd = pty.fork()
if pid == 0: os.execv(sys.argv[1], sys.argv[1:])
seen = b''
def until(text):
    global seen
    while text not in seen: seen += os.read(fd, 999)
os.write(fd, b'typed\\n'); until(b'ready')
os.write(fd, b'\\x03'); until(b'got 2')
os.kill(pid, ${SIGRTMAX}); until(b'nothing was recorded')
print(seen.decode())`;
  const command = record('sh', '-c', 'read line; echo "read $line"; exec "$0"', counter);
  const { stdout } = await succeeds(
    exec('python3', ['-c', inTerminal, process.execPath, cli, ...command]),
  );
  assert.deepEqual(stdout.match(/read \w+|got \d+/g), ['read typed', 'got 2']);
});

test('a program starts with no signal blocked or ignored, and record ends as it did', async () => {
  const fateOf = async (line) => {
    const { status, signal } = await hitrace(record('sh', '-c', `ulimit -c 0; ${line}`));
    return status ?? signal;
  };
  const lines = ['exit 7', 'kill $$', 'kill -SEGV $$', 'kill -PIPE $$'];
  assert.deepEqual(await Promise.all(lines.map(fateOf)), [7, 'SIGTERM', 'SIGSEGV', 'SIGPIPE']);
  const command = ['grep', '-E', '^Sig(Blk|Ign)', '/proc/self/status'];
  const bare = await exec(command[0], command.slice(1));
  assert.equal((await hitrace(record(...command))).stdout, bare.stdout);
});
