'use strict';

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const path = require('node:path');
const { findProgram } = require('../../../js/install/toolchain');
const { Missing } = require('../measure');

const sources = path.join(__dirname, '../c');
const pairCount = (scale) => 4e6 * scale;
const eventCount = (scale) => pairCount(scale) * 1.25 * 2;

function run(command, args, env) {
  const result = spawnSync(command, args, { encoding: 'utf8', env: { ...process.env, ...env } });
  assert.equal(result.status, 0, `${command}: ${result.error ?? result.stderr}`);
  return result.stdout;
}

function build(flags) {
  const includes = [`-I${sources}`, `-I${path.join(sources, '../../../native')}`];
  const { buildProgram } = require('../../support/addons');
  return buildProgram(path.join(sources, 'pairs.c'), [
    '-O2',
    '-Wl,--as-needed',
    ...includes,
    ...flags,
  ]);
}

/**
 * Both peers open sockets, and LTTng starts a daemon. Namespaces of their own keep them off the
 * network and away from any daemon of the user's, and end all that they start.
 */
function runIsolated(commands, args, env) {
  const unshare = ['-rnmpf', '--mount-proc'];
  if (spawnSync('unshare', [...unshare, 'true']).status !== 0) {
    throw new Missing('this system does not allow the namespaces that it runs in');
  }
  const setUp = `mount -t tmpfs none /run && mount -t tmpfs none /dev/shm &&
    exec unshare --map-user=1000 --map-group=1000 sh -ec "$0" sh "$@"`;
  return run('unshare', [...unshare, 'sh', '-c', setUp, commands, ...args], env);
}

function timeHitrace({ dir, scale }, threads, mode = 'full', flags = []) {
  const env = { HITRACE_DIR: dir, HITRACE_MODE: mode };
  const { ns } = JSON.parse(run(build(flags), [threads, pairCount(scale)], env));
  const [{ events, overwritten, dropped }] = require('../../..').readRecording(dir).processes;
  assert.deepEqual([events + overwritten, dropped], [threads * eventCount(scale), 0]);
  return ns;
}

const timeCounter = ({ scale }, threads) =>
  JSON.parse(run(build(['-DWITH_COUNTER']), [threads, pairCount(scale)])).ns;

const SCOPE = ['-DWITH_SCOPE'];

/** Loops this small are at the mercy of their alignment, so all get the same. */
const timeIdle = ({ scale }, flags) =>
  JSON.parse(run(build([...flags, '-falign-loops=64']), [1, 100 * pairCount(scale)])).ns;

function timeLttng({ dir, scale }) {
  const hasHeaders = spawnSync('pkg-config', ['--exists', 'lttng-ust']).status === 0;
  if (!hasHeaders || !findProgram('lttng') || !findProgram('babeltrace2')) {
    throw new Missing('apt-get install liblttng-ust-dev lttng-tools babeltrace2 pkg-config');
  }
  const commands = `
    { lttng-sessiond --daemonize --no-kernel
      lttng create bench --output="$1"
      lttng enable-channel --userspace --subbuf-size=8M --num-subbuf=8 channel
      lttng enable-event --userspace --channel=channel 'bench:*'
      lttng start; } >&2
    "$2" 1 "$3"
    lttng destroy >&2
    babeltrace2 "$1" --component=sink.utils.counter --params=step=+0`;
  const program = build(['-DWITH_LTTNG', '-llttng-ust', '-ldl']);
  const output = runIsolated(commands, [dir, program, pairCount(scale)], { LTTNG_HOME: dir });
  assert.equal(Number(/(\d+) Event messages/.exec(output)[1]), eventCount(scale));
  return JSON.parse(output.split('\n')[0]).ns;
}

/** A client that cannot listen empties its queue as fast as it can, which no viewer could beat. */
function timeTracy({ scale }, canListen) {
  const prefix = process.env.TRACY_PREFIX;
  if (!prefix) {
    throw new Missing("set TRACY_PREFIX to where conda-forge's tracy-profiler-client is");
  }
  const library = [`-L${prefix}/lib`, `-Wl,-rpath,${prefix}/lib`, '-lTracyClient'];
  const program = build([
    '-DWITH_TRACY',
    '-DTRACY_ENABLE',
    `-I${prefix}/include/tracy`,
    ...library,
  ]);
  const env = { TRACY_NO_SYS_TRACE: '1', TRACY_PORT: canListen ? '8086' : '1' };
  const { ns, residentKb } = JSON.parse(
    runIsolated('"$1" 1 "$2"', [program, pairCount(scale)], env),
  );
  // With no viewer attached, each event waits in a queue as 32 bytes.
  // A smoke run has too few to show.
  if (scale === 1) assert.equal(residentKb * 1024 >= 32 * eventCount(scale), canListen);
  return ns;
}

const ratioOf = (a, b, goal) => ({ of: `${a} / ${b}`, ratio: (m) => m[a] / m[b], ...goal });

module.exports = [
  {
    name: 'c-marker',
    title: 'C start and finish, recording, in a chain',
    unit: 'ns',
    sides: {
      hitrace: (context) => timeHitrace(context, 1),
      'hitrace, two threads': (context) => timeHitrace(context, 2),
      'hitrace, ring': (context) => timeHitrace(context, 1, 'ring'),
      'hitrace, ring, two threads': (context) => timeHitrace(context, 2, 'ring'),
      'two counter reads': (context) => timeCounter(context, 1),
      'two counter reads, two threads': (context) => timeCounter(context, 2),
      'LTTng-UST': timeLttng,
      'Tracy, queueing': (context) => timeTracy(context, true),
      'Tracy, discarding': (context) => timeTracy(context, false),
    },
    targets: [
      { of: 'LTTng-UST / hitrace', ratio: (m) => m['LTTng-UST'] / m.hitrace, atLeast: 4 },
      {
        of: 'hitrace / two counter reads',
        ratio: (m) => m.hitrace / m['two counter reads'],
        atMost: 1.5,
      },
      {
        of: 'two threads / one',
        ratio: (m) => m['hitrace, two threads'] / m.hitrace,
        atMost: 1.15,
      },
      {
        of: 'two threads / one, in a ring',
        ratio: (m) => m['hitrace, ring, two threads'] / m['hitrace, ring'],
        atMost: 1.15,
      },
    ],
  },
  {
    name: 'c-scope',
    title: 'HITRACE_SCOPE with a literal name, recording, in a chain',
    unit: 'ns',
    rounds: 3,
    sides: {
      hitrace: (context) => timeHitrace(context, 1, 'full', SCOPE),
      'hitrace, ring': (context) => timeHitrace(context, 1, 'ring', SCOPE),
      'hitrace, ring, two threads': (context) => timeHitrace(context, 2, 'ring', SCOPE),
      'two counter reads': (context) => timeCounter(context, 1),
      'Tracy, discarding': (context) => timeTracy(context, false),
    },
    targets: [
      ratioOf('hitrace', 'two counter reads', { atMost: 1.3 }),
      ratioOf('Tracy, discarding', 'hitrace', { atLeast: 2 }),
      ratioOf('hitrace, ring, two threads', 'hitrace, ring', { atMost: 1.1 }),
    ],
  },
  {
    name: 'c-scope-off',
    title: 'HITRACE_SCOPE, not recording',
    unit: 'ns',
    sides: {
      linked: (context) => timeIdle(context, SCOPE),
      optional: (context) => timeIdle(context, [...SCOPE, '-DHITRACE_OPTIONAL']),
      'a load and a branch': (context) => timeIdle(context, ['-DWITH_BRANCH']),
    },
    targets: ['linked', 'optional'].map((side) =>
      ratioOf(side, 'a load and a branch', { atMost: 2 }),
    ),
  },
];
