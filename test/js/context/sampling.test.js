'use strict';

// What OpenTelemetry's standard variables do to the headers that go in and out.

const assert = require('node:assert/strict');
const { it } = require('node:test');
const { recordedScript } = require('../../support/programs');

const COUNT = 1000;

/** Gives the traceparent that goes out for new chains, and for chains with a caller's flags. */
async function outgoing(env) {
  const main = () => {
    const { hiTraceChain: chain } = require('hitrace');
    const header = () => chain.inject({}).traceparent;
    const own = Array.from({ length: 1000 }, () => chain.run('job', header));
    const joined = (digit, flags) => {
      const id = chain.extract({ traceparent: `00-${digit.repeat(32)}-00f067aa0ba902b7-${flags}` });
      return chain.isValid(id) ? chain.runWith(id, header).slice(-2) : 'not read';
    };
    const callers = [joined('1', '01'), joined('f', '00'), joined('1', '03'), joined('f', '02')];
    const byHand = chain.runWith({ chainId: 7n }, header)?.slice(-2);
    console.log(JSON.stringify({ own, callers, byHand }));
  };
  const { stdout, stderr, events } = await recordedScript(main, { env });
  assert.equal(events.filter(({ name }) => name === 'job').length, 2 * COUNT, 'all are recorded');
  const result = JSON.parse(stdout);
  return { ...result, stderr, flags: new Set(result.own.map((value) => value?.slice(-2))) };
}

it('by default a new chain is sampled and random, and a caller’s flags are kept', async () => {
  const { flags, callers, byHand, stderr } = await outgoing({});
  assert.deepEqual([[...flags], callers], [['03'], ['01', '00', '03', '02']]);
  assert.deepEqual([byHand, stderr], ['01', '']);
});

it('a ratio keeps the traces that OpenTelemetry’s threshold does', async () => {
  for (const [sampler, ofCallers] of [
    ['parentbased_traceidratio', ['01', '00', '03', '02']],
    [' "TraceIdRatio"\r', ['00', '01', '02', '03']],
  ]) {
    const env = { OTEL_TRACES_SAMPLER: sampler, OTEL_TRACES_SAMPLER_ARG: '0.25' };
    const { own, flags, callers } = await outgoing(env);
    for (const value of own) assert.equal(value.slice(-2), value[21] >= 'c' ? '03' : '02', value);
    assert.deepEqual([flags.size, callers], [2, ofCallers]);
  }
});

it('always_off overrules a caller, unless it is parent-based', async () => {
  const plain = await outgoing({ OTEL_TRACES_SAMPLER: 'always_off' });
  assert.deepEqual([[...plain.flags], plain.callers], [['02'], ['00', '00', '02', '02']]);
  const based = await outgoing({ OTEL_TRACES_SAMPLER: 'parentbased_always_off' });
  assert.deepEqual([[...based.flags], based.callers], [['02'], ['01', '00', '03', '02']]);
});

it('a wrong value gets one warning that names it, and the default', async () => {
  for (const [variable, env] of Object.entries({
    OTEL_TRACES_SAMPLER: { OTEL_TRACES_SAMPLER: 'jaeger_remote' },
    OTEL_TRACES_SAMPLER_ARG: { OTEL_TRACES_SAMPLER: 'traceidratio', OTEL_TRACES_SAMPLER_ARG: '1%' },
    OTEL_PROPAGATORS: { OTEL_PROPAGATORS: 'w3c' },
    OTEL_SDK_DISABLED: { OTEL_SDK_DISABLED: '1' },
  })) {
    const { flags, stderr } = await outgoing(env);
    assert.deepEqual([...flags], ['03']);
    assert.match(stderr, new RegExp(`^hitrace: ignoring ${variable}=.*\n$`));
  }
});

it('without the W3C propagator, or with the SDK off, no header is read or written', async () => {
  for (const env of [
    { OTEL_PROPAGATORS: 'none' },
    { OTEL_PROPAGATORS: 'b3,baggage' },
    { OTEL_SDK_DISABLED: 'TRUE' },
  ]) {
    const { flags, callers, stderr } = await outgoing(env);
    assert.deepEqual([[...flags], callers, stderr], [[undefined], Array(4).fill('not read'), '']);
  }
  const { flags } = await outgoing({ OTEL_PROPAGATORS: 'b3, tracecontext', OTEL_SDK_DISABLED: '' });
  assert.deepEqual([...flags], ['03']);
});
