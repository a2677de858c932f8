'use strict';

// <hitrace/macros.h>, and markers in the hands of a C program.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { it } = require('node:test');
const { nativeDir } = require('../../../js/support/native-dir');
const { buildAddon, buildProgram } = require('../../support/addons');
const { root, run } = require('../../support/packaging');
const programs = require('../../support/programs');
const { needs, tool } = require('../../support/tools');
const { slicesNamed } = require('../../support/traced-addons');

const { exec, fixture, recorded, recordedScript, scratchPath, script, succeeds } = programs;
const SOURCE = fixture('macros/scopes.c');
const INCLUDE = `-I${path.join(root, 'native/include')}`;
const CORE = path.join(nativeDir, 'libhitrace.so.1');
const STRICT = [...'-O2 -Wall -Wextra -Wpedantic -Wshadow -Wvla -Werror'.split(' '), INCLUDE];

function build(compiler, language, ...flags) {
  const output = scratchPath('-program');
  const standard = language === 'c' ? '-std=c11' : '-std=c++17';
  const source = ['-x', language, SOURCE, '-x', 'none'];
  run(compiler, [standard, ...STRICT, ...source, ...flags, '-o', output]);
  return output;
}

/** Asserts that `events` are those of scopes.c, each with its place. */
function assertScopes(events) {
  const lines = fs.readFileSync(SOURCE, 'utf8').split('\n');
  const lineOf = (text) => lines.findIndex((line) => line.includes(text)) + 1;
  const macros = { parse: 'FUNCTION', kind: 'SCOPEF', first: 'E(name)', second: 'E(name)' };
  const shape = events.map(({ type, name, attributes }) => {
    if (type === 'end') return ')';
    const line = lineOf(macros[name.split(' ')[0]] ?? `"${name}"`);
    assert.deepEqual({ ...attributes }, { 'code.file.path': SOURCE, 'code.line.number': line });
    return `${name}(`;
  });
  const parses = 'parse()parse(kind 1())parse(kind 2())';
  assert.equal(shape.join(''), `outer(${parses}first()second()${'turn()'.repeat(10000)}in task())`);
}

for (const name of ['gcc', 'clang']) {
  const options = name === 'clang' ? needs('clang') : {};
  const compiler = () => (name === 'clang' ? tool('clang') : name);

  for (const language of ['c', 'c++']) {
    const title = `scopes end with their block and know their place, as ${language} under ${name}`;
    it(title, options, async () => {
      const program = build(compiler(), language, CORE, `-Wl,-rpath,${nativeDir}`, '-lstdc++');
      const { events, stdout } = await recorded(program, []);
      assertScopes(events);
      assert.deepEqual([stdout, (await succeeds(exec(program))).stdout], ['2 1\n', '0 1\n']);
    });
  }

  it(`${name} checks a format, also when the macros are disabled`, options, () => {
    const input = '#include <hitrace/macros.h>\nvoid f(void) { HITRACE_SCOPEF("%s", 1); }\n';
    for (const mode of ['-UHITRACE_DISABLE', '-DHITRACE_DISABLE', '-DHITRACE_OPTIONAL']) {
      const args = [...STRICT, mode, '-fsyntax-only', '-x', 'c', '-'];
      assert.throws(() => run(compiler(), args, { input }), /\[-W.*format/);
    }
  });

  it(`${name} refuses a goto past a scope, which would end the wrong slice`, options, () => {
    const compile = (scope) => {
      const input = `#include <hitrace/macros.h>
        void f(int x) { if (x) goto out; ${scope} out:; }\n`;
      run(compiler(), [...STRICT, '-fsyntax-only', '-x', 'c', '-'], { input });
    };
    assert.throws(() => compile('HITRACE_SCOPE("a");'), /error: (cannot )?jump/);
    compile('{ HITRACE_SCOPE("a"); }');
  });
}

it('HITRACE_DISABLE leaves nothing of the macros in the program', async () => {
  const program = build('gcc', 'c', '-DHITRACE_DISABLE');
  assert.doesNotMatch(run('nm', [program]), /hitrace/i);
  assert.equal(fs.readFileSync(program).includes('kind %d'), false);
  assert.equal((await succeeds(exec(program))).stdout, '0 1\n');
});

it('HITRACE_OPTIONAL links nothing, and traces if the process has the core', async () => {
  const program = build('gcc', 'c', '-DHITRACE_OPTIONAL');
  const dir = scratchPath();
  const alone = await succeeds(exec(program, [], { env: { HITRACE_DIR: dir } }));
  assert.deepEqual([alone.stdout, fs.existsSync(dir)], ['0 1\n', false]);
  assertScopes((await recorded(program, [], { env: { LD_PRELOAD: CORE } })).events);
});

it('an optional addon finds the core that Node has loaded, and works without it', async () => {
  const flags = [INCLUDE, '-DHITRACE_OPTIONAL'];
  const args = [buildAddon(fixture('context/probe.c'), { withCore: false, flags })];
  const main = () => {
    const { hiTraceChain } = require('hitrace');
    hiTraceChain.run('request', () => require(process.argv[2]).slice('in C'));
  };
  const { events } = await recordedScript(main, { args });
  assert.equal(slicesNamed(events, 'in C')[0].chainId, events[0].chainId);
  const bare = script(() => console.log(require(process.argv[2]).begin(9).chainId));
  assert.equal((await succeeds(programs.node([bare, ...args]))).stdout, '0n\n');
});

it('a plain finish goes with a begin that was filtered out, not with the outer one', async () => {
  const source = `#include <hitrace/macros.h>
    int main(void) {
      OH_HiTrace_StartTraceEx(HITRACE_LEVEL_DEBUG, "first of the thread", 0);
      OH_HiTrace_StartTrace("outer");
      OH_HiTrace_StartTraceEx(HITRACE_LEVEL_DEBUG, "filtered", 0);
      { HITRACE_SCOPE("scope"); }
      OH_HiTrace_StartTrace("inner");
      OH_HiTrace_FinishTrace();
      OH_HiTrace_FinishTrace();
      OH_HiTrace_CountTrace("still in outer", 1);
      OH_HiTrace_FinishTrace();
      OH_HiTrace_FinishTrace();
    }`;
  const env = { HITRACE_LEVEL: 'info' };
  const { events } = await recorded(buildProgram(script(source, '.c')), [], { env });
  assert.deepEqual(
    events.map(({ name }) => name),
    ['outer', 'scope', 'scope', 'inner', 'inner', 'still in outer', 'outer'],
  );
});

it('fibers that cross inside markers are flagged, and inside held slices are right', async () => {
  const source = `#include <hitrace/hitrace.h>
    #include <hitrace/slice.h>
    #include <ucontext.h>
    static ucontext_t scheduler, fibers[2];
    static char stacks[2][1 << 16];
    static void fiber(int index) {
      OH_HiTrace_BeginChain("fiber", HITRACE_FLAG_NO_BE_INFO);
      const hitrace_context mine = hitrace_context_save();
      hitrace_slice held = hitrace_slice_begin(index ? "second" : "first");
      OH_HiTrace_StartTrace("marker");
      OH_HiTrace_ClearId();
      swapcontext(&fibers[index], &scheduler);
      hitrace_context_restore(&mine);
      OH_HiTrace_FinishTrace();
      hitrace_slice_end(&held);
      OH_HiTrace_StartTrace("innocent");
      OH_HiTrace_FinishTrace();
    }
    int main(void) {
      for (volatile int turn = 0; turn < 4; turn++) {
        ucontext_t *next = &fibers[turn % 2];
        if (turn < 2) {
          getcontext(next);
          next->uc_stack = (stack_t){.ss_sp = stacks[turn], .ss_size = sizeof *stacks};
          next->uc_link = &scheduler;
          makecontext(next, (void (*)(void))fiber, 1, turn);
        }
        swapcontext(&scheduler, next);
      }
    }`;
  const { events, dir } = await recorded(buildProgram(script(source, '.c')), []);
  const ends = events.filter(({ type }) => /end$/i.test(type));
  assert.equal(
    ends.map(({ name, crossed }) => (crossed ? `${name}!` : name)).join(' '),
    'marker! first innocent marker! second innocent',
  );
  const { stdout } = await succeeds(programs.hitrace(['report', dir]));
  assert.match(stdout, /2 slices ended under another chain/);
});
