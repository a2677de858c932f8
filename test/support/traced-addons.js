'use strict';

// The addon of test/fixtures/addons, and programs that use it.

const { buildAddon } = require('./addons');
const { eventsIn, fixture, node, scratchPath, script, succeeds } = require('./programs');

const REGISTER = ['--require', 'hitrace/register'];
const built = new Map();

/** The addon's path. See addon.h for its -D flags. */
function workAddon(...flags) {
  const key = flags.join(' ');
  const all = [fixture('addons/channels.c'), '-D_GNU_SOURCE', ...flags];
  if (!built.has(key)) built.set(key, buildAddon(fixture('addons/work.c'), { flags: all }));
  return built.get(key);
}

/** The ways an addon gets traced. All must behave alike. */
const WAYS = {
  'the header': () => ({ addon: workAddon('-DHEADER_FIRST'), nodeArgs: [] }),
  patching: () => ({ addon: workAddon(), nodeArgs: REGISTER }),
  'the header and patching': () => ({ addon: workAddon('-DHEADER_LAST'), nodeArgs: REGISTER }),
};

/**
 * Records a process that calls `main` with what test/fixtures/addons/kit.js exports, on a pool of
 * one thread. It fails if `main` throws or never settles.
 */
async function runWithAddon({ addon, nodeArgs = [], env, records = true }, main) {
  const source = `
    process.exitCode = 9;
    const kit = require(${JSON.stringify(fixture('addons/kit.js'))});
    Promise.resolve((${main})(kit)).then(() => (process.exitCode = 0));`;
  const dir = records ? scratchPath('-recording') : undefined;
  const result = await succeeds(
    node([...nodeArgs, script(source)], {
      env: { ADDON: addon, UV_THREADPOOL_SIZE: '1', HITRACE_DIR: dir, ...env },
    }),
  );
  return { ...result, dir, events: records ? eventsIn(dir) : [] };
}

const isBegin = ({ type }) => type === 'begin' || type === 'asyncBegin';

/** Each slice of this name as its begin, with its `end`. */
function slicesNamed(events, name) {
  const ends = new Map(events.filter((e) => e.sliceId && !isBegin(e)).map((e) => [e.sliceId, e]));
  return events
    .filter((event) => isBegin(event) && event.name === name)
    .map((begin) => ({ ...begin, end: ends.get(begin.sliceId) }));
}

module.exports = { REGISTER, WAYS, runWithAddon, slicesNamed, workAddon };
